"""A search's new matches: those among the images that came after it was last reviewed."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..catalog.first_scan import first_scan_rows
from ..indexing.collection import Collection
from ..learning.cut import Cut, Side, best_first
from ..learning.sorting.verdicts import Sorted
from .queries import Queries
from .reviews import Reviews
from .search import Search
from .sorting import Sorting

_SCORED_WHOLE = 50_000  # among more, the index finds the matches sooner

_Found = tuple[Rows, Floats] | Sorted


class Arrivals:
    """At one moment. While nothing has arrived, it costs the search no learning."""

    def __init__(self, search: Search, finder: "ArrivalFinder") -> None:
        collection, self._search, self._finder = finder.collection, search, finder
        self.review = finder.reviews.of(search.record.id)
        present, model = collection.catalog.present(), collection.status.model
        new = np.flatnonzero(self.review.new(len(present)) & present)
        new = new[new >= first_scan_rows(collection.database)]
        new = new[search.scope.covers(new) | (new >= len(search.allowed))]
        # Colour and texture are no judge of what a search has learnt from a model.
        self._lacks_model = model.name is not None and not search.snapshot.has("model")
        ready = np.append(search.allowed, False).take(new, mode="clip")
        ready &= not (self._lacks_model and model.is_usable)
        self._ready: Rows = new[ready]
        self.images, self.waiting = len(self._ready), len(new) - len(self._ready)
        self.checkpoint = int(new[~ready].min(initial=len(search.allowed)))
        self._unlabelled = self._ready[~np.isin(self._ready, list(search.labels))]

    @cached_property
    def found(self) -> _Found:
        """The matches with their scores, the best first. Of a sort, all that get a class.

        An image that a person has labelled is not new to them.
        """
        return self._finder.among(self._search, self._unlabelled)

    @property
    def rows(self) -> Rows:
        return self.found.rows if isinstance(self.found, Sorted) else self.found[0]

    def settle(self, seen: Rows, checkpoint: int = 0) -> None:
        """Review those `seen`, the matches before the `checkpoint`, and all that do not match.

        So a match that came too late to be shown stays new, as does an image without a verdict.
        """
        ready, search = self._ready, self._search
        unsure = len(self._unlabelled) and (
            not _is_trained(search)
            or self._lacks_model
            or self._finder.queries.notice(search.record, search.snapshot)
        )
        staying = self._unlabelled if unsure else self.rows
        seen = np.append(seen, self.rows[self.rows < checkpoint])
        covered: Mask = ~np.isin(ready, staying) | np.isin(ready, seen)
        if covered.any():
            self._finder.reviews.add(search.record.id, ready[covered])


class ArrivalFinder:
    def __init__(self, collection: Collection, reviews: Reviews, queries: Queries) -> None:
        self.collection, self.reviews, self.queries = collection, reviews, queries
        self._latest = WeakKeyDictionary[Search, tuple[Rows, _Found]]()

    def of(self, search: Search) -> Arrivals:
        return Arrivals(search, self)

    def among(self, search: Search, rows: Rows) -> _Found:
        """Kept for as long as the search is, since every visit to the home page asks."""
        latest = self._latest.get(search)
        if latest is None or not np.array_equal(latest[0], rows):
            found = _sorted(search, rows) if isinstance(search, Sorting) else _matches(search, rows)
            latest = self._latest[search] = rows, found
        return latest[1]


def _is_trained(search: Search) -> bool:
    return search.learner.trained if isinstance(search, Sorting) else search.round.concept.trained


def _matches(search: Search, rows: Rows) -> tuple[Rows, Floats]:
    if not (len(rows) and _is_trained(search)):
        return rows[:0], np.zeros(0, np.float32)
    # A held line keeps later images out of the matches. Here they go by their score.
    line = search.line
    sides = line.sides(len(search.allowed), Side.BY_SCORE) if line and line.held else None
    if len(rows) > _SCORED_WHOLE and sides is None:
        among = np.isin(search.matches[0], rows)
        return search.matches[0][among], search.matches[1][among]
    scores = search.round.scores(rows)
    above = Cut(search.cut.score, sides).above(rows, scores)
    return best_first(rows[above], scores[above])


def _sorted(search: Sorting, rows: Rows) -> Sorted:
    """By class, and the surest first."""
    if not (len(rows) and _is_trained(search)):
        return Sorted.given(rows[:0], rows[:0])
    found = search.learner.sort(rows)
    found = found[found.classes >= 0]
    return found[np.lexsort((-found.confidence, found.classes))]
