"""Which shots are worth decoding to see whether they are a burst, by their 16 × 16 signatures.

Only neighbours in time, in a folder or in the order of a 64-bit sketch are looked at, so the work
is a few sorts.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Pixels, Rows

SIGNATURE_SIZE = 16 * 16 * 3

_SECONDS_APART = 10
_SKETCH_BITS_APART = 16
_COLOUR_APART, _COLOUR_SHARE_APART = 12, 0.3
# Differences as a share of the pictures' own contrast. A shared moment is evidence in itself.
_APART_IF_TIMED, _APART_IF_UNTIMED = 0.75, 0.55
_NEIGHBOURS, _CANDIDATES_PER_SHOT = 2, 3
_CHUNK = 4096
_SHOT = np.dtype(
    [("row", "i8"), ("sketch", "i8"), ("width", "i8"), ("height", "i8"), ("time", "f8")]
)


def sketch_of(signature: Pixels) -> int:
    grey = signature.reshape(8, 2, 8, 2, 3).sum(axis=(1, 3, 4)).ravel()
    return int(np.packbits(grey > grey.mean()).view(np.int64)[0])


def find_candidates(
    in_order: Iterable[tuple[int, int, int, int, float]], signatures: Pixels
) -> tuple[Rows, Rows]:
    """Return every shot's row, and (n, 2) places in their order, which is by time and then path.

    Each shot is paired with a few earlier ones that are like it.
    """
    shots = np.fromiter(in_order, dtype=_SHOT)
    pairs = _neighbours(shots)
    distances = np.empty(len(pairs), dtype=np.float32)
    for start in range(0, len(pairs), _CHUNK):
        both = shots[pairs[start : start + _CHUNK].T]
        limits = np.where(np.isnan(both["time"]).any(axis=0), _APART_IF_UNTIMED, _APART_IF_TIMED)
        distances[start : start + _CHUNK] = _distances(signatures[both["row"]]) / limits
    pairs, distances = pairs[distances < 1], distances[distances < 1]
    # Shake moves a signature more than a small animal does, so being next in order counts first.
    far = pairs[:, 1] - pairs[:, 0] > _NEIGHBOURS
    pairs = pairs[np.lexsort((distances, far, pairs[:, 1]))]
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs[:, 1], pairs[:, 1])
    return shots["row"], pairs[ranks < _CANDIDATES_PER_SHOT]


def _neighbours(shots: NDArray[np.void]) -> Rows:
    """Return each pair once, the earlier shot first."""
    sketches, times = shots["sketch"].astype(np.uint64), shots["time"]
    orders = [np.arange(len(shots))]
    for bits in (8, 24, 40, 56):
        orders.append(np.argsort(sketches << bits | sketches >> (64 - bits), kind="stable"))
    keys = []
    for order in orders:
        for step in range(1, _NEIGHBOURS + 1):
            first, second = order[:-step], order[step:]
            close = np.bitwise_count(sketches[first] ^ sketches[second]) <= _SKETCH_BITS_APART
            close &= ~(np.abs(times[first] - times[second]) > _SECONDS_APART)
            for side in ("width", "height"):
                close &= shots[side][first] == shots[side][second]
            keys.append((np.minimum(first, second) << 32 | np.maximum(first, second))[close])
    return np.column_stack(np.divmod(np.unique(np.concatenate(keys)), 1 << 32))


def _distances(signatures: Pixels) -> Floats:
    """How far the layouts of (2, n, size) signatures differ, once exposure is taken out."""
    both = signatures.reshape(2, -1, SIGNATURE_SIZE // 3, 3)
    colours = both.mean(axis=2, keepdims=True, dtype=np.float32)
    layouts = both - colours
    layouts /= np.sqrt(np.square(layouts).mean(axis=(2, 3), keepdims=True)) + 1
    difference = np.sqrt(np.square(layouts[0] - layouts[1]).mean(axis=(1, 2)))
    drift = _COLOUR_APART + _COLOUR_SHARE_APART * colours.mean(axis=0)
    same_colour = (np.abs(colours[0] - colours[1]) <= drift).all(axis=(1, 2))
    return np.where(same_colour, difference, np.inf)
