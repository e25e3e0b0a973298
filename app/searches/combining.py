"""Limiting a search to another's matches, or to all but those.

The limit follows the other search as that changes. When it is deleted, its last matches are kept
for as long as a limit names it, so that no search silently widens.
"""

import zlib
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from graphlib import CycleError, TopologicalSorter

import numpy as np

from ..arrays import Rows
from ..catalog.database import Database
from ..constants import MAX_COMBINED
from ..errors import ConflictError, DamagedError, InvalidError, NotFoundError
from ..vectors.snapshots import Snapshot
from .classes import Classes, Moves
from .conditions import Condition, Kind, Recipe, RowSet
from .search import Search
from .settings import OtherSearch, Scope
from .sorting import Sorting
from .store import SearchRecord, SearchStore

_SHOWN, _READINGS = 80, 5


class Combining:
    def __init__(
        self,
        database: Database,
        store: SearchStore,
        open_search: Callable[[str], Search],
        snapshot_for: Callable[[SearchRecord], Snapshot],
    ) -> None:
        self._db, self._store = database, store
        self._open, self._snapshot_for = open_search, snapshot_for

    def checked(self, scope: Scope) -> Scope:
        """Name each search by its id. It may be given by its name, or as `name:class`."""
        named = {
            kind: list(dict.fromkeys(map(self._identified, others))) if others else None
            for kind, others in (("within", scope.within), ("not_within", scope.not_within))
        }
        return scope.model_copy(update=named)

    def refuse_cycles(self) -> None:
        """Call after a change of scope, inside its transaction."""
        graph = {search: {o.search for o in others} for search, others in self._limits().items()}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError:
            raise InvalidError(
                "A search cannot be limited by itself, or by a search that it limits."
            ) from None
        behind: dict[str, set[str]] = {}
        for search in order:
            direct = graph.get(search, set())
            behind[search] = direct.union(*(behind[other] for other in direct))
            if len(behind[search]) > MAX_COMBINED:
                raise InvalidError(f"A search's limits may rest on up to {MAX_COMBINED} others.")

    def refuse_taken_name(
        self, search_id: str, before: Classes, after: Classes, moves: Moves
    ) -> None:
        """A limit finds its class by the name that it had, which must not pass to another."""
        for limited, others in self._limits().items():
            for name in [other.class_name or "" for other in others if other.search == search_id]:
                meant = (old := before.find(name)) and moves.get(old, old)
                if meant and after.find(name) != meant:
                    title = self._store.get(limited).title[:_SHOWN] or limited
                    raise ConflictError(
                        f"The search {title!r} is limited by {meant!r} under the name {name!r}. "
                        "Set that limit again before another class takes the name."
                    )

    def recipes(self, scope: Scope) -> Iterator[Recipe]:
        kinds: dict[Kind, list[OtherSearch] | None]
        kinds = {"within": scope.within, "not_within": scope.not_within}
        for kind, others in kinds.items():
            for other in others or ():
                key = (kind, other, self.state_of([other]))
                yield key, partial(self._condition, kind, other)

    def state_of(self, others: list[OtherSearch]) -> Hashable:
        """Differs whenever their matches may, which also go by the searches that limit them."""
        states: dict[str, Hashable] = {}
        waiting = [other.search for other in others]
        while waiting:
            if (search_id := waiting.pop()) not in states:
                record = self._record(search_id)
                states[search_id] = record and self._own_state(record)
                waiting += [other.search for other in _named_by(record)]
        return tuple(states.items())

    def delete(self, search_id: str) -> None:
        """Keep its matches for the searches that it limits."""

        def last_matches() -> dict[OtherSearch, tuple[str, Rows, bool]]:
            named = {other for others in self._limits().values() for other in others}
            return {other: self._matches(other) for other in named if other.search == search_id}

        last_matches()  # the long work is done once, before other writers have to wait
        with self._db.transaction():
            last = last_matches()
            self._store.delete(search_id)
            for other, (name, rows, _) in last.items():
                packed = zlib.compress(np.sort(rows).astype("<i8").tobytes(), 1)
                query = "REPLACE INTO last_matches VALUES (?, ?, ?, ?)"
                self._db.execute(query, [*_key(other), name, packed])
            needed = {_key(other) for others in self._limits().values() for other in others}
            kept = set(self._db.execute("SELECT search, class FROM last_matches"))
            query = "DELETE FROM last_matches WHERE search = ? AND class = ?"
            self._db.execute_many(query, kept - needed)

    def _condition(self, kind: Kind, other: OtherSearch) -> Condition:
        name, rows, gone = self._matches(other)
        refusal = "has no matches yet" if kind == "within" else "matches every picture"
        refusal = f"The search {name[:_SHOWN] or other.search!r} {refusal}."
        return Condition(kind, RowSet(rows, kind == "not_within"), refusal, name=name, gone=gone)

    def _matches(self, other: OtherSearch) -> tuple[str, Rows, bool]:
        """Return its name, its matches, and whether it is gone."""
        try:
            search = self._open(other.search)
        except NotFoundError:
            name, packed = self._last(other) or ("", zlib.compress(b""))
            return name, np.frombuffer(zlib.decompress(packed), "<i8"), True
        title, class_name = search.record.title, None
        if isinstance(search, Sorting):
            class_name = search.class_list.find(other.class_name or "")
            title = ": ".join(filter(None, [title, class_name or other.class_name]))
            if class_name is None:
                return title, np.zeros(0, np.int64), True
        try:
            if isinstance(search, Sorting) and class_name:
                found = search.sorted()
                return title, found.rows[found.classes == search.place_of(class_name)], False
            return title, search.matches[0], False
        except DamagedError:  # the labels must stay within reach
            marked = [
                e for e in search.labelled if (e.label, e.class_name) == ("relevant", class_name)
            ]
            return title, np.array([entry.row for entry in marked], np.int64), False

    def _identified(self, other: OtherSearch) -> OtherSearch:
        if not self._store.exists(other.search) and self._last(other):
            return other
        record, name = self._named(other)
        if record.classes is None:
            if name:
                raise InvalidError(f"The search {other.search[:_SHOWN]!r} has no classes.")
            return OtherSearch(search=record.id)
        if not name:
            some = ", ".join(record.classes.names[:5])
            raise InvalidError(f"That search sorts, so name one of its classes too: {some}.")
        return OtherSearch.model_validate(
            {"search": record.id, "class": record.classes.require(name)}
        )

    def _named(self, other: OtherSearch) -> tuple[SearchRecord, str | None]:
        """Return the search, and the class that is asked for. Both names may hold colons."""
        typed = other.search
        readings = [(typed, other.class_name)]
        if not other.class_name:
            readings += [
                (typed[:at], typed[at + 1 :].strip()) for at, c in enumerate(typed) if c == ":"
            ]
        faults = []
        for which, name in readings[:_READINGS]:
            try:
                return self._store.get(self._store.find(which)), name
            except NotFoundError as error:
                faults.append(str(error))
        raise InvalidError(faults[0])

    def _last(self, other: OtherSearch) -> tuple[str, bytes] | None:
        query = "SELECT name, rows FROM last_matches WHERE search = ? AND class = ?"
        found: tuple[str, bytes] | None = self._db.execute(query, _key(other)).fetchone()
        return found

    def _limits(self) -> dict[str, list[OtherSearch]]:
        query = "SELECT id FROM searches WHERE instr(settings, 'within\":[')"
        return {
            each: _named_by(self._record(each)) for (each,) in self._db.execute(query).fetchall()
        }

    def _record(self, search_id: str) -> SearchRecord | None:
        try:
            return self._store.get(search_id)
        except NotFoundError:
            return None

    def _own_state(self, record: SearchRecord) -> Hashable:
        snapshot = self._snapshot_for(record)
        return record.created_at, record.revision, snapshot.features, snapshot.count


def _named_by(record: SearchRecord | None) -> list[OtherSearch]:
    return record.settings.scope.others if record and record.settings.scope else []


def _key(other: OtherSearch) -> tuple[str, str]:
    return other.search, other.class_name or ""
