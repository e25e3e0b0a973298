"""An index whose scores count regions too. In a large collection, only a shortlist's are read."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...arrays import Floats, Mask, Rows
from ..concept import Concept
from ..index import Index
from ..scan import Scan
from ..space import Points
from .source import RegionSource
from .term import RegionTerm

# To find the best n rows, this many times n are scored exactly, and some more.
_SHORTLISTED_PER_ROW, _MORE_SHORTLISTED = 4, 800


class RegionIndex:
    """For one term. The concepts that it is given score the whole images."""

    def __init__(self, whole: Index, source: RegionSource, term: RegionTerm) -> None:
        self.space = whole.space
        self._whole, self._source, self._term = whole, source, term
        # Threads may fill these twice, with the same. NaN is the response of no regions.
        self._responses = np.empty(len(whole), np.float32)
        self._known = np.zeros(len(whole), bool)

    def __len__(self) -> int:
        return len(self._whole)

    def points(self, rows: Rows) -> Points:
        return self._whole.points(rows)

    def sample(self, count: int, rng: np.random.Generator) -> Rows:
        return self._whole.sample(count, rng)

    def scores(self, concept: Concept, rows: Rows) -> Floats:
        if len(new := np.unique(rows[~self._known[rows]])):
            self._responses[new] = self._term.responses(self._source, new)
            self._known[new] = True
        return self._term.scores(self._whole.scores(concept, rows), self._responses[rows])

    def survey(self, concept: Concept, allowed: Mask, count: int) -> tuple[Rows, Floats]:
        wanted = _SHORTLISTED_PER_ROW * count + _MORE_SHORTLISTED
        others = allowed & ~self._source.always_scored
        rows = np.flatnonzero(allowed)
        if np.count_nonzero(others) > 2 * wanted:
            shortlist = self._whole.shortlist(self._guide(concept), others, wanted)
            rows = np.union1d(rows[~others[rows]], shortlist)
        return rows, self.scores(concept, rows)

    def scan(self, concept: Concept, rows: Rows) -> Scan:
        return Scan(partial(self.scores, concept), rows, self.estimates(concept, rows))

    def estimates(self, concept: Concept, rows: Rows) -> Floats | None:
        always = self._source.always_scored[rows]
        if always.all():
            return None
        guide = self._guide(concept)
        estimates = self._whole.estimates(guide, rows)
        estimates = self._whole.scores(guide, rows) if estimates is None else estimates
        estimates[always] = self.scores(concept, rows[always])
        return estimates

    def shortlist(self, concept: Concept, allowed: Mask, count: int) -> Rows:
        return self.survey(concept, allowed, count)[0]

    def _guide(self, concept: Concept) -> Concept:
        """Estimates the score from the whole vector, which responds where a region does."""
        sample, term = self._source.sample, self._term
        assert sample
        direction = np.zeros_like(concept.direction)
        direction[self.space.columns[-1]] = term.direction
        own = self.points(sample.rows).values @ direction
        responses = sample.responses(term.direction)
        slope = term.weight * float(np.nanstd(responses)) / max(float(own.std()), 1e-9)
        level = term.weight * float(np.nanmean(responses)) - slope * float(own.mean())
        return replace(
            concept,
            coefficients=term.whole_weight * concept.coefficients,
            direction=term.whole_weight * concept.direction + slope * direction,
            bias=term.whole_weight * concept.bias + term.bias + level,
        )
