"""An index that estimates scores from compressed codes, and works out those that matter exactly."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...arrays import Floats, Mask, Rows, Vectors
from ..concept import Concept
from ..index import AT_RANDOM, NEAR_BOUNDARY
from ..parallel import in_chunks
from ..scan import LEAST_BAND, Scan
from ..space import Points
from .candidates import draw_near_boundary, find_candidates
from .first_order import FirstOrder
from .segment import Segment

# To find the best n rows, this many times n are scored exactly, and some more.
_CANDIDATES_PER_ROW, _MORE_CANDIDATES = 3, 500
_SCORED_WHOLE = 4 * LEAST_BAND
# A kernel narrower than the learner's default is too far from linear within a cell to go by.
_MOST_GAMMA = 1.2


class CompressedIndex:
    """Keeps no vector in memory. `loose` rows are in no segment, and are always scored."""

    def __init__(
        self, vectors: Vectors, usable: Mask, segments: Sequence[Segment], loose: Rows
    ) -> None:
        self.space = segments[0].space
        self._vectors, self._segments, self._loose = vectors, segments, loose
        self._usable_rows = np.flatnonzero(usable).astype(np.uint32)

    def __len__(self) -> int:
        return len(self._vectors)

    def points(self, rows: Rows) -> Points:
        return self.space.project(self._vectors.take(rows))

    def sample(self, count: int, rng: np.random.Generator) -> Rows:
        usable = self._usable_rows
        return rng.choice(usable, min(count, len(usable)), replace=False).astype(np.int64)

    def scores(self, concept: Concept, rows: Rows) -> Floats:
        return in_chunks(lambda part: concept.score(self.points(rows[part])), len(rows))

    def survey(self, concept: Concept, allowed: Mask, count: int) -> tuple[Rows, Floats]:
        if not concept.trained:  # every score is the same, so any rows will do
            rows = np.random.default_rng(0).permutation(np.flatnonzero(allowed))[:count]
            return rows, np.full(len(rows), concept.bias, np.float32)
        rows = self.shortlist(concept, allowed, _CANDIDATES_PER_ROW * count + _MORE_CANDIDATES)
        return rows, self.scores(concept, rows)

    def shortlist(self, concept: Concept, allowed: Mask, count: int) -> Rows:
        in_scope = int(np.count_nonzero(allowed))
        if in_scope <= 3 * count:
            return np.flatnonzero(allowed)
        first_order = [FirstOrder(segment, concept) for segment in self._segments]
        bits = np.packbits(allowed, bitorder="little")
        # Draws take no notice of the scope, so a narrow one needs more of them.
        dilution = len(self._usable_rows) / in_scope
        drawn = [
            find_candidates(first_order, count, bits).rows,
            draw_near_boundary(first_order, round(NEAR_BOUNDARY * dilution)),
            self.sample(round(AT_RANDOM * dilution), np.random.default_rng(0)),
            self._loose,
        ]
        rows = np.concatenate(drawn)
        return np.unique(rows.compress(allowed[rows]))

    def scan(self, concept: Concept, rows: Rows) -> Scan:
        return Scan(partial(self.scores, concept), rows, self.estimates(concept, rows))

    def estimates(self, concept: Concept, rows: Rows) -> Floats | None:
        """Infinite for the rows that no code speaks for."""
        if len(rows) <= _SCORED_WHOLE or concept.gamma > _MOST_GAMMA:
            return None
        estimates = np.full(len(self), -np.inf, np.float32)
        for segment in self._segments:  # a rewritten row is in two, and gets the better estimate
            for some, found in FirstOrder(segment, concept).every():
                estimates[some] = np.maximum(estimates[some], found)
        estimates[np.isneginf(estimates)] = estimates[self._loose] = np.inf
        return estimates[rows]
