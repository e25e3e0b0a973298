"""Every image of a search with its class, whether the search finds or sorts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Mask, Rows
from ..indexing.collection import Collection
from ..learning.sorting.verdicts import UNSORTED, Sorted
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.sorting import Sorting
from .presence import Presence

MATCH_OR_NOT = ("relevant", "irrelevant")


@dataclass(frozen=True)
class Classes:
    """The images that have a file, in path order. Later labels do not change it."""

    names: Sequence[str]
    of: Sorted
    files: Presence

    @classmethod
    def on_disk(
        cls,
        names: Sequence[str],
        known: Sorted,
        collection: Collection,
        scope: ResolvedScope,
        anywhere: bool = False,
    ) -> "Classes":
        files = Presence(collection, scope, anywhere)
        return cls(names, looked_up(known, on_disk_by_path(known.rows, files)), files)

    def only(self, which: Mask) -> "Classes":
        return replace(self, of=self.of[which])

    @property
    def missing(self) -> list[str]:
        return sorted(self.files.missing.values())

    @property
    def expected_wrong(self) -> float:
        return float(np.sum(1 - self.of.confidence[self.of.classes != UNSORTED], dtype=np.float64))


def on_disk_by_path(rows: Rows, files: Presence) -> Rows:
    by_path = files.collection.catalog.rows_by_path()
    return by_path[np.isin(by_path, rows[files.keep(rows)])]


def names_of(search: Search) -> Sequence[str]:
    return MATCH_OR_NOT if search.classes is None else search.classes


def every_class(search: Search, collection: Collection, marked: bool = False) -> Sorted:
    """By row: all in the search's scope, those that wait for their vectors too; or the `marked`."""
    given = _given(search)
    given = given[search.scope.covers(given.rows)]
    if marked:
        return given
    known = search.sorted() if isinstance(search, Sorting) else _matching(search, given)
    listed = collection.catalog.present()
    listed &= search.scope.covers(np.arange(len(listed)))
    listed[known.rows] = True
    return looked_up(known, np.flatnonzero(listed))


def looked_up(known: Sorted, rows: Rows) -> Sorted:
    """Return just these rows, as UNSORTED where nothing is known."""
    nothing = Sorted(rows[:1], np.array([UNSORTED]), np.zeros(1, np.float32), np.zeros(1, bool))
    places = np.full(max(known.rows.max(initial=0), rows.max(initial=0)) + 1, len(known))
    places[known.rows] = np.arange(len(known))
    return replace(Sorted.joined([known, nothing])[places[rows]], rows=rows)


def _given(search: Search) -> Sorted:
    if isinstance(search, Sorting):
        return search.given
    said = [(r, MATCH_OR_NOT.index(label)) for r, label in search.labels.items() if label != "skip"]
    return Sorted.given(*np.array(sorted(said), np.int64).reshape(-1, 2).T)


def _matching(search: Search, given: Sorted) -> Sorted:
    """The class is that of the export of matches, also where a person has moved the cut."""
    if not search.round.concept.trained:
        return given
    rows = np.setdiff1d(np.flatnonzero(search.allowed), given.rows, assume_unique=True)
    matches, chances = (
        np.isin(rows, search.matches[0]),
        search.chances(rows, search.round.scores(rows)),
    )
    confidence = np.where(matches, chances, 1 - chances)
    return Sorted.joined([given, Sorted(rows, 1 - matches, confidence, np.zeros(len(rows), bool))])
