"""Boxes, as rows of x, y, width and height, and the one that an image is outlined by."""

import numpy as np

from ...arrays import Floats
from .source import Regions


def overlaps(some: Floats, others: Floats) -> Floats:
    """Intersection over union, (len(some), len(others))."""
    first = np.maximum(some[:, None, :2], others[:, :2])
    last = np.minimum((some[:, :2] + some[:, 2:])[:, None], others[:, :2] + others[:, 2:])
    shared = (last - first).clip(0).prod(axis=2)
    union = some[:, 2:].prod(axis=1)[:, None] + others[:, 2:].prod(axis=1) - shared
    return np.asarray(shared / np.maximum(union, 1e-12), np.float32)


def outlines(responses: Regions, images: int) -> Floats:
    """Return a box for each image, or NaN."""
    boxes = np.full((images, 4), np.nan, np.float32)
    order = np.lexsort((responses.values, responses.owners))
    boxes[responses.owners[order]] = responses.boxes[order]
    return boxes
