"""The points that a sorter compares each image with, once the labels are too many for that."""

import numpy as np

from ...arrays import Floats, Mask, Rows
from ..parallel import in_parallel
from ..space import Points
from .source import Source
from .verdicts import turns

_LABELS_PER_MEAN = 8


def shared_out(classes: Rows, count: int, rng: np.random.Generator, power: float = 0) -> Rows:
    """Return up to `count` places: one of each class, and more by its size to this power."""
    order = np.lexsort((rng.random(len(classes)), classes))
    _, sizes = np.unique(classes, return_counts=True)
    due = turns(classes[order]) / np.repeat(sizes, sizes) ** power
    return order[np.lexsort((rng.random(len(order)), due))[:count]]


def every_fifth(classes: Rows, rng: np.random.Generator) -> Mask:
    """Marks a fifth of each class, rounded down."""
    order, marked = np.lexsort((rng.random(len(classes)), classes)), np.empty(len(classes), bool)
    marked[order] = turns(classes[order]) % 5 == 4
    return marked


def means_of(
    source: Source, rows: Rows, classes: Rows, weights: Floats, count: int, rng: np.random.Generator
) -> Points:
    """Return up to `count` means of like images of one class, from one step of k-means.

    A mean lacks each image's own noise, and does the work of about two labels.
    """
    drawn = shared_out(classes, _LABELS_PER_MEAN * count, rng, 0.5)

    def cluster(place: int) -> Floats:
        points = source.points(rows[drawn[classes[drawn] == place]])
        seeds = points[: np.count_nonzero(classes[drawn[:count]] == place)]
        nearest = source.space.distances(points, seeds, weights).argmin(axis=1)
        members = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
        means: Floats = members @ points.values / members.sum(axis=1, keepdims=True)
        return means

    return source.space.points(np.vstack([*in_parallel(cluster, np.unique(classes).tolist())]))
