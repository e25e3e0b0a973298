"""A ranking of unlabelled images, described at a few dozen ranks for the calibrator.

Any change here needs a new calibrator: see benchmarks/chances/fit.py.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..arrays import Floats, Rows
from .concept import Concept
from .evidence import Evidence
from .kernel import Reals
from .learner import Fit
from .ranked import HEAD, SPREAD, Ranked, in_steps
from .regions.learner import RegionFit
from .regions.source import RegionSource
from .regions.term import RegionTerm
from .space import Points

_STEP = 1.08  # from one described rank to the next
# Neighbours are sought among the head, a spread of the rest, and some labelled images.
_LABELLED = 100
_PROBES, _NEAREST, _NEIGHBOURS = 120, 3, 10
_SMOOTHING = 0.12  # in the logarithm of a rank
_AROUND = np.log([1 / 2, 1 / 1.3, 1.3, 2])
_FAR = 1.5
OF_WHOLES, _OF_REGIONS = 65, 12  # features
_SHARPNESS = 4  # with which a response counts as above another


@dataclass(frozen=True)
class Profile:
    scores: Reals  # (n,), falling
    counts: Reals  # (n,): the images that each of them stands for
    features: Floats  # (n, features): those of regions come last, and are 0 without any

    @property
    def share(self) -> float:
        """That of regions in the scores, which is the last feature."""
        return float(self.features[0, -1])


def profile_of(
    ranked: Ranked, fit: Fit, evidence: Evidence, source: RegionSource | None
) -> Profile:
    ranks, counts = in_steps(1, ranked.count, _STEP)
    depths, known = np.log(ranks), np.log(ranked.ranks)
    scores = np.interp(depths, known, ranked.scores)

    median, high = np.interp(np.log(ranked.count * np.array([0.5, 0.16])), known, ranked.scores)
    low = np.interp(np.log(ranked.count * 0.84), known, ranked.scores)
    spread = max(float(high - low) / 2, 1e-6)
    # The scale of a phrase's scores depends on the seed, and its matches must not.
    values = ranked.scores if len(fit.labels) else (ranked.scores - median) / (2 * spread) - 1
    value = np.interp(depths, known, values)
    deviations = np.arcsinh((scores - median) / spread)
    fallen = (scores[0] - scores) / max(float(scores[0] - median), 1e-6)
    slope = np.interp(depths - 0.15, depths, fallen) - np.interp(depths + 0.15, depths, fallen)

    rest = np.linspace(HEAD, len(values) - 1, min(max(len(values) - HEAD, 0), SPREAD))
    near = np.append(np.arange(min(HEAD, len(values))), np.rint(rest).astype(np.int64))
    points = fit.index.points(ranked.rows[near])
    labels, labelled = _some_labels(fit)
    probes = np.unique(np.geomspace(1, len(near) + 0.5, 2 * _PROBES).astype(np.int64)) - 1
    window = _window(depths, known[near[probes]])
    at_probes, closure = _neighbourhoods(
        fit.concept, points, probes, labels, labelled, values[near], known[near], depths
    )
    local, logits = at_probes @ window, _phrase_logits(fit, evidence, points)

    along = [depths, depths - depths[-1], value, deviations, fallen, *local]
    along += [np.interp(depths, known[near], logits), *_peaks(-slope), *_peaks(closure[0])]
    along += _peaks(closure[1])
    for series in (value, local[0], local[2], closure[1]):
        along += [np.interp(depths + offset, depths, series) - series for offset in _AROUND]
    whole = [
        *_labels(fit, labels, labelled),
        evidence.phrase is not None,
        evidence.phrase_logit is not None,
        logits.max(),
        fit.concept.weights["model"],
        *np.interp([0, np.log(5), np.log(20)], depths, deviations),
        *np.interp([0, np.log(5), depths[-1] - np.log(2)], depths, value),
        np.log1p(np.interp(0, -value, ranks, left=0)),
        *np.interp([np.log(3), depths[-1] - np.log(2)], depths, local[-1]),
    ]
    of_regions: Reals = np.zeros((len(ranks), _OF_REGIONS))
    if source and fit.regions:
        term, rows = fit.regions.term, ranked.rows[near[probes]]
        by_whole, mixed = fit.concept.score(points[probes]), ranked.scores[near[probes]]
        of_probes = [
            np.arcsinh((by_whole - median) / spread),
            (mixed - term.whole_weight * by_whole - term.bias) / term.weight,
            _region_logits(term, source, evidence, rows, logits[probes]),
        ]
        of_regions = _regions(fit.regions, fit.labels, evidence, depths, *(of_probes @ window))
    features = np.hstack([_side_by_side(along, whole), of_regions])
    return Profile(scores, counts, features.astype(np.float32))


def _side_by_side(along: list[Reals], whole: list[float]) -> Reals:
    return np.hstack([np.column_stack(along), np.tile(whole, (len(along[0]), 1))])


def _window(depths: Reals, probed: Reals) -> Reals:
    """(probes, depths): multiplying by this gives each depth a mean of the probes around it."""
    apart = ((probed[:, None] - depths) / _SMOOTHING) ** 2 / 2
    window: Reals = np.exp(apart.min(axis=0) - apart)
    window /= window.sum(axis=0)
    return window


def _labels(fit: Fit, labels: Rows, points: Points) -> list[float]:
    """How many there are of each kind, and how well the concept fits them."""
    shortfall = np.clip(1 - labels * fit.concept.score(points), 0, 2)
    return [
        float(figure)
        for side in (1, -1)
        for figure in (
            np.log1p(np.count_nonzero(fit.labels == side)),
            side in fit.labels,
            shortfall[labels == side].sum() / max(np.count_nonzero(labels == side), 1),
        )
    ]


def _some_labels(fit: Fit) -> tuple[Rows, Points]:
    """At most `_LABELLED`, drawn alike every time."""
    some = np.random.default_rng(0).permutation(len(fit.labels))[:_LABELLED]
    return fit.labels[some], fit.points[some]


def _neighbourhoods(
    concept: Concept,
    points: Points,
    probes: Rows,
    labels: Rows,
    labelled: Points,
    values: Reals,
    known: Reals,
    depths: Reals,
) -> tuple[Reals, Reals]:
    """Return what each probe lies near, and how closed the set above each depth is.

    A concept tends to end where the images above are each other's neighbours.
    """
    own = known[probes]
    distances = concept.space.distances(points + labelled, points[probes], concept.block_weights).T
    distances[np.arange(len(probes)), probes] = _FAR
    count = min(_NEIGHBOURS, distances.shape[1])
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    gaps = np.take_along_axis(distances, nearest, axis=1)
    nearest = np.take_along_axis(nearest, gaps.argsort(axis=1), axis=1)
    their_values = np.append(values, labels)[nearest]
    their_depths = np.append(known, np.where(labels > 0, 0, depths[-1] + 0.1))[nearest]
    their_labels = np.append(np.zeros(len(points)), labels)[nearest]
    to_labelled = distances[:, len(points) :]
    each = [
        their_values.mean(axis=1),
        their_values[:, :_NEAREST].mean(axis=1),
        their_depths.mean(axis=1) - own,
        (their_depths < own[:, None]).mean(axis=1),
        (their_labels > 0).mean(axis=1),
        (their_labels < 0).mean(axis=1),
        to_labelled[:, labels > 0].min(axis=1, initial=_FAR),
        to_labelled[:, labels < 0].min(axis=1, initial=_FAR),
        *_beside_labels(concept, labels, labelled, to_labelled),
        np.median(distances[:, : min(len(points), 7)], axis=1),
        gaps.mean(axis=1),
    ]
    # An edge lies inside the set above a depth once both of its ends do.
    inside, starts = np.maximum(their_depths, own[:, None]), np.searchsorted(own, depths, "right")
    closure = [
        np.searchsorted(np.sort(inside[:, :n], axis=None), depths, "right") / (n * starts)
        for n in (min(_NEAREST, count), count)
    ]
    return np.array(each), np.array(closure) - np.exp(depths - depths[-1])


def _beside_labels(
    concept: Concept, labels: Rows, labelled: Points, distances: Reals
) -> list[Reals]:
    """Place images among the labelled ones, by their mean distance from the (other) matches."""
    among = concept.space.distances(labelled, labelled[labels > 0], concept.block_weights)
    others = np.count_nonzero(labels > 0) - (labels > 0)
    theirs = among.sum(axis=1) / np.maximum(others, 1)
    own = distances[:, labels > 0].sum(axis=1) / max(among.shape[1], 1)
    nearer, farther = theirs[labels < 0] < own[:, None], theirs[labels > 0] > own[:, None]
    return [
        own,
        np.log1p(nearer.sum(axis=1)),
        np.log1p(farther.sum(axis=1)),
        own - theirs[labels < 0].min(initial=_FAR),
        own - theirs[labels > 0].max(initial=0),
    ]


def _peaks(series: Reals) -> list[Reals]:
    """A series, with the most that it reaches before each place and after it."""
    return [series, np.maximum.accumulate(series), np.maximum.accumulate(series[::-1])[::-1]]


def _phrase_logits(fit: Fit, evidence: Evidence, points: Points) -> Reals:
    """The model's own opinion, which alone can tell that even the best image is a poor one."""
    if evidence.phrase is None or evidence.phrase_logit is None:
        return np.zeros(len(points))
    space, (scale, bias) = fit.concept.space, evidence.phrase_logit
    model = space.columns[-1]
    cosines = points.values[:, model] @ (evidence.phrase / space.scale[model])
    logits: Reals = scale * (cosines + space.centre[model] @ evidence.phrase) + bias
    return logits


def _region_logits(
    term: RegionTerm, source: RegionSource, evidence: Evidence, rows: Rows, whole: Reals
) -> Reals:
    """The model's opinion of each image's best regions. An image with none keeps `whole`."""
    if evidence.phrase is None or evidence.phrase_logit is None:
        return whole
    scale, bias = evidence.phrase_logit
    pooled = replace(term, direction=scale * evidence.phrase).responses(source, rows)
    return np.where(np.isnan(pooled), whole, pooled + bias)


def _regions(
    fit: RegionFit,
    labels: Rows,
    evidence: Evidence,
    depths: Reals,
    by_whole: Reals,
    responses: Reals,
    logits: Reals,
) -> Reals:
    """What each depth owes to its regions, and how its response stands among the labels'.

    All is scaled by the regions' share, since it says little of a concept that fills its images.
    """
    matches, rejected = (fit.unknown[labels[fit.taught] == side] for side in (1, -1))
    if evidence.phrase is None and len(matches) == 1:
        matches = matches[:0]  # without its own label, nothing tells its response
    matches_above, rejected_above = (
        scipy.special.expit(_SHARPNESS * (side - responses[:, None])).sum(axis=1)
        for side in (matches, rejected)
    )
    lead = responses - np.interp(depths[-1] - np.log(2), depths, responses)
    along = [by_whole, lead, logits, matches_above / max(len(matches), 1), np.log1p(rejected_above)]
    along += [np.interp(depths + offset, depths, lead) - lead for offset in _AROUND[[0, -1]]]
    whole = [evidence.has_boxes, logits.max(), lead[:3].mean(), logits[:5].mean(), 1]
    return fit.term.share * _side_by_side(along, whole)
