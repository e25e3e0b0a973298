"""An image's regions as one record of bytes: half a byte for each value of their vectors.

A vector is stored as its difference from the image's mean region, which is much the shorter.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Codes = NDArray[np.uint8]

_STEP = 0.37  # in standard deviations: 16 levels at this distance suit a bell curve
_MIDDLE = np.float32(7.5)
_IN_CACHE = 8  # images


def record_type(count: int, size: int) -> np.dtype[Any]:
    """For `count` regions whose vectors have `size` values."""
    return np.dtype(
        [
            ("mean_step", "<f4"),
            ("steps", "<f2", (count,)),
            ("edges", "u1", (count, 4)),  # left, top, right and bottom, in 255ths
            ("mean", "i1", (size,)),
            ("levels", "u1", (count, (size + 1) // 2)),  # the first half low, the second high
        ]
    )


def encode(vectors: Floats, boxes: Floats) -> Codes:
    """(n, count, size) vectors and (n, count, 4) boxes to (n, bytes of a record)."""
    images, count, size = vectors.shape
    if not count:
        return np.empty((images, 0), np.uint8)
    records = np.zeros(images, record_type(count, size))
    mean = vectors.mean(axis=1)
    records["mean_step"] = np.maximum(np.abs(mean).max(axis=1), 1e-12) / 127
    records["mean"] = np.rint(mean / records["mean_step"][:, None])
    differences = vectors - _means(records)
    records["steps"] = np.maximum(_STEP * np.sqrt(np.square(differences).mean(axis=2)), 1e-7)
    levels = np.rint(differences / records["steps"][..., None] + _MIDDLE).clip(0, 15)
    low, high = np.array_split(levels.astype(np.uint8), 2, axis=2)
    records["levels"] = low
    records["levels"][..., : size // 2] |= high << 4
    first = np.rint(255 * boxes[..., :2]).clip(0, 254)
    last = np.rint(255 * (boxes[..., :2] + boxes[..., 2:])).clip(first + 1, 255)
    records["edges"] = np.concatenate([first, last], axis=2)
    return records.view(np.uint8).reshape(images, -1)


def vectors_of(records: NDArray[Any]) -> Floats:
    """(n, count, size), within about a hundredth of unit length."""
    levels, size = records["levels"], records["mean"].shape[1]
    vectors = np.concatenate([levels & 15, levels[..., : size // 2] >> 4], 2, dtype=np.float32)
    vectors -= _MIDDLE
    vectors *= records["steps"].astype(np.float32)[..., None]
    vectors += _means(records)
    return vectors


def responses_of(records: NDArray[Any], direction: Floats) -> Floats:
    """`vectors_of(records) @ direction`, (n, count), at a fraction of the cost."""
    levels = records["levels"]
    low, high = np.zeros((2, levels.shape[2]), np.float32)
    low[:], high[: len(direction) // 2] = direction[: len(low)], direction[len(low) :]
    sums = np.empty(levels.shape[:2], np.float32)
    for start in range(0, len(levels), _IN_CACHE):
        some = levels[start : start + _IN_CACHE]
        # A byte is 16 times its high level plus its low one, so the high needs no unpacking.
        found = some.astype(np.float32).reshape(-1, len(low)) @ (high / 16)
        found += (some & 15).astype(np.float32).reshape(-1, len(low)) @ (low - high / 16)
        sums[start : start + _IN_CACHE] = found.reshape(len(some), -1)
    sums -= _MIDDLE * direction.sum()
    sums *= records["steps"]
    sums += _means(records) @ direction
    return sums


def boxes_of(records: NDArray[Any]) -> Floats:
    """(n, count, 4): x, y, width and height, in fractions of the upright image."""
    edges = records["edges"].astype(np.float32)
    edges[..., 2:] -= edges[..., :2]
    return np.asarray(edges / 255, np.float32)


def _means(records: NDArray[Any]) -> Floats:
    return np.asarray(records["mean"] * records["mean_step"][:, None], np.float32)[:, None]
