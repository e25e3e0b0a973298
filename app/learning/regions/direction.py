"""Which region earned each label, and the direction that tells those regions from all others.

This is multiple-instance learning, with a linear discriminant whitened by the collection.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Rows
from .boxes import overlaps
from .sample import RegionSample
from .source import Regions
from .term import pooled

_STEPS = 2
# Softmax temperatures: of responses, in standard deviations, and of overlaps, against the best.
_ATTENTION, _BOXED = 0.8, 0.2
_DETECTED = 2.0  # what a detector's box gains in a match, where the thing most likely is
_MATCH_RESPONSE, _NOISE = 4.0, 1.5
_PHRASE_FIRST, _PHRASE = 2.0, 0.15  # its weight in the first guess, and beside the labels


@dataclass(frozen=True, eq=False)
class Taught:
    """An image that has a label and regions."""

    label: int
    regions: Regions
    whole: Floats  # its whole vector, less the collection's mean
    boxes: Floats | None  # (k, 4): where a person said that the thing is


def learn_direction(
    sample: RegionSample, taught: Sequence[Taught], phrase: Floats | None
) -> tuple[Floats, Floats]:
    """Return the direction, and each image's pooled response as if its label were unknown."""
    still = np.zeros_like(sample.centre)
    pull = still if phrase is None else sample.standardised(phrase)
    if not taught:
        return pull, still[:0]
    labels = np.array([each.label for each in taught])
    directions = np.tile(_first_guess(sample, taught, labels, pull), (len(taught), 1))
    targets = np.where(labels > 0, _MATCH_RESPONSE, 0).astype(np.float32)
    chosen = _attended(taught, directions) - sample.centre
    if 1 in labels:
        matches = sample.standardised(chosen[labels > 0].mean(axis=0) @ sample.precision)
        guess = sample.standardised(_PHRASE_FIRST * pull + np.sum(labels > 0) ** 0.5 * matches)
        rejected = [each for each in taught if each.label < 0]
        if rejected:
            chosen[labels < 0] = _attended(rejected, [guess] * len(rejected)) - sample.centre
    for step in range(_STEPS):
        if step:
            again = _attended(taught, directions) - sample.centre
            if phrase is not None or np.sum(labels > 0) > 1:  # a lone match has none to go by
                chosen[labels > 0] = again[labels > 0]
            # A rejection speaks against all of its regions, so the earlier ones are kept too.
            chosen[labels < 0] += (again - chosen)[labels < 0] / (step + 1)
        direction, directions = map(sample.standardised, _fitted(sample, chosen, targets, pull))
    unknown = [
        pooled(each.regions.values @ own, np.zeros(len(each.regions), np.int64), 1)[0]
        + (direction - own) @ sample.centre
        for each, own in zip(taught, directions, strict=True)
    ]
    return direction, np.array(unknown, np.float32)


def _first_guess(
    sample: RegionSample, taught: Sequence[Taught], labels: Rows, pull: Floats
) -> Floats:
    """From the phrase and the boxes, or else from what sets the whole matches apart."""
    if boxed := [each for each in taught if each.boxes is not None]:
        inside = _attended(boxed, [pull] * len(boxed)).mean(axis=0) - sample.centre
        return sample.standardised(pull + sample.standardised(inside @ sample.precision))
    if pull.any():
        return pull
    wholes = np.array([each.whole for each in taught])
    apart = wholes[labels > 0].mean(axis=0)
    if -1 in labels:
        apart -= wholes[labels < 0].mean(axis=0) / 2
    return sample.standardised(apart @ sample.precision)


def _attended(taught: Sequence[Taught], directions: Sequence[Floats] | Floats) -> Floats:
    """Return a vector for each image: a mean of its regions, mostly of those that respond."""
    vectors = []
    for each, direction in zip(taught, directions, strict=True):
        regions = each.regions
        if each.boxes is None:
            responses = regions.values @ direction + _DETECTED * regions.detected * (each.label > 0)
            shares = _softmax(responses / _ATTENTION)
        else:
            fits = overlaps(each.boxes, regions.boxes)
            fits /= np.maximum(fits.max(axis=1, keepdims=True), 1e-9)
            shares = _softmax(fits / _BOXED).mean(axis=0)
        vectors.append(shares @ regions.values)
    return np.array(vectors, np.float32)


def _fitted(
    sample: RegionSample, chosen: Floats, targets: Floats, pull: Floats
) -> tuple[Floats, Floats]:
    """Ridge regression: its direction, and for each vector the one that it gives without that."""
    whitened = chosen @ sample.precision
    inverse = np.linalg.inv(whitened @ chosen.T + _NOISE * np.eye(len(chosen), dtype=np.float32))
    weights = inverse @ targets
    direction = _PHRASE * pull + weights @ whitened
    return direction, direction - (weights / inverse.diagonal())[:, None] * (inverse @ whitened)


def _softmax(values: Floats) -> Floats:
    """SciPy's takes longer to check its argument than this does in all."""
    shares = np.exp(values - values.max(axis=-1, keepdims=True), dtype=np.float32)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))
