"""One round of sorting: what it has learnt, what to ask next, and each image's class."""

import threading
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...arrays import Floats, Mask, Rows
from ..cut import best_first
from ..index import Index
from ..options import Options
from ..parallel import own_threads
from .batches import choose
from .learner import ClassEvidence, Fit, learn
from .review import Review, review
from .sorter import Judged, Sorter
from .source import Source
from .verdicts import Sorted

_SORTED_WHOLE, _SAMPLE = 20_000, 4096
_GROWTH = 3
_NAMES_SOUGHT, _BEST = 3, 20
_LEAST_DOUBT = 0.25  # a look at a right label costs less than a wrong one left in


class SortingRound:
    """Deterministic in its arguments, and lazy. `allowed` marks the rows that it may sort."""

    def __init__(
        self,
        index: Index,
        evidence: ClassEvidence,
        options: Options,
        allowed: Mask,
        source: Source | None = None,
    ) -> None:
        """With a `source`, images are sorted by its points instead of the index's."""
        self._index, self._source = index, source or index
        self.evidence, self._options = evidence, options
        self._unlabelled = allowed.copy()
        self._unlabelled[evidence.rows] = False
        self.unlabelled_count = int(np.count_nonzero(self._unlabelled))
        self._samples: list[Sorted] = []
        self._lock = threading.Lock()

    @property
    def sorter(self) -> Sorter:
        return self._fit.sorter

    @property
    def trained(self) -> bool:
        return self.sorter.trained

    @own_threads()
    def batch(self, askable: Mask) -> Rows:
        """Return the rows to ask about, out of those that are askable."""
        # Drawn afresh each round, so that no image of a large collection is out of reach.
        rng, rows = self._rng(1, len(self.evidence.rows)), np.flatnonzero(askable)
        rows = rng.choice(rows, len(rows) if len(rows) <= _SORTED_WHOLE else _SAMPLE, replace=False)
        size = min(self._options.batch_size, len(rows))
        if not size or self._options.strategy == "random":
            return rows[:size]
        if len(rows) < np.count_nonzero(askable):
            named = self._like_unlabelled_names(askable, rng)
            rows = np.concatenate([rows, np.setdiff1d(named, rows)])
        return choose(self.sorter, self._source, rows, self.evidence.labelled, size)

    @own_threads()
    def judge(self, rows: Rows) -> Judged:
        """For a few rows, with every class's score."""
        return self.sorter.judge(self._source.points(rows))

    def sort(self, rows: Rows) -> Sorted:
        """What the model says of these rows, whatever their labels."""
        return self.sorter.sort(rows, self._source.points)

    def samples(self) -> Iterator[Sorted]:
        """Sort the rows that have no label, in random samples that grow until they hold them all.

        A small collection has just one. Each is worked out when it is first asked for.
        """
        for number in range(len(self._shares) - 1):
            with self._lock:
                if number == len(self._samples):
                    low, high = self._shares[number : number + 2]
                    lots = np.random.default_rng(0).random(len(self._unlabelled), np.float32)
                    rows = np.flatnonzero(self._unlabelled & (low <= lots) & (lots < high))
                    self._samples.append(self.sort(rows))
            yield self._samples[number]

    @property
    def is_sorted(self) -> bool:
        """Whether all of the samples have been worked out."""
        return len(self._samples) == len(self._shares) - 1

    def doubts(self) -> tuple[Rows, Floats]:
        """Return the rows whose label is probably wrong, the most doubtful first."""
        found = self.review
        places = np.flatnonzero((found.doubts > _LEAST_DOUBT) & (found.taken_for != found.given))
        places = places[np.argsort(-found.doubts[places], kind="stable")]
        return found.rows[places], found.doubts[places]

    @cached_property
    @own_threads()
    def review(self) -> Review:
        return review(self._fit, self.evidence)

    @cached_property
    @own_threads()
    def _fit(self) -> Fit:
        scope = self._unlabelled.copy()
        scope[self.evidence.rows] = True
        return learn(
            self._source, self.evidence, self._options, np.flatnonzero(scope), self._rng(0)
        )

    def _like_unlabelled_names(self, askable: Mask, rng: np.random.Generator) -> Rows:
        """A sample misses a rare class, so the index is searched for a few names each round."""
        sorter, found = self.sorter, [np.zeros(0, np.int64)]
        if sorter.names and self._source is self._index:
            unlabelled = np.flatnonzero(sorter.known & ~sorter.labelled)
            for place in rng.permutation(unlabelled)[:_NAMES_SOUGHT]:
                concept = sorter.names.concept(place, sorter.basis)
                found.append(best_first(*self._index.survey(concept, askable, _BEST))[0][:_BEST])
        return np.concatenate(found)

    @cached_property
    def _shares(self) -> list[float]:
        shares = [0.0]
        if self.unlabelled_count > _SORTED_WHOLE:
            shares.append(_SAMPLE / self.unlabelled_count)
            while _GROWTH * shares[-1] < 1:
                shares.append(_GROWTH * shares[-1])
        return [*shares, 1.0]

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._options.seed % 2**64, *purpose])
