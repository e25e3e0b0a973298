"""Grouping near-identical shots.

Only neighbours in time, or in the order of a 64-bit sketch, are ever compared, so the work is a
few sorts. Every shot must resemble its burst's leader, so a slow time-lapse does not chain up.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Pixels, Rows
from .database import Database

SIGNATURE_SIZE = 16 * 16 * 3
MAX_BURST = 50

_SECONDS_APART = 10
_SKETCH_BITS_APART = 16
_COLOUR_APART = 12
# Differences as a share of the pictures' own contrast. A shared moment is evidence in itself.
_APART_IF_TIMED, _APART_IF_UNTIMED = 0.45, 0.17
_CHUNK = 4096


def sketch_of(signature: Pixels) -> int:
    grey = signature.reshape(8, 2, 8, 2, 3).sum(axis=(1, 3, 4)).ravel()
    return int(np.packbits(grey > grey.mean()).view(np.int64)[0])


def regroup(database: Database, signatures: Pixels) -> None:
    """Work out every burst afresh, and store what changed."""
    query = """
        SELECT row, sketch, coalesce(strftime('%s', taken_at), 'nan') FROM images
        WHERE present AND sketch IS NOT NULL AND row < ? ORDER BY described
    """
    shots = np.fromiter(
        ((row, sketch, float(t)) for row, sketch, t in database.execute(query, [len(signatures)])),
        dtype=[("row", "i8"), ("sketch", "i8"), ("time", "f8")],
    )
    found = _group(shots["row"], shots["sketch"].astype(np.uint64), shots["time"], signatures)
    stored = dict(database.execute("SELECT row, burst FROM images WHERE burst IS NOT NULL"))
    changes = [(found.get(r), r) for r in found.keys() | stored if found.get(r) != stored.get(r)]
    with database.transaction():
        database.execute_many("UPDATE images SET burst = ? WHERE row = ?", changes)


def _group(
    rows: Rows, sketches: NDArray[np.uint64], times: NDArray[np.float64], signatures: Pixels
) -> dict[int, int]:
    """Map the row of each shot in a burst to its leader's."""

    def alike(first: Rows, second: Rows) -> Mask:
        timed = ~np.isnan(times[first] - times[second])
        return _look_alike(signatures[rows[first]], signatures[rows[second]], timed)

    leader: dict[int, int] = {}
    sizes: dict[int, int] = {}
    pairs = _neighbours(sketches, times)
    for start in range(0, len(pairs), _CHUNK):
        chunk = pairs[start : start + _CHUNK]
        for first, second in chunk[alike(chunk[:, 0], chunk[:, 1])].tolist():
            if second in leader:
                first, second = second, first
            head = leader.get(first, first)
            if second in leader or sizes.get(head, 1) >= MAX_BURST:
                continue
            if head == first or alike(np.array([head]), np.array([second]))[0]:
                leader[head] = leader[second] = head
                sizes[head] = sizes.get(head, 1) + 1
    return {int(rows[shot]): int(rows[head]) for shot, head in leader.items()}


def _neighbours(sketches: NDArray[np.uint64], times: NDArray[np.float64]) -> Rows:
    """Return (n, 2) pairs that are worth a closer look."""
    orders = [np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]]
    for bits in (8, 24, 40, 56):
        orders.append(np.argsort(sketches << bits | sketches >> (64 - bits), kind="stable"))
    pairs = []
    for order in orders:
        for step in (1, 2):
            first, second = order[:-step], order[step:]
            close = np.bitwise_count(sketches[first] ^ sketches[second]) <= _SKETCH_BITS_APART
            close &= ~(np.abs(times[first] - times[second]) > _SECONDS_APART)
            pairs.append(np.column_stack([first[close], second[close]]))
    return np.concatenate(pairs)


def _look_alike(first: Pixels, second: Pixels, timed: Mask) -> Mask:
    both = np.stack([first, second]).reshape(2, len(first), SIGNATURE_SIZE // 3, 3)
    colours = both.mean(axis=2, keepdims=True, dtype=np.float32)
    layouts = both - colours
    contrast = np.sqrt(np.square(layouts).mean(axis=(0, 2, 3)))
    difference = np.sqrt(np.square(layouts[0] - layouts[1]).mean(axis=(1, 2)))
    same_colour = np.abs(colours[0] - colours[1]).max(axis=(1, 2)) <= _COLOUR_APART
    limit = np.where(timed, _APART_IF_TIMED, _APART_IF_UNTIMED)
    return np.asarray(same_colour & (difference < limit * contrast))
