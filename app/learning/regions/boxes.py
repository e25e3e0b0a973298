"""Boxes, as rows of x, y, width and height, and the one that an image is outlined by."""

import numpy as np

from ...arrays import Floats, Mask
from .source import Regions

# Shares of the image. A window responds to whatever it holds, and says little of where that is.
_LARGEST_REGION, _LARGEST_OUTLINE = 0.3, 0.7
_CANDIDATES = 12  # of an image's regions
# In standard deviations of the responses: what a detector's box gains, and the least lead of the
# best region over its image's mean.
_DETECTED, _LEAST_LEAD = 1.0, 2.0
_SUPPORT, _NEARLY = 0.15, 0.7  # shares of a neighbour's lead, and of the best
_GROWTHS, _GAP, _LONGEST = 2, 0.2, 0.15  # a gap is bridged up to a share of a side, or of _LONGEST


def overlaps(some: Floats, others: Floats) -> Floats:
    """Intersection over union, (len(some), len(others))."""
    first = np.maximum(some[:, None, :2], others[:, :2])
    last = np.minimum((some[:, :2] + some[:, 2:])[:, None], others[:, :2] + others[:, 2:])
    shared = (last - first).clip(0).prod(axis=2)
    union = some[:, 2:].prod(axis=1)[:, None] + others[:, 2:].prod(axis=1) - shared
    return np.asarray(shared / np.maximum(union, 1e-12), np.float32)


def is_window(regions: Regions) -> Mask:
    return np.asarray((regions.boxes[:, 2:].prod(axis=1) > _LARGEST_REGION) & ~regions.detected)


def squared_distances(boxes: Floats) -> Floats:
    """(..., k, 4) boxes to the (..., k, k) between their centres."""
    x, y = np.moveaxis(boxes[..., :2] + boxes[..., 2:] / 2, -1, 0)
    return np.asarray(sum(np.square(each[..., None] - each[..., None, :]) for each in (x, y)))


def outlines(responses: Regions, images: int) -> Floats:
    """Return a box for each image, around the neighbouring regions that respond most.

    A detector's box is kept as it is. NaN stands for the whole image.
    """
    found = np.full((images, 4), np.nan, np.float32)
    if not len(responses):
        return found
    owners, starts, counts = np.unique(responses.owners, return_index=True, return_counts=True)
    usual = np.add.reduceat(responses.values, starts) / counts
    values = responses.values + _DETECTED * responses.detected
    values[is_window(responses)] = -np.inf
    ranks, last = np.arange(_CANDIDATES), counts[:, None] - 1
    best = np.lexsort((-values, responses.owners))[starts[:, None] + np.minimum(ranks, last)]
    boxes, detected = responses.boxes[best], responses.detected[best]  # (images, candidates, ...)
    leads = (values[best] - usual[:, None]).clip(0) * ((ranks <= last) & ~detected)
    joined = _joined(boxes, _supported(boxes, leads))
    joined[(leads[:, 0] < _LEAST_LEAD) | (joined[:, 2:].prod(axis=1) > _LARGEST_OUTLINE)] = np.nan
    found[owners] = np.where(detected[:, :1], boxes[:, 0], joined)
    return found


def _supported(boxes: Floats, leads: Floats) -> Floats:
    """A thing's regions respond together, but a stray one responds alone."""
    area = boxes[..., 2:].prod(axis=2).mean(axis=1)[:, None, None]
    nearness = np.exp(-squared_distances(boxes) / area) * ~np.eye(_CANDIDATES, dtype=bool)
    return np.asarray((leads + _SUPPORT * np.vecdot(nearness, leads[:, None])) * (leads > 0))


def _joined(boxes: Floats, leads: Floats) -> Floats:
    """Each image's best box, grown over the neighbours that lead nearly as far."""
    edges = np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=2)
    fellows = leads >= _NEARLY * leads.max(axis=1, keepdims=True)
    found = edges[np.arange(len(edges)), leads.argmax(axis=1)]
    for _ in range(_GROWTHS):
        reach = (found + _GAP * (found - found[:, [2, 3, 0, 1]]).clip(-_LONGEST, _LONGEST))[:, None]
        touches = ((edges[..., :2] < reach[..., 2:]) & (edges[..., 2:] > reach[..., :2])).all(2)
        joined = np.where((fellows & touches)[..., None], edges, found[:, None])
        found = np.hstack([joined[..., :2].min(axis=1), joined[..., 2:].max(axis=1)])
    return np.hstack([found[:, :2], found[:, 2:] - found[:, :2]])
