"""From evidence to a concept. docs/method.md gives the reasons for each step."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Rows
from .avoiding import avoiding
from .concept import Concept
from .evidence import Evidence
from .gram import gram_of
from .index import Index
from .kernel import Reals
from .options import Options
from .phrase import with_phrase
from .regions.index import RegionIndex
from .regions.learner import RegionFit, learn_regions
from .regions.source import RegionSource
from .sampling import balanced, mostly_hard
from .slips import review
from .space import Points, Space
from .svm import fit_svm
from .weights import FIRST_MODEL_SHARE, learn_weights, with_model_share

_GAMMA = 1.1
_C = 2.5
_PRESUMED = 150
# A presumed negative's cost, and the most that they all may weigh against each match.
_PRESUMED_COST, _PRESUMED_PER_MATCH = 0.1, 4.0
# One that the rest of the SVM scores above this may well be a match, and is dropped.
_SUSPECT = -0.5
_AS_ALIKE = 0.9  # with nothing but matches to go on, another is nearly as like them as they are
_YARDSTICK = 100  # random images by which a phrase's scores and the kernel's width are measured
# Weights are learnt from a few points, under a smoother kernel than the SVM's.
_WEIGHING_LABELS, _WEIGHING_PRESUMED, _WEIGHING_GAMMA = 80, 40, 0.6
_LABEL_NOISE, _PRESUMED_NOISE = 0.1, 1.0
# An SVM's time grows with the square of its labels, so past this it takes a sample.
MOST_LABELS = 2000
_LANDMARKS = 300
_MANY_WEIGHING_LABELS, _MANY_LABEL_NOISE = 200, 0.3


@dataclass(frozen=True)
class Fit:
    """A concept, with the points and labels that taught it: the labelled rows, then examples."""

    concept: Concept
    rows: Rows
    points: Points
    labels: Rows
    C: float
    index: Index  # with `regions`, one whose scores count them
    left_out: Evidence  # past MOST_LABELS: those that did not teach, and may be wrong
    regions: RegionFit | None


def learn(
    index: Index,
    source: RegionSource | None,
    evidence: Evidence,
    options: Options,
    rng: np.random.Generator,
) -> Fit:
    if len(evidence.rows) <= MOST_LABELS:
        return _learn(index, source, evidence, options, rng)
    if np.ptp(evidence.labels) == 0:
        some = evidence.only(balanced(evidence.labels, MOST_LABELS, rng))
        return _learn(index, source, some, options, rng)
    draft = Concept.blank(index.space, _weigh_many(index, evidence, options, rng))
    landmarks = balanced(evidence.labels, _LANDMARKS, rng)
    slips, surprise = review(index, evidence, replace(draft, gamma=_GAMMA), landmarks)
    trusted = np.flatnonzero(~slips)
    # From all trusted labels, since the hard ones are just those that the right weights fail on.
    weights = _weigh_many(index, evidence.only(trusted), options, rng)
    drawn, shares = mostly_hard(evidence.labels[trusted], surprise[trusted], MOST_LABELS, rng)
    fit = _learn(index, source, evidence.only(trusted[drawn]), options, rng, shares, weights)
    left_out = np.setdiff1d(np.flatnonzero(slips | (surprise > 0.5)), trusted[drawn])
    return replace(fit, left_out=evidence.only(left_out))


def _learn(
    index: Index,
    source: RegionSource | None,
    evidence: Evidence,
    options: Options,
    rng: np.random.Generator,
    shares: Reals | float = 1,
    weights: Floats | None = None,
) -> Fit:
    """`shares` multiply C for each labelled row. `weights` are the blocks', if they are known."""
    space, C = index.space, options.C or _C
    points, labels = index.points(evidence.rows), evidence.labels.astype(np.int64)
    if evidence.examples:
        points += space.project(np.stack([example.vector for example in evidence.examples]))
        labels = np.concatenate([labels, np.ones(len(evidence.examples), np.int64)])
    wanted = _PRESUMED if options.presumed_negatives is None else options.presumed_negatives
    drawn = index.sample(max(wanted, _YARDSTICK), rng)
    others = index.points(drawn[~np.isin(drawn, evidence.known_rows)])
    presumed = others[:wanted]

    if weights is None:
        weights = with_model_share(space.blocks, FIRST_MODEL_SHARE)
        if options.learn_weights and len(space.blocks) > 1 and np.count_nonzero(labels > 0) > 1:
            weights = _weigh(space, points, labels, presumed[:_WEIGHING_PRESUMED], rng)
    remoteness = _remoteness(space, weights, points[labels > 0], others[:_YARDSTICK])
    gamma = _GAMMA / (remoteness * (options.kernel_width or 1)) ** 2
    concept = replace(Concept.blank(space, weights), gamma=gamma)
    if 1 in labels and (-1 in labels or len(presumed)):
        costs = np.full(len(labels), C, np.float64)
        costs[: len(evidence.rows)] *= shares
        concept = _separate(concept, points, labels, presumed, costs)
    elif len(labels):
        concept = _resemble(concept, points, int(labels[0]))
    if evidence.phrase is not None:
        concept = with_phrase(concept, evidence.phrase, points, labels, others)
    regions = None
    if source:
        regions = learn_regions(source, index, concept, evidence, points, labels, options, rng)
    if source and regions:
        index = RegionIndex(index, source, regions.term)
    if evidence.avoid is not None:
        # From the image's score: from a region's, it would only make another region the best.
        avoided = avoiding(concept, evidence.avoid, points, labels, others)
        concept = concept.towards(avoided, 1 / regions.term.whole_weight if regions else 1)
    none = evidence.only(np.arange(0))
    return Fit(concept, evidence.rows, points, labels, C, index, none, regions)


def _weigh(
    space: Space,
    points: Points,
    labels: Rows,
    presumed: Points,
    rng: np.random.Generator,
) -> Floats:
    taken = balanced(labels, _WEIGHING_LABELS, rng)
    counts = [len(taken), len(presumed)]
    return learn_weights(
        space.blocks,
        _WEIGHING_GAMMA * space.block_distances(points[taken] + presumed),
        np.concatenate([labels[taken], np.full(len(presumed), -1.0)]),
        np.repeat([_LABEL_NOISE, _PRESUMED_NOISE], counts),
    )


def _weigh_many(
    index: Index, evidence: Evidence, options: Options, rng: np.random.Generator
) -> Floats:
    """Take more labels than usual, and trust each less: most of a rare side may be slips."""
    space = index.space
    if not options.learn_weights or len(space.blocks) == 1:
        return with_model_share(space.blocks, FIRST_MODEL_SHARE)
    some = evidence.only(balanced(evidence.labels, _MANY_WEIGHING_LABELS, rng))
    exponents = _WEIGHING_GAMMA * space.block_distances(index.points(some.rows))
    noise = np.full(len(some.rows), _MANY_LABEL_NOISE)
    return learn_weights(space.blocks, exponents, some.labels.astype(np.float64), noise)


def _remoteness(space: Space, weights: Floats, matches: Points, others: Points) -> float:
    """An upload unlike anything in the collection needs a wider kernel to reach it at all."""
    if not (len(matches) and len(others)):
        return 1
    return max(1, float(np.median(space.distances(others, matches[:_YARDSTICK], weights))))


def _separate(
    blank: Concept, points: Points, labels: Rows, presumed: Points, costs: Reals
) -> Concept:
    every, counts = points + presumed, [len(labels), len(presumed)]
    gram = gram_of(blank, every).astype(np.float64)
    signs = np.concatenate([labels, np.full(len(presumed), -1)])
    allowance = _PRESUMED_PER_MATCH * np.count_nonzero(labels > 0) / max(len(presumed), 1)
    costs = np.pad(costs, (0, len(presumed)), constant_values=min(_PRESUMED_COST, allowance))
    svm = fit_svm(gram, signs, 1, costs)
    kept = np.repeat([True, False], counts) | (svm.decide(gram) - svm.coefficients < _SUSPECT)
    if -1 in labels and not kept.all():  # without a rejection, the scores have no scale
        every, svm = every[kept], fit_svm(gram[kept][:, kept], signs[kept], 1, costs[kept])
    support = np.flatnonzero(svm.coefficients)
    coefficients = svm.coefficients[support].astype(np.float32)
    return replace(blank, support=every[support], coefficients=coefficients, bias=svm.bias)


def _resemble(blank: Concept, points: Points, label: int) -> Concept:
    """With one class there is no boundary, only likeness. Nothing is predicted from rejections."""
    coefficients = np.full(len(points), label / len(points), np.float32)
    concept = replace(blank, support=points, coefficients=coefficients)
    least = float(concept.score(points).min()) if label > 0 else 0
    return replace(concept, bias=-_AS_ALIKE * least)
