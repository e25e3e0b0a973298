"""A search's new matches: those among the images that came after it was last reviewed."""

from collections import deque
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import xxhash

from ..arrays import Floats, Mask, Rows
from ..catalog.first_scan import first_scan_rows
from ..errors import ConflictError
from ..indexing.collection import Collection
from ..learning.cut import Cut, Side, best_first
from ..learning.sorting.verdicts import Sorted
from .queries import Queries
from .reviews import Reviews
from .search import Search
from .sorting import Sorting

_SCORED_WHOLE = 50_000  # among more, the index finds the matches sooner
_SORTED_FOR_EACH = 10  # most of a camera trap's frames are none of the classes
_CHECKPOINTS_KEPT = 16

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
        self._unlabelled = self._ready[~np.isin(self._ready, list(search.labels))]

    @cached_property
    def found(self) -> _Found:
        """The matches with their scores, the best first. Of a sort, all that get a class.

        An image that a person has labelled is not new to them.
        """
        return self._finder.among(self._search, self._unlabelled)

    @property
    def rows(self) -> Rows:
        return _rows_of(self.found)

    def count(self, most: int) -> int:
        """The number of `rows`, up to `most`. Among many, that is known long before they are."""
        rows = self._unlabelled
        is_long = len(rows) > max(_SCORED_WHOLE, most)
        if is_long and len(_rows_of(self._finder.among(self._search, rows, most))) >= most:
            return most
        return min(len(self.rows), most)

    def checkpoint(self) -> str:
        """A name for just these matches, which stays good as others arrive or come to match."""
        return self._finder.checkpoints.keep(self._search.record.id, self.rows)

    def settle(self, seen: Rows, checkpoint: str | None = None) -> None:
        """Review those `seen`, the matches of the `checkpoint`, and all that do not match.

        So a match that came too late to be counted stays new, as does an image without a verdict.
        """
        ready, search = self._ready, self._search
        unsure = len(self._unlabelled) and (
            not _is_trained(search)
            or self._lacks_model
            or self._finder.queries.notice(search.record, search.snapshot)
        )
        staying = self._unlabelled if unsure else self.rows
        if checkpoint:
            seen = np.append(seen, self._finder.checkpoints.rows(search.record.id, checkpoint))
        covered: Mask = ~np.isin(ready, staying) | np.isin(ready, seen)
        if covered.any():
            self._finder.reviews.add(search.record.id, ready[covered])


class Checkpoints:
    """The matches that the latest lists counted."""

    def __init__(self) -> None:
        self._kept = deque[tuple[tuple[str, str], Rows]](maxlen=_CHECKPOINTS_KEPT)

    def keep(self, search_id: str, rows: Rows) -> str:
        name = xxhash.xxh3_64_hexdigest(rows.tobytes())
        if (search_id, name) not in dict(self._kept.copy()):
            self._kept.append(((search_id, name), rows))
        return name

    def rows(self, search_id: str, name: str) -> Rows:
        if (rows := dict(self._kept.copy()).get((search_id, name))) is None:
            raise ConflictError("That count of new matches is out of date. Look again.")
        return rows


class ArrivalFinder:
    def __init__(self, collection: Collection, reviews: Reviews, queries: Queries) -> None:
        self.collection, self.reviews, self.queries = collection, reviews, queries
        self.checkpoints = Checkpoints()
        self._latest = WeakKeyDictionary[Search, tuple[Rows, dict[int | None, _Found]]]()

    def of(self, search: Search) -> Arrivals:
        return Arrivals(search, self)

    def among(self, search: Search, rows: Rows, enough: int | None = None) -> _Found:
        """All, or what a quick look for `enough` finds.

        Kept for as long as the search is, since every visit to the home page asks.
        """
        latest = self._latest.get(search)
        if latest is None or not np.array_equal(latest[0], rows):
            latest = self._latest[search] = rows, {}
        if enough not in (found := latest[1]):
            if isinstance(search, Sorting):
                found[enough] = _sorted(search, rows[: enough and enough * _SORTED_FOR_EACH])
            else:
                found[enough] = _matches(search, rows, enough)
        return found[enough]


def _rows_of(found: _Found) -> Rows:
    return found.rows if isinstance(found, Sorted) else found[0]


def _is_trained(search: Search) -> bool:
    return search.learner.trained if isinstance(search, Sorting) else search.round.concept.trained


def _matches(search: Search, rows: Rows, best: int | None) -> tuple[Rows, Floats]:
    if not (len(rows) and _is_trained(search)):
        return rows[:0], np.zeros(0, np.float32)
    # A held line keeps later images out of the matches. Here they go by their score.
    line = search.line
    sides = line.sides(len(search.allowed), Side.BY_SCORE) if line and line.held else None
    cut = Cut(search.cut.score, sides)
    rows = cut.may_be_above(rows)
    if len(rows) > _SCORED_WHOLE:
        held = rows[:0] if sides is None else rows[sides[rows] == Side.ABOVE]
        found, scores = search.round.above_among(rows[~np.isin(rows, held)], cut.score, best)
        return best_first(np.append(found, held), np.append(scores, search.round.scores(held)))
    scores = search.round.scores(rows)
    above = cut.above(rows, scores)
    return best_first(rows[above], scores[above])


def _sorted(search: Sorting, rows: Rows) -> Sorted:
    """By class, and the surest first."""
    if not (len(rows) and _is_trained(search)):
        return Sorted.given(rows[:0], rows[:0])
    found = search.learner.sort(rows)
    found = found[found.classes >= 0]
    return found[np.lexsort((-found.confidence, found.classes))]
