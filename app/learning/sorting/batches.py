"""Which images teach a sorter most: some that stand for many, and some between two classes."""

import numpy as np

from ...arrays import Floats, Rows
from ..gram import gram_of
from ..index import Index
from ..parallel import in_chunks
from .sorter import Sorter

_MOST_COMPARED, _COMPARED_PER_PLACE = 700, 5
_CLOSE_PER_PLACE = 8
# Places that cover the collection: a share always, and more while classes have no label.
_COVERING_SHARE, _COVERING_PER_CLASS = 0.3, 5
_COVERING_MARGIN, _CLOSE_MARGIN = 0.5, 0.1
_CROWDING = 2


def choose(
    sorter: Sorter, index: Index, rows: Rows, labelled: Rows, size: int, rng: np.random.Generator
) -> Rows:
    """Choose among `rows`, which are in random order. `labelled` counts each column's labels."""

    def judge(chunk: slice) -> Floats:
        scores = sorter.scores(index.points(rows[chunk]))
        best = scores.argmax(axis=1)
        top = scores[np.arange(len(scores)), best]
        scores[np.arange(len(scores)), best] = 0
        return np.stack([best, top - scores.max(axis=1)], axis=1, dtype=np.float32)

    best, margins = in_chunks(judge, len(rows), 2).T
    best = best.astype(np.int64)
    missing = int(np.count_nonzero(labelled[:-1] == 0))
    covering = max(round(_COVERING_SHARE * size), _COVERING_PER_CLASS * missing)
    covering = min(covering, size) if np.count_nonzero(labelled) > 1 else size
    # A class with many images for each of its labels may be hiding another.
    crowding = np.bincount(best, minlength=len(labelled)) / np.maximum(labelled, 1)
    needs = np.exp(-margins / _COVERING_MARGIN) * crowding[best] ** _CROWDING
    compared = np.arange(min(len(rows), max(_MOST_COMPARED, _COMPARED_PER_PLACE * size)))
    chosen = compared[_cover(sorter, index, rows[compared], needs[compared], covering)]
    close = np.argsort(margins, kind="stable")[: _CLOSE_PER_PLACE * size]
    close = np.concatenate([chosen, close[~np.isin(close, chosen)]])
    return rows[close[_apart(sorter, index, rows[close], margins[close], len(chosen), size)]]


def _cover(sorter: Sorter, index: Index, rows: Rows, needs: Floats, count: int) -> Rows:
    """Greedily bring a label near to as many images as can be, each weighted by its need."""
    basis, points = sorter.basis, index.points(rows)
    gram, needs = gram_of(basis, points), needs.astype(np.float32)
    nearest = basis.kernel(points, basis.support).max(axis=1, initial=0)
    chosen: list[int] = []
    for _ in range(count):
        gains = np.maximum(gram - nearest, 0) @ needs
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        nearest = np.maximum(nearest, gram[chosen[-1]])
    return np.array(chosen, np.int64)


def _apart(sorter: Sorter, index: Index, rows: Rows, margins: Floats, kept: int, size: int) -> Rows:
    """After the first `kept`, take the least margins, passing over what is like an earlier one."""
    gram, worth = gram_of(sorter.basis, index.points(rows)), np.exp(-margins / _CLOSE_MARGIN)
    chosen: list[int] = []
    for place in range(size):
        worth[chosen] = -1
        chosen.append(place if place < kept else int(worth.argmax()))
        worth *= 1 - gram[chosen[-1]]
    return np.array(chosen, np.int64)
