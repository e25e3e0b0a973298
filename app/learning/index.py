"""A collection's vectors as a round sees them."""

from functools import partial
from typing import Protocol

import numpy as np

from ..arrays import Floats, Mask, Rows, Vectors
from .concept import Concept
from .parallel import in_chunks
from .scan import Scan
from .space import Points, Space

SPACE_SAMPLE = 4096
NEAR_BOUNDARY, AT_RANDOM = 300, 100  # rows of a shortlist
_CHUNK = 2048


class Index(Protocol):
    """One for each state of a collection: shared by all searches, thread-safe and read-only."""

    @property
    def space(self) -> Space: ...

    def __len__(self) -> int: ...

    def points(self, rows: Rows) -> Points: ...

    def sample(self, count: int, rng: np.random.Generator) -> Rows:
        """Return `count` distinct usable rows at random, or all if there are fewer."""
        ...

    def scores(self, concept: Concept, rows: Rows) -> Floats: ...

    def survey(self, concept: Concept, allowed: Mask, count: int) -> tuple[Rows, Floats]:
        """Return allowed rows with their exact scores.

        They hold the top `count`, plenty near the boundary, and a spread of the rest.
        """
        ...

    def shortlist(self, concept: Concept, allowed: Mask, count: int) -> Rows:
        """Return about the best `count` allowed rows, some near the boundary, and some others."""
        ...

    def estimates(self, concept: Concept, rows: Rows) -> Floats | None:
        """Return rough scores, if those cost much less than the exact ones."""
        ...

    def scan(self, concept: Concept, rows: Rows) -> Scan:
        """For questions that reach further among these rows than a survey does."""
        ...


def fit_space(vectors: Vectors, usable_rows: Rows) -> Space:
    """Measure a collection's centre and spread, from a fixed sample if it is large."""
    if len(usable_rows) > SPACE_SAMPLE:
        drawn = np.random.default_rng(0).choice(usable_rows, SPACE_SAMPLE, replace=False)
        usable_rows = np.sort(drawn)
    return Space.fit(vectors.blocks, vectors.take(usable_rows))


class ExactIndex:
    """Holds every point in memory, and scores them all."""

    def __init__(self, vectors: Vectors, usable: Mask) -> None:
        self._usable_rows = np.flatnonzero(usable)
        self.space = fit_space(vectors, self._usable_rows)
        values = np.empty((len(usable), len(self.space.centre)), np.float32)
        for start in range(0, len(values), _CHUNK):
            rows = np.arange(start, min(start + _CHUNK, len(values)))
            values[rows] = self.space.project(vectors.take(rows)).values
        self._points = self.space.points(values)

    def __len__(self) -> int:
        return len(self._points)

    def points(self, rows: Rows) -> Points:
        return self._points[rows]

    def sample(self, count: int, rng: np.random.Generator) -> Rows:
        return rng.choice(self._usable_rows, min(count, len(self._usable_rows)), replace=False)

    def scores(self, concept: Concept, rows: Rows) -> Floats:
        if 2 * len(rows) > len(self):  # cheaper than gathering them
            return in_chunks(lambda part: concept.score(self._points[part]), len(self))[rows]
        return in_chunks(lambda part: concept.score(self._points[rows[part]]), len(rows))

    def survey(self, concept: Concept, allowed: Mask, count: int) -> tuple[Rows, Floats]:
        rows = np.flatnonzero(allowed)
        return rows, self.scores(concept, rows)

    def shortlist(self, concept: Concept, allowed: Mask, count: int) -> Rows:
        rows, scores = self.survey(concept, allowed, count)
        best, near = np.argsort(-scores)[:count], np.argsort(np.abs(scores))[:NEAR_BOUNDARY]
        drawn = np.random.default_rng(0).permutation(len(rows))[:AT_RANDOM]
        return rows.take(np.unique(np.concatenate([best, near, drawn])))

    def estimates(self, concept: Concept, rows: Rows) -> Floats | None:
        return None

    def scan(self, concept: Concept, rows: Rows) -> Scan:
        return Scan(partial(self.scores, concept), rows)
