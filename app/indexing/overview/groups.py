"""Every image's group, and how that follows a collection as it changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Mask, Rows, Vectors
from ...learning.grouping import Grouping

COVERS = 3
NO_GROUP = -1

_CHUNK = 2048
_CHANGE_BEFORE_REGROUPING = 0.25
_ALL_ASSIGNED_AGAIN = 50_000  # since an edited picture keeps its row


@dataclass(frozen=True, eq=False)
class Groups:
    """A group's place is its position in `ids`. The largest came first when they were found."""

    grouping: Grouping
    ids: Rows
    places: NDArray[np.int8]  # for each row
    typicality: NDArray[np.float16]  # for each row
    fitted: Mask  # the rows that there were when the groups were found
    covers: Rows  # (groups, COVERS), filled up with NO_GROUP

    @property
    def sizes(self) -> Rows:
        return self._counts[1:]

    @cached_property
    def _counts(self) -> Rows:
        return np.bincount(self.places + 1, minlength=len(self.ids) + 1)

    def samples(self, count: int) -> list[Rows]:
        """Up to so many rows of each group, from all over it."""
        rows = np.split(np.argsort(self.places, kind="stable"), np.cumsum(self._counts))[1:-1]
        return [each[:: max(len(each) // count, 1)] for each in rows]

    def members(self, place: int) -> Rows:
        """The most typical first."""
        rows = np.flatnonzero(self.places == place)
        # As integers, which NumPy sorts in one pass.
        keys = (self.typicality[rows].astype(np.float32) * -30_000).astype(np.int16)
        return rows[np.argsort(keys, kind="stable")]


def find_groups(
    vectors: Vectors, usable: Mask, earlier: Groups | None, check_stop: Callable[[], None]
) -> Groups:
    """Afresh. A group that is mostly an earlier one keeps its id and its covers."""
    rows, none = np.flatnonzero(usable), np.zeros(0, np.int64)
    grouping = Grouping.fit(vectors, rows)
    places = np.full(len(usable), NO_GROUP, np.int8)
    groups = Groups(grouping, none, places, np.zeros(len(usable), np.float16), usable, none)
    _assign(groups, vectors, rows, check_stop)
    order = np.argsort(-np.bincount(places[rows], minlength=len(grouping.centres)), kind="stable")
    places[rows] = np.argsort(order)[places[rows]]
    ids, covers = _inherited(places, len(order), earlier)
    grouping = replace(grouping, centres=grouping.centres[order])
    return _covered(replace(groups, grouping=grouping, ids=ids, covers=covers), vectors)


def follow_changes(
    groups: Groups, vectors: Vectors, usable: Mask, check_stop: Callable[[], None]
) -> Groups:
    """New images join the nearest group, until so much has changed that it is time for others."""
    more = (0, len(usable) - len(groups.places))
    changed = np.count_nonzero(np.pad(groups.fitted, more) != usable)
    if changed > _CHANGE_BEFORE_REGROUPING * np.count_nonzero(groups.fitted):
        return find_groups(vectors, usable, groups, check_stop)
    places = np.pad(groups.places, more, constant_values=NO_GROUP)
    places[~usable] = NO_GROUP
    typicality, fitted = np.pad(groups.typicality, more), np.pad(groups.fitted, more)
    now = replace(groups, places=places, typicality=typicality, fitted=fitted)
    due = usable & ((places == NO_GROUP) | (len(usable) <= _ALL_ASSIGNED_AGAIN))
    _assign(now, vectors, np.flatnonzero(due), check_stop)
    return _covered(now, vectors)


def _assign(groups: Groups, vectors: Vectors, rows: Rows, check_stop: Callable[[], None]) -> None:
    for start in range(0, len(rows), _CHUNK):
        check_stop()
        some = rows[start : start + _CHUNK]
        groups.places[some], groups.typicality[some] = groups.grouping.assign(vectors.take(some))


def _inherited(places: NDArray[np.int8], count: int, earlier: Groups | None) -> tuple[Rows, Rows]:
    """Return the ids and the covers."""
    first = 1 if earlier is None else int(earlier.ids.max()) + 1
    ids, covers = np.arange(first, first + count), np.full((count, COVERS), NO_GROUP)
    if earlier:
        now = places[: len(earlier.places)]
        both = (now != NO_GROUP) & (earlier.places != NO_GROUP)
        pairs = now[both].astype(np.int64) * len(earlier.ids) + earlier.places[both]
        shared = np.bincount(pairs, minlength=count * len(earlier.ids)).reshape(count, -1)
        same = (2 * shared > shared.sum(axis=0)) & (2 * shared > shared.sum(axis=1, keepdims=True))
        new, old = np.nonzero(same)
        ids[new], covers[new] = earlier.ids[old], earlier.covers[old]
    return ids, covers


def _covered(groups: Groups, vectors: Vectors) -> Groups:
    """A cover stays for as long as it is in its group."""
    covers = np.full_like(groups.covers, NO_GROUP)
    for place, kept in enumerate(groups.covers):
        kept = kept[(kept != NO_GROUP) & (groups.places[kept] == place)]
        if len(kept) < min(COVERS, groups.sizes[place]):
            kept = groups.grouping.covers(vectors, groups.members(place), kept, COVERS)
        covers[place, : len(kept)] = kept
    return replace(groups, covers=covers)
