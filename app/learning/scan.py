"""Scoring rows in the order of their estimates, only as far as a question needs."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ..arrays import Floats, Rows

# Each band is a share of all before it. A question is answered once a band adds next to nothing.
LEAST_BAND, _BAND_SHARE, _NEGLIGIBLE = 4096, 0.125, 0.0005


class Scan:
    """Every answer is rows with their exact scores, more than were asked for, and in no order.

    No row is scored twice, and no answer depends on what was asked before. Without `estimates`,
    one for each row, all are scored at once.
    """

    def __init__(
        self, score: Callable[[Rows], Floats], rows: Rows, estimates: Floats | None = None
    ) -> None:
        self._score, self._estimates = score, estimates
        self._rows = rows if estimates is None else rows[np.argsort(-estimates)]
        self._bands: list[Floats] = []
        self._lock = threading.Lock()

    def above(self, bar: float) -> tuple[Rows, Floats]:
        promising = 0 if self._estimates is None else np.count_nonzero(self._estimates > bar)
        return self._until_dry(int(promising), lambda _: bar)

    def best(self, count: int) -> tuple[Rows, Floats]:
        return self._until_dry(count, lambda scores: np.partition(scores, -count)[-count])

    def worst(self, count: int) -> tuple[Rows, Floats]:
        rows, scores = self._reversed.best(count)
        return rows, -scores

    @cached_property
    def _reversed(self) -> "Scan":
        order = None if self._estimates is None else np.arange(len(self._rows), dtype=np.float32)
        return Scan(lambda rows: -self._score(rows), self._rows, order)

    def _until_dry(self, least: int, bar_of: Callable[[Floats], float]) -> tuple[Rows, Floats]:
        scores = np.empty(0, np.float32)
        for band in self._each_band():
            before, scores = len(scores), np.append(scores, band)
            if before >= max(least, LEAST_BAND):
                above = scores > bar_of(scores)
                if np.count_nonzero(above[before:]) <= _NEGLIGIBLE * np.count_nonzero(above):
                    break
        return self._rows[: len(scores)], scores

    def _each_band(self) -> Iterator[Floats]:
        start = number = 0
        while start < len(self._rows):
            size = max(LEAST_BAND, int(_BAND_SHARE * start))
            end = len(self._rows) if self._estimates is None else start + size
            with self._lock:
                if number == len(self._bands):
                    self._bands.append(self._score(self._rows[start:end]))
            yield self._bands[number]
            start, number = end, number + 1
