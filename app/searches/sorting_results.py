"""A sorting as it is listed and counted.

Sorting a million images takes many passes, so a large collection is sorted in growing random
samples, only as far as a page needs. They come in a fixed order: paging repeats and drops nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from ..arrays import Rows
from ..learning.sorting.verdicts import Sorted
from .sorting import Sorting

Order = Literal["surest", "least_sure"]
By = Literal["person", "model"]


@dataclass(frozen=True)
class Tally:
    """Each array has a place for each class, then UNSORTED and NONE."""

    labelled: Rows
    predicted: Rows
    expected_wrong: float
    estimated: bool


def tally(search: Sorting, exact: bool = False) -> Tally:
    learner, places = search.learner, len(search.classes) + 2
    samples = learner.samples()
    seen = Sorted.joined(list(samples)) if exact or learner.is_sorted else next(samples)
    scale = learner.unlabelled_count / max(len(seen), 1)
    # Rounding the running total keeps the sum right.
    running = np.rint(scale * np.cumsum(np.bincount(seen.classes % places, minlength=places)))
    return Tally(
        np.bincount(search.given_in_results.classes % places, minlength=places),
        np.diff(running, prepend=0).astype(np.int64),
        scale * float(np.sum(1 - seen.confidence, dtype=np.float64)),
        len(seen) < learner.unlabelled_count,
    )


@dataclass(frozen=True)
class SortedListing:
    search: Sorting
    place: int | None = None  # of the one class that is listed
    by: By | None = None
    order: Order = "surest"
    exact: bool = False

    def page(self, offset: int, limit: int) -> Sorted:
        found = [self.search.given[:0]]
        for some in self._runs():
            some = some if self.place is None else some[some.classes == self.place]
            if offset < len(some):
                sign = -1 if self.order == "surest" else 1
                order = np.argsort(sign * some.confidence, kind="stable")
                found.append(some[order[offset : offset + limit]])
                limit -= len(found[-1])
            offset = max(offset - len(some), 0)
            if not limit:
                break
        return Sorted.joined(found)

    def total(self) -> tuple[int, bool]:
        """Return how many are listed, and whether that is an estimate."""
        given, place = self.search.given_in_results.classes, self.place
        labelled = len(given) if place is None else int(np.count_nonzero(given == place))
        if self.by == "person":
            return labelled, False
        labelled = 0 if self.by == "model" else labelled
        if place is None:
            return labelled + self.search.learner.unlabelled_count, False
        counts = tally(self.search, self.exact)
        return labelled + int(counts.predicted[place]), counts.estimated and self._may_be_predicted

    @property
    def _may_be_predicted(self) -> bool:
        return self.place is None or bool(self.search.learner.sorter.known[self.place])

    def _runs(self) -> Iterator[Sorted]:
        given = [] if self.by == "model" else [self.search.given_in_results]
        if self.by == "person" or not self._may_be_predicted:
            return iter(given)
        learner, surest = self.search.learner, self.order == "surest"
        predicted = learner.samples()
        if self.exact:
            predicted = iter([Sorted.joined(list(predicted))])
        elif self.place is not None:
            predicted = learner.samples_for(self.place, surest)
        return chain(given, predicted) if surest else chain(predicted, given)
