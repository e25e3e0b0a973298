"""Boxes, as rows of x, y, width and height, and the one that an image is outlined by."""

import numpy as np

from ...arrays import Floats
from .source import Regions

# Shares of the image. A window responds to whatever it holds, and says little of where that is.
_LARGEST_REGION, _LARGEST_OUTLINE = 0.3, 0.7
_DETECTED = 1.0  # what a detector's box gains, in standard deviations of the responses
_NEARLY = 0.7  # of the way from the image's mean response to its best
_GROWTHS, _GAP, _LONGEST = 2, 0.2, 0.15  # a gap is bridged up to a share of a side, or of _LONGEST


def overlaps(some: Floats, others: Floats) -> Floats:
    """Intersection over union, (len(some), len(others))."""
    first = np.maximum(some[:, None, :2], others[:, :2])
    last = np.minimum((some[:, :2] + some[:, 2:])[:, None], others[:, :2] + others[:, 2:])
    shared = (last - first).clip(0).prod(axis=2)
    union = some[:, 2:].prod(axis=1)[:, None] + others[:, 2:].prod(axis=1) - shared
    return np.asarray(shared / np.maximum(union, 1e-12), np.float32)


def outlines(responses: Regions, images: int) -> Floats:
    """Return a box for each image: its best region, with neighbours that respond nearly as well.

    A detector's box is kept as it is. NaN stands for the whole image.
    """
    boxes = np.full((images, 4), np.nan, np.float32)
    if not len(responses):
        return boxes
    owners, starts, at = np.unique(responses.owners, return_index=True, return_inverse=True)
    detected, edges = responses.detected, responses.boxes.copy()
    edges[:, 2:] += edges[:, :2]
    is_window = (responses.boxes[:, 2:].prod(axis=1) > _LARGEST_REGION) & ~detected
    values = responses.values + _DETECTED * detected
    ends = np.append(starts[1:], len(at))
    best = np.lexsort((values, ~is_window, at))[ends - 1]
    usual = np.add.reduceat(values, starts) / (ends - starts)
    bar = np.where(detected[best], np.inf, usual + _NEARLY * (values[best] - usual))
    fellows = (values >= bar[at]) & ~is_window
    found = edges[best]
    for _ in range(_GROWTHS):
        reach = (found + _GAP * (found - found[:, [2, 3, 0, 1]]).clip(-_LONGEST, _LONGEST))[at]
        touches = ((edges[:, :2] < reach[:, 2:]) & (edges[:, 2:] > reach[:, :2])).all(axis=1)
        joined = np.where((fellows & touches)[:, None], edges, found[at])
        found[:, :2] = np.minimum.reduceat(joined[:, :2], starts)
        found[:, 2:] = np.maximum.reduceat(joined[:, 2:], starts)
    found[:, 2:] -= found[:, :2]
    kept = detected[best] | (found[:, 2:].prod(axis=1) <= _LARGEST_OUTLINE)
    boxes[owners[kept]] = found[kept]
    return boxes
