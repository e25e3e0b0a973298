"""From evidence, and what was learnt of whole images, to the regions' part in the concept."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Rows
from ..concept import Concept
from ..evidence import Evidence, Example
from ..index import Index
from ..options import Options
from ..sampling import balanced
from ..space import Points
from .direction import Taught, learn_direction
from .sample import RegionSample
from .share import learn_share, share_by_evenness, share_by_likeness
from .source import Regions, RegionSource
from .term import RegionTerm

_MOST_LABELS, _LEAST_LABELS, _MOST_VECTORS = 240, 40, 40_000
# The share to expect, where a detector or a person has said where the thing is.
_DETECTED_SHARE, _BOX_SHARE = 0.9, 0.65
_CUT_OUT, _CUT_OUT_AMONG_DETECTED = 0.3, 0.9
_LABEL_NOISE, _PRESUMED_NOISE = 0.2, 3.0


@dataclass(frozen=True, eq=False)
class RegionFit:
    term: RegionTerm
    taught: Rows  # positions among the fit's labels
    unknown: Floats  # their pooled responses, each as if its own label were unknown


def learn_regions(
    source: RegionSource,
    index: Index,
    concept: Concept,
    evidence: Evidence,
    points: Points,
    labels: Rows,
    options: Options,
    rng: np.random.Generator,
) -> RegionFit | None:
    """`points` and `labels` are those of the evidence's rows, and then of its examples."""
    if (1 not in labels and evidence.phrase is None) or (sample := source.sample) is None:
        return None
    positions, taught = _taught(
        source, concept, evidence, points, labels, options.only_detected, rng
    )
    points, labels = points[positions], labels[positions]
    has_boxes = any(each.boxes is not None for each in taught)
    told = _DETECTED_SHARE if options.only_detected else _BOX_SHARE if has_boxes else None
    matches = np.count_nonzero(labels > 0)
    # One whole example does not tell which of its regions is meant.
    if evidence.phrase is None and matches < (1 if told else 2):
        return None
    direction, unknown = learn_direction(sample, taught, evidence.phrase)
    rows, responses = _random_images(sample, direction, evidence.known_rows)
    others = index.points(rows)
    whole = concept.score(others)
    if not (responses.std() > 1e-6 and whole.std() > 1e-6):
        return None
    if options.learn_weights and matches > 1:
        every = np.pad(labels, (0, len(others)))
        by_labels = _without_own_label(concept, points + others, every)
        by_whole = 2 * by_labels + (points + others).values @ concept.direction
        prior = told or share_by_likeness(by_labels[every > 0])
        share = learn_share(prior, by_whole, np.append(unknown, responses), every)
    else:
        share = told or share_by_evenness(sample, direction, rows, whole)
    term = RegionTerm(direction, share, *_weights(share, whole, responses), options.only_detected)
    return RegionFit(term, positions, unknown)


def _taught(
    source: RegionSource,
    concept: Concept,
    evidence: Evidence,
    points: Points,
    labels: Rows,
    only_detected: bool,
    rng: np.random.Generator,
) -> tuple[Rows, list[Taught]]:
    """Return as many labelled images with regions as there is time for, and their positions."""
    rows, counts = evidence.rows, source.counts[evidence.rows]
    at = np.flatnonzero(counts)
    affordable = _MOST_VECTORS * len(at) // max(int(counts.sum()), 1)
    most = min(max(affordable, _LEAST_LABELS), _MOST_LABELS)
    boxed = at[np.isin(rows[at], list(evidence.boxes))]
    at = np.union1d(at[balanced(labels[at], most, rng)], rng.permutation(boxed)[: most // 2])
    found = [
        (position, regions, evidence.boxes.get(row))
        for position, row, regions in zip(
            at.tolist(), rows[at].tolist(), source.read(rows[at]).by_image(len(at)), strict=True
        )
    ]
    found += [
        (position, _with_cut_out(example, example.regions, only_detected), example.boxes)
        for position, example in enumerate(evidence.examples[:most], len(rows))
        if example.regions
    ]
    found = [each for each in found if len(each[1])]
    model = concept.space.columns[-1]
    taught = [
        Taught(int(labels[position]), regions, points.values[position, model], boxes)
        for position, regions, boxes in found
    ]
    return np.array([each[0] for each in found], np.int64), taught


def _with_cut_out(example: Example, regions: Regions, only_detected: bool) -> Regions:
    """A cut-out shows the thing more purely than any region, but is a picture of another kind.

    A detector's boxes are cut-outs too.
    """
    cut_out = example.vector if only_detected and example.boxes is None else example.cut_out
    if cut_out is None:
        return regions
    share, values = _CUT_OUT_AMONG_DETECTED if only_detected else _CUT_OUT, regions.values
    return replace(regions, values=values + share * (cut_out[-values.shape[1] :] - values))


def _random_images(sample: RegionSample, direction: Floats, labelled: Rows) -> tuple[Rows, Floats]:
    """Return the sample's rows and pooled responses: of unlabelled ones, while there are enough."""
    responses = sample.responses(direction)
    kept = ~np.isnan(responses)
    unlabelled = kept & ~np.isin(sample.rows, labelled)
    kept = unlabelled if 2 * unlabelled.sum() > kept.sum() else kept
    return sample.rows[kept], responses[kept]


def _without_own_label(concept: Concept, points: Points, labels: Rows) -> Floats:
    """Score each whole image by the others' labels. Kernel ridge regression stands for the SVM."""
    noise = np.where(labels == 0, _PRESUMED_NOISE, _LABEL_NOISE).astype(np.float32)
    inverse = np.linalg.inv(concept.kernel(points, points) + 1 + np.diag(noise))
    targets = np.where(labels > 0, 1, 0).astype(np.float32)
    return np.asarray(targets - inverse @ targets / inverse.diagonal())


def _weights(share: float, whole: Floats, responses: Floats) -> tuple[float, float, float]:
    """Return a term's two weights and its bias, given both kinds of score for random images."""
    weight = share * float(whole.std() / responses.std())
    mixed = (1 - share) * whole + weight * responses
    scale = float(whole.std()) / max(float(mixed.std()), 1e-9)
    bias = float(whole.mean() - scale * mixed.mean())
    return scale * (1 - share), scale * weight, bias
