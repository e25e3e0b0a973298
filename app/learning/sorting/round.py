"""One round of sorting: what it has learnt, what to ask next, and each image's class."""

import threading
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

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
from .support import shared_out
from .verdicts import Sorted

_SORTED_WHOLE, _SAMPLE = 20_000, 4096
_GROWTH = 3
_NAMES_SOUGHT, _BEST = 3, 20
_SHORTLISTED, _MEMBERS = 2000, 600  # for one class's results, and how many of those should be in it
_TRIED_AS_TYPICAL = 1024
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
        self._means = evidence.means if self.unlabelled_count > _SORTED_WHOLE else 0
        self._samples: list[Sorted] = []
        self._shortlists: dict[tuple[int, bool], Sorted] = {}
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
        for number, (low, high) in enumerate(pairwise(self._shares)):
            if number == len(self._samples):  # one that is ready must not wait behind an export
                with self._lock:
                    if number == len(self._samples):
                        self._samples.append(self.sort(np.flatnonzero(self._drawn(low, high))))
            yield self._samples[number]

    def samples_for(self, place: int, surest: bool) -> Iterator[Sorted]:
        """As `samples`, but with what the index finds of one class first: a sample has few."""
        if len(self._shares) == 2 or self._source is not self._index:
            yield from self.samples()
            return
        if (place, surest) not in self._shortlists:
            self._shortlists[place, surest] = self._shortlist(place, surest)
        yield (first := self._shortlists[place, surest])
        for sample in self.samples():
            yield sample[~np.isin(sample.rows, first.rows)]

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
    def typicality(self) -> tuple[Rows, Floats]:
        """Some labelled rows of each class, and the score that the other labels give that class."""
        rows, classes = self.evidence.rows, self.evidence.classes
        some = np.sort(shared_out(classes, _TRIED_AS_TYPICAL, self._rng(2)))
        return rows[some], self._fit.held_out(some)[np.arange(len(some)), classes[some]]

    @cached_property
    @own_threads()
    def review(self) -> Review:
        """A mean holds the very label that is to be held out, so this is a fit without means."""
        return review(self._learn(0) if self._means else self._fit, self.evidence)

    @cached_property
    def _fit(self) -> Fit:
        return self._learn(self._means)

    @own_threads()
    def _learn(self, means: int) -> Fit:
        scope = self._unlabelled.copy()
        scope[self.evidence.rows] = True
        rows = np.flatnonzero(scope)
        return learn(self._source, self.evidence, self._options, rows, self._rng(0), means)

    def _like_unlabelled_names(self, askable: Mask, rng: np.random.Generator) -> Rows:
        """A sample misses a rare class, so the index is searched for a few names each round."""
        sorter, found = self.sorter, [np.zeros(0, np.int64)]
        if sorter.names and self._source is self._index:
            unlabelled = np.flatnonzero(sorter.known & ~sorter.labelled)
            for place in rng.permutation(unlabelled)[:_NAMES_SOUGHT]:
                concept = sorter.names.concept(place, sorter.basis)
                found.append(best_first(*self._index.survey(concept, askable, _BEST))[0][:_BEST])
        return np.concatenate(found)

    @own_threads()
    def _shortlist(self, place: int, surest: bool) -> Sorted:
        """To reach down to a class's least sure, it looks at a random share of the rows."""
        among = self._unlabelled
        if not surest and (sampled := np.count_nonzero(next(self.samples()).classes == place)):
            among = self._drawn(0, self._shares[1] * _MEMBERS / sampled)
        concepts = self.sorter.concepts(place)
        found = [self._index.shortlist(each, among, _SHORTLISTED) for each in concepts]
        return self.sort(np.unique(np.concatenate(found)))

    def _drawn(self, low: float, high: float) -> Mask:
        """Each row keeps its lot, so that counts do not jump from one round to the next."""
        lots = _lots(len(self._unlabelled))
        return self._unlabelled & (low <= lots) & (lots < high)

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


@lru_cache(1)
def _lots(count: int) -> Floats:
    return np.random.default_rng(0).random(count, np.float32)
