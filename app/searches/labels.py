"""A search's labels: a log of marks, in rounds that can be undone and redone."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from ..catalog.database import Database
from ..catalog.images import Catalog
from ..errors import ConflictError, InvalidError
from .settings import Label
from .store import SearchStore

Source = Literal["batch", "audit", "review", "import"]

_PASSED_OVER = 0.0  # as old as can be, so that any mark overrules it
_MARK = "image, label, made_at, confirmed"


@dataclass(frozen=True)
class Mark:
    image: str
    label: Label | None  # None takes the label off
    if_unmarked: bool = False
    made_at: float | None = None  # None is now
    confirm: bool = False


class Labelled(NamedTuple):
    row: int
    label: Label
    round: int
    made_at: float = _PASSED_OVER
    confirmed: bool = False


@dataclass(frozen=True)
class Applied:
    made_round: int | None = None  # its id
    changed: int = 0
    superseded: list[str] = field(default_factory=list)  # images that have a newer mark


@dataclass(frozen=True)
class LoggedRound:
    source: Source
    marks: list[Mark]


class _Stored(NamedTuple):
    image: str
    label: Label | None = None
    made_at: float = _PASSED_OVER
    confirmed: bool = False


def clock() -> float:
    """The time by which marks are ordered, in milliseconds."""
    return time.time_ns() / 1e6


class Labels:
    """A change that repeats a `key` does nothing, and is answered as the first was."""

    def __init__(self, database: Database, store: SearchStore) -> None:
        self._db, self._store = database, store
        self._catalog = Catalog(database)

    def start_with(self, search_id: str, examples: Sequence[str]) -> None:
        """Mark a new search's examples, inside the transaction that creates it."""
        images = self._catalog.rows_of(examples)
        self._add_marks(search_id, 0, [_Stored(image, "relevant", clock()) for image in images])

    def apply(
        self,
        search_id: str,
        marks: Sequence[Mark],
        key: str | None = None,
        source: Source = "batch",
    ) -> Applied:
        """Store all of the marks, as one round, or none."""
        wanted = _one_each(marks)
        self._catalog.rows_of(list(wanted))

        def apply() -> dict[str, Any]:
            changes, superseded = self._changes(search_id, wanted)
            round_id = None
            if changes or source == "import":
                round_id = self._store.touch(search_id)
                self._set_empty_round(search_id, None if changes else round_id)
                if changes:
                    self._db.execute("DELETE FROM undone_rounds WHERE session = ?", [search_id])
                    self._add_round(search_id, round_id, source, changes)
            return asdict(Applied(round_id, len(changes), superseded))

        return Applied(**self._store.once(search_id, key, apply))

    def undo(
        self,
        search_id: str,
        round_id: int | None = None,
        number: int | None = None,
        key: str | None = None,
    ) -> LoggedRound:
        """Take back the latest round, provided that it has this id and this number, if given."""

        def undo() -> dict[str, Any]:
            session = self._store.get(search_id)
            if round_id not in (None, session.round_id) or number not in (None, session.round):
                raise ConflictError(
                    "That is not the latest round: the search has changed elsewhere. "
                    "Nothing was undone."
                )
            if session.round_id is None:
                raise ConflictError("There is nothing to undo.")
            self._set_empty_round(search_id, None)
            if undone := self._standing(search_id, session.round_id):
                place = [search_id, session.round_id]
                self._db.execute(
                    "INSERT INTO undone_rounds VALUES (?, ?, ?, ?)",
                    [*place, undone[0], json.dumps(undone[1])],
                )
                self._db.execute("DELETE FROM rounds WHERE session = ? AND id = ?", place)
            self._store.touch(search_id, rewrites=True)
            return {"id": session.round_id}

        return self._logged(search_id, self._store.once(search_id, key, undo, "undo")["id"])

    def redo(
        self, search_id: str, round_id: int | None = None, key: str | None = None
    ) -> LoggedRound:
        """Bring back the round that was undone last, provided that it has this id, if given."""

        def redo() -> dict[str, Any]:
            next_id = self._store.get(search_id).redo_id
            if round_id not in (None, next_id):
                raise ConflictError(
                    "That round cannot be redone now: the search has changed elsewhere."
                )
            if next_id is None or not (undone := self._undone(search_id, next_id)):
                raise ConflictError("There is nothing to redo.")
            self._set_empty_round(search_id, None)
            self._add_round(search_id, next_id, *undone)
            query = "DELETE FROM undone_rounds WHERE session = ? AND id = ?"
            self._db.execute(query, [search_id, next_id])
            self._store.touch(search_id, rewrites=True)
            return {"id": next_id}

        return self._logged(search_id, self._store.once(search_id, key, redo, "redo")["id"])

    def current(self, search_id: str) -> list[Labelled]:
        """Return each labelled image, the newest label first."""
        query = """
            SELECT row, label, round, made_at, confirmed FROM latest_marks JOIN images ON id = image
            WHERE session = ? AND label IS NOT NULL ORDER BY round DESC, image
        """
        return [Labelled(*row) for row in self._db.execute(query, [search_id])]

    def log(self, search_id: str) -> list[tuple[int, int, Label | None]]:
        """Return every mark as (round, row, label), the oldest first."""
        query = """
            SELECT round, row, label FROM marks JOIN images ON id = image
            WHERE session = ? ORDER BY round
        """
        return self._db.execute(query, [search_id]).fetchall()

    def at(self, search_id: str, revision: int) -> list[Labelled]:
        """Return the labels as they were at a revision, if nothing was undone or redone since."""
        query = "SELECT max(round) FROM rounds WHERE session = ? AND id <= ?"
        last = self._db.value(query, [search_id, revision])
        latest = {row: (label, n) for n, row, label in self.log(search_id) if n <= last}
        return [Labelled(row, label, n) for row, (label, n) in latest.items() if label]

    def _changes(self, search_id: str, wanted: dict[str, Mark]) -> tuple[list[_Stored], list[str]]:
        """Return the marks that change something, and the images whose stored mark is newer."""
        query = f"""
            SELECT {_MARK} FROM latest_marks
            WHERE session = ? AND image IN (SELECT value FROM json_each(?))
        """
        found = self._db.execute(query, [search_id, json.dumps(list(wanted))])
        stored = {row[0]: _Stored(*row) for row in found}
        now, changes, superseded, renewed = clock(), [], [], []
        for image, mark in wanted.items():
            old = stored.get(image) or _Stored(image)
            made_at = now if mark.made_at is None else min(mark.made_at, now)
            # A stored time in the future means that the clock was set back, and decides nothing.
            is_older = made_at < old.made_at <= now
            confirms = mark.confirm and mark.label is not None
            if mark.if_unmarked:
                if mark.label and not (old.label or is_older):
                    changes.append(_Stored(image, mark.label))
            elif is_older:
                superseded += [image] if mark.label != old.label else []
            elif mark.label != old.label or (confirms and not old.confirmed):
                changes.append(_Stored(image, mark.label, made_at, confirms))
            elif image in stored:
                renewed.append((search_id, image, made_at))
        # Saying the same again makes no round, but still overrules older marks that come late.
        self._db.execute_many(
            "UPDATE marks SET made_at = ?3 WHERE session = ?1 AND image = ?2 "
            "AND round = (SELECT max(round) FROM marks WHERE session = ?1 AND image = ?2)",
            renewed,
        )
        return changes, superseded

    def _add_round(
        self, search_id: str, round_id: int, source: Source, marks: list[_Stored]
    ) -> None:
        number = self._store.get(search_id).round + 1
        query = "INSERT INTO rounds (session, round, id, source) VALUES (?, ?, ?, ?)"
        self._db.execute(query, [search_id, number, round_id, source])
        self._add_marks(search_id, number, marks)

    def _add_marks(self, search_id: str, number: int, marks: list[_Stored]) -> None:
        query = f"INSERT INTO marks (session, round, {_MARK}) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.execute_many(query, [(search_id, number, *mark) for mark in marks])

    def _set_empty_round(self, search_id: str, round_id: int | None) -> None:
        self._db.execute("UPDATE sessions SET empty_round = ? WHERE id = ?", [round_id, search_id])

    def _standing(self, search_id: str, round_id: int) -> tuple[Source, list[_Stored]] | None:
        query = f"""
            SELECT source, {_MARK} FROM rounds CROSS JOIN marks INDEXED BY marks_by_round
            USING (session, round) WHERE session = ? AND id = ?
        """
        rows = self._db.execute(query, [search_id, round_id]).fetchall()
        return (rows[0][0], [_Stored(*row[1:]) for row in rows]) if rows else None

    def _undone(self, search_id: str, round_id: int) -> tuple[Source, list[_Stored]] | None:
        query = "SELECT source, marks FROM undone_rounds WHERE session = ? AND id = ?"
        row = self._db.execute(query, [search_id, round_id]).fetchone()
        return (row[0], [_Stored(*mark) for mark in json.loads(row[1])]) if row else None

    def _logged(self, search_id: str, round_id: int) -> LoggedRound:
        found = self._undone(search_id, round_id) or self._standing(search_id, round_id)
        source, marks = found or ("import", [])
        return LoggedRound(source, [Mark(mark.image, mark.label) for mark in marks])


def _one_each(marks: Sequence[Mark]) -> dict[str, Mark]:
    by_image: dict[str, Mark] = {}
    for mark in marks:
        if by_image.setdefault(mark.image, mark).label != mark.label:
            raise InvalidError(f"The image {mark.image!r} is given two different labels.")
    return by_image
