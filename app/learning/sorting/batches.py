"""Which images teach a sorter most: some that stand for many, and some between two classes."""

import numpy as np

from ...arrays import Floats, Rows
from ..gram import gram_of
from ..parallel import in_chunks
from .sorter import Sorter
from .source import Source
from .verdicts import turns

_COMPARED, _COMPARED_PER_PLACE = 700, 5
_CLOSE_PER_PLACE = 8
# Places that cover the collection: a share always, and more while classes have no label.
_COVERING_SHARE, _COVERING_PER_CLASS = 0.6, 5
_PROBES_PER_CLASS, _PROBES_FOR_UNNAMED = 5, 3
# An image is worth e times less for each such margin between its best two classes.
_SEEKING_MARGIN, _COVERING_MARGIN, _CLOSE_MARGIN = 0.5, 0.2, 0.1
_NAMED_MARGIN = 0.25


def choose(sorter: Sorter, source: Source, rows: Rows, labelled: Rows, size: int) -> Rows:
    """Choose among `rows`, which are in random order. `labelled` counts each column's labels."""

    def judge(chunk: slice) -> Floats:
        scores = sorter.judge(source.points(rows[chunk])).scores
        best = scores.argmax(axis=1)
        top = scores[np.arange(len(scores)), best]
        scores[np.arange(len(scores)), best] = 0
        return np.stack([best, top - scores.max(axis=1)], axis=1, dtype=np.float32)

    best, margins = in_chunks(judge, len(rows), 2).T
    best, missing = best.astype(np.int64), int(np.count_nonzero(labelled[:-1] == 0))
    is_new = np.count_nonzero(labelled) < 2
    chosen = _surest_of_the_unlabelled(best, margins, labelled)[: size // 2]
    if not is_new and missing <= size // 2:
        # Classes seen just once suggest that there are more than the person has named.
        probes = _PROBES_PER_CLASS * missing or _PROBES_FOR_UNNAMED * (1 in labelled)
        chosen = _followed_by(chosen, _in_crowded_classes(best, labelled, min(probes, size // 4)))

    covering = size if is_new else max(round(_COVERING_SHARE * size), _COVERING_PER_CLASS * missing)
    covered, compared = (
        min(len(chosen) + covering, size),
        max(_COMPARED, _COMPARED_PER_PLACE * size),
    )
    some = _followed_by(chosen, np.arange(len(rows))[:compared])
    needs = np.exp(-margins[some] / (_SEEKING_MARGIN if missing else _COVERING_MARGIN))
    chosen = some[_cover(sorter, source, rows[some], needs, len(chosen), covered)]

    some = _followed_by(chosen, np.argsort(margins, kind="stable")[: _CLOSE_PER_PLACE * size])
    return rows[some[_apart(sorter, source, rows[some], margins[some], len(chosen), size)]]


def _followed_by(first: Rows, others: Rows) -> Rows:
    return np.concatenate([first, others[~np.isin(others, first)]])


def _in_crowded_classes(best: Rows, labelled: Rows, count: int) -> Rows:
    """A class without a label may be hiding in one that has many images and few labels.

    Those are drawn by chance, since it may well be the most typical of them.
    """
    order = np.argsort(best, kind="stable")
    classes = best[order]
    crowding = np.bincount(best)[classes] ** 2 / (labelled[classes] + turns(classes) + 1)
    return order[np.argsort(-crowding, kind="stable")[:count]]


def _surest_of_the_unlabelled(best: Rows, margins: Floats, labelled: Rows) -> Rows:
    """A class's name finds it even if it is too rare to be covered. The first batch only covers."""
    found = np.flatnonzero((labelled[best] == 0) & (margins > _NAMED_MARGIN) & labelled.any())
    found = found[np.argsort(-margins[found], kind="stable")]
    return found[np.sort(np.unique(best[found], return_index=True)[1])]


def _cover(
    sorter: Sorter, source: Source, rows: Rows, needs: Floats, kept: int, count: int
) -> Rows:
    """After the first `kept`, bring labels near to as many images as can be, by their needs."""
    basis, points = sorter.basis, source.points(rows)
    gram, needs = gram_of(basis, points), needs.astype(np.float32)
    nearest = basis.kernel(points, basis.support).max(axis=1, initial=0)
    gains = needs @ np.maximum(gram - nearest[:, None], 0)
    chosen: list[int] = []
    for place in range(count):
        chosen.append(place if place < kept else int(gains.argmax()))
        nearer = np.flatnonzero(gram[chosen[-1]] > nearest)
        before, after = nearest[nearer, None], gram[chosen[-1], nearer, None]
        gains -= needs[nearer] @ (np.clip(gram[nearer], before, after) - before)
        gains[chosen[-1]], nearest[nearer] = -np.inf, after[:, 0]
    return np.array(chosen, np.int64)


def _apart(
    sorter: Sorter, source: Source, rows: Rows, margins: Floats, kept: int, size: int
) -> Rows:
    """After the first `kept`, take the least margins, passing over what is like an earlier one."""
    gram, worth = gram_of(sorter.basis, source.points(rows)), np.exp(-margins / _CLOSE_MARGIN)
    chosen: list[int] = []
    for place in range(size):
        worth[chosen] = -1
        chosen.append(place if place < kept else int(worth.argmax()))
        worth *= 1 - gram[chosen[-1]]
    return np.array(chosen, np.int64)
