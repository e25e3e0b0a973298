"""A search's new matches: those among the images that came after it was last reviewed."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..indexing.collection import Collection
from ..learning.cut import Cut, Side, best_first
from ..learning.sorting.verdicts import NONE, Sorted
from .reviews import Review
from .search import Search
from .sorting import Sorting

_SCORED_WHOLE = 50_000  # among more, the index finds the matches sooner


class Arrivals:
    """Never changes. While nothing has arrived, it costs the search no learning."""

    def __init__(
        self,
        search: Search,
        review: Review,
        collection: Collection,
        notice: Callable[[], str | None],
    ) -> None:
        self.review, self._search, self._notice = review, search, notice
        present, model = collection.catalog.present(), collection.status.model
        new = np.flatnonzero(review.new(len(present)) & present)
        new = new[search.scope.covers(new) | (new >= len(search.allowed))]
        # Colour and texture are no judge of what a search has learnt from a model.
        self._lacks_model = model.name is not None and not search.snapshot.has("model")
        ready = np.append(search.allowed, False).take(new, mode="clip")
        ready &= not (self._lacks_model and model.is_usable)
        self._ready, self.waiting = new[ready], int(np.count_nonzero(~ready))
        self.checkpoint = int(new[~ready].min(initial=len(search.allowed)))
        self._unlabelled = self._ready[~np.isin(self._ready, list(search.labels))]

    @property
    def images(self) -> int:
        """How many have arrived and can be judged, whether they match or not."""
        return len(self._ready)

    @cached_property
    def matches(self) -> tuple[Rows, Floats]:
        """The best first. One that a person has labelled is not new to them."""
        search, rows = self._search, self._unlabelled
        if isinstance(search, Sorting):
            return self.sorted.rows, self.sorted.confidence
        if not (len(rows) and search.round.concept.trained):
            return rows[:0], np.zeros(0, np.float32)
        cut = self._cut()
        if len(rows) > _SCORED_WHOLE and cut.sides is None:
            rows = np.intersect1d(rows, search.matches[0])
        scores = search.round.scores(rows)
        above = cut.above(rows, scores)
        return best_first(rows[above], scores[above])

    @cached_property
    def sorted(self) -> Sorted:
        """Of a search that sorts: all but "none of these", by class and the surest first."""
        search, rows = self._search, self._unlabelled
        assert isinstance(search, Sorting)
        if not (len(rows) and search.learner.trained):
            return Sorted.given(rows[:0], rows[:0])
        found = search.learner.sort(rows)
        found = found[found.classes != NONE]
        return found[np.lexsort((-found.confidence, found.classes))]

    def settled(self, seen: Rows, checkpoint: int = 0) -> Rows:
        """Return the rows that a review covers: those seen, and those that surely do not match.

        So a match that came too late to be shown stays new, as does an image without a verdict.
        """
        ready: Rows = self._ready
        search = self._search
        unseen = self.matches[0]
        if len(self._unlabelled):
            trained = (
                search.learner.trained
                if isinstance(search, Sorting)
                else search.round.concept.trained
            )
            if not trained or self._lacks_model or self._notice():
                unseen = self._unlabelled
        covered: Mask = ~np.isin(ready, unseen) | np.isin(ready, seen)
        covered |= np.isin(ready, self.matches[0]) & (ready < checkpoint)
        return ready[covered]

    def _cut(self) -> Cut:
        """A held line keeps later images out of the matches. Here they go by their score."""
        search, line = self._search, self._search.line
        sides = line.sides(len(search.allowed), Side.BY_SCORE) if line and line.held else None
        return Cut(search.cut.score, sides)
