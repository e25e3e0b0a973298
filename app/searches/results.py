"""A search's ranking as it is listed: every image, or one tile for each burst."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..errors import ConflictError
from ..learning.cut import Cut
from ..learning.round import FIRST_PAGE
from .search import END_OF_RANKING, Search

_HAIR = 1e-6


@dataclass(frozen=True)
class Tile:
    row: int
    score: float
    chance: float
    above_cut: bool
    shots: list[int]  # the rest of its burst that it stands for


@dataclass(frozen=True)
class ResultPage:
    tiles: list[Tile]
    total: int
    cut_at: int | None  # where among the tiles the cut falls, if it does


class Listing:
    """A burst that the cut runs through has a tile on each side, so none hides a match."""

    def __init__(self, search: Search, one_per_burst: bool) -> None:
        self._search = search
        shots, leaders = search.bursts if one_per_burst else (np.empty(0, np.int64),) * 2
        listed = search.listed()[shots]
        self._shots = shots[listed]
        self._groups = 2 * leaders[listed] + search.above_cut(self._shots)
        self.total = search.total - len(self._shots) + len(np.unique(self._groups))

    def page(self, offset: int, limit: int) -> ResultPage:
        rows, scores = self._last(offset)
        if len(rows):
            offset -= self.total - len(rows)
        else:
            rows, scores = self._first(offset + limit + 1 if offset < self.total else 0)
        above = self._search.above_cut(rows, scores)
        # A compressed index may list an image late; within a page it still takes its place.
        at = np.arange(offset, min(offset + limit, len(rows)))
        at = at[np.lexsort((-scores[at], ~above[at]))]
        columns = rows[at], scores[at], self._search.chances(rows[at], scores[at]), above[at]
        tiles = [
            Tile(row, score, chance, is_above, self._others(row))
            for row, score, chance, is_above in zip(*(c.tolist() for c in columns), strict=True)
        ]
        cut_at = int(np.count_nonzero(above[at]))
        comes_later = cut_at == len(at) and above[offset + limit :].any()
        came_before = cut_at == 0 and 0 < offset <= len(rows) and not above[offset - 1]
        is_here = len(at) and not (comes_later or came_before)
        return ResultPage(tiles, self.total, cut_at if is_here else None)

    def down_to_score(self, score: float) -> Rows:
        """Return every image above a score, with the shots that its tile stands for."""
        rows, scores = self._search.by_score(FIRST_PAGE)
        above = Cut(score).above(rows, scores)
        return self._with_shots(
            self._search.round.above(Cut(score))[0] if above.all() else rows[above]
        )

    def down_to_image(self, row: int) -> tuple[Rows, float]:
        """Return the images as far as this one's tile, and a score between that and the next."""
        depth = FIRST_PAGE
        while True:
            rows, scores = self._first(depth)
            found = np.flatnonzero(self._keys(rows) == self._keys(np.array([row])))
            if len(rows) < depth or (len(found) and found[0] + 1 < len(rows)):
                break
            depth *= 2
        if not len(found):
            raise ConflictError("That picture is no longer among the results. Rank again.")
        last, *following = scores[found[0] :][:2].tolist()
        between = (last + following[0]) / 2 if following and following[0] < last else last - _HAIR
        return self._with_shots(rows[: found[0] + 1]), between

    def _first(self, count: int) -> tuple[Rows, Floats]:
        depth = count
        while True:
            rows, scores = self._search.ranking(depth)
            if not len(self._shots):
                return rows, scores
            first = np.sort(np.unique(self._keys(rows), return_index=True)[1])[:count]
            if len(first) == count or depth >= self._search.total:
                return rows[first], scores[first]
            depth *= 2

    def _last(self, offset: int) -> tuple[Rows, Floats]:
        """Return the last tiles if they reach back past this offset, and otherwise none."""
        nothing = np.zeros(0, np.int64), np.zeros(0, np.float32)
        if not self.total - END_OF_RANKING < offset < self.total:
            return nothing
        rows, scores = self._search.end_of_ranking()
        if self._search.cut.sides is not None and self._search.above_cut(rows, scores).any():
            return nothing  # a held line has moved those forward
        keys, first = np.unique(self._keys(rows), return_index=True)
        first = np.sort(first[~np.isin(keys, self._groups[~np.isin(self._shots, rows)])])
        return (rows[first], scores[first]) if self.total - len(first) < offset else nothing

    def _keys(self, rows: Rows) -> Rows:
        """Equal for the rows of one tile."""
        if not len(self._shots):
            return -1 - rows
        at = np.minimum(np.searchsorted(self._shots, rows), len(self._shots) - 1)
        return np.where(self._shots[at] == rows, self._groups[at], -1 - rows)

    def _others(self, row: int) -> list[int]:
        if not len(self._shots):
            return []
        shots = np.array(self._search.other_shots(row), np.int64)
        same: Mask = self._keys(shots) == self._keys(np.array([row]))
        return list(shots[same].tolist())

    def _with_shots(self, rows: Rows) -> Rows:
        return np.union1d(rows, self._shots[np.isin(self._groups, self._keys(rows))])
