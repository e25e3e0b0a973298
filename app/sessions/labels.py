"""A session's labels: a log of marks, in rounds that can be undone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import ConflictError, InvalidError
from ..library.catalog import Catalog
from ..library.database import Database
from .choices import Label
from .store import SessionStore


@dataclass(frozen=True)
class Mark:
    image: str
    label: Label | None  # None takes the label off
    if_unmarked: bool = False


@dataclass(frozen=True)
class Labelled:
    row: int
    label: Label
    round: int


class Labels:
    def __init__(self, database: Database, store: SessionStore) -> None:
        self._db, self._store = database, store
        self._catalog = Catalog(database)

    def start_with(self, session_id: str, examples: Sequence[str]) -> None:
        """Mark a new session's examples, inside the transaction that creates it."""
        self._db.execute_many(
            "INSERT INTO marks VALUES (?, ?, 0, 'relevant')",
            [(session_id, image) for image in self._catalog.rows_of(examples)],
        )

    def apply(self, session_id: str, marks: Sequence[Mark], key: str | None = None) -> int:
        """Store all of the marks, as one round, or none. Returns how many labels changed."""
        wanted = _one_each(marks)
        with self._db.transaction():
            last_round = self._last_round(session_id)
            self._catalog.rows_of(list(wanted))
            remember = "INSERT OR IGNORE INTO request_keys VALUES (?, ?)"
            if key is not None and not self._db.execute(remember, [session_id, key]).rowcount:
                return 0
            query = """
                SELECT image, label FROM labels
                WHERE session = ? AND image IN (SELECT value FROM json_each(?))
            """
            current = dict(self._db.execute(query, [session_id, json.dumps(list(wanted))]))
            changes = [
                (session_id, image, last_round + 1, mark.label)
                for image, mark in wanted.items()
                if mark.label != current.get(image) and not (mark.if_unmarked and image in current)
            ]
            if changes:
                query = "INSERT INTO rounds VALUES (?, ?, NULL)"
                self._db.execute(query, [session_id, last_round + 1])
                self._db.execute_many("INSERT INTO marks VALUES (?, ?, ?, ?)", changes)
                self._store.touch(session_id)
        return len(changes)

    def undo(self, session_id: str, expected_round: int | None = None) -> list[Mark]:
        """Take back the latest round, and return its marks."""
        with self._db.transaction():
            last_round = self._last_round(session_id)
            if expected_round not in (None, last_round):
                raise ConflictError(
                    f"The latest round is {last_round}, not {expected_round}: "
                    "the search has changed elsewhere. Nothing was undone."
                )
            if last_round == 0:
                raise ConflictError("There is nothing to undo.")
            where, parameters = "WHERE session = ? AND round = ?", [session_id, last_round]
            undone = self._db.execute(f"SELECT image, label FROM marks {where}", parameters)
            marks = [Mark(image, label) for image, label in undone]
            self._db.execute(f"DELETE FROM rounds {where}", parameters)
            self._store.touch(session_id)
        return marks

    def current(self, session_id: str) -> list[Labelled]:
        """Return each labelled image, the newest label first."""
        query = """
            SELECT row, label, round FROM labels JOIN images ON id = image
            WHERE session = ? ORDER BY round DESC, image
        """
        return [Labelled(*row) for row in self._db.execute(query, [session_id])]

    def log(self, session_id: str) -> list[tuple[int, int, Label | None]]:
        """Return every mark as (round, row, label), the oldest first."""
        query = """
            SELECT round, row, label FROM marks JOIN images ON id = image
            WHERE session = ? ORDER BY round
        """
        return self._db.execute(query, [session_id]).fetchall()

    def _last_round(self, session_id: str) -> int:
        self._store.revision(session_id)  # raises if there is no such session
        return int(self._db.value("SELECT max(round) FROM rounds WHERE session = ?", [session_id]))


def _one_each(marks: Sequence[Mark]) -> dict[str, Mark]:
    by_image: dict[str, Mark] = {}
    for mark in marks:
        if by_image.setdefault(mark.image, mark).label != mark.label:
            raise InvalidError(f"The image {mark.image!r} is given two different labels.")
    return by_image
