"""Sessions and their settings, on disk."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ..errors import NotFoundError
from ..library.database import Database
from .choices import Choices


@dataclass(frozen=True)
class Session:
    id: str
    created_at: str
    updated_at: str
    revision: int
    round: int
    pictures: int
    choices: Choices


class SessionStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def create(self, choices: Choices, pictures: Sequence[bytes] = ()) -> str:
        session_id, now = secrets.token_hex(6), _now()
        with self._db.transaction():
            self._db.execute(
                "INSERT INTO sessions VALUES (?, ?, ?, 0, ?)",
                [session_id, now, now, _as_json(choices)],
            )
            self._db.execute("INSERT INTO rounds VALUES (?, 0, NULL)", [session_id])
            self._db.execute_many(
                "INSERT INTO query_pictures VALUES (?, ?, ?)",
                [(session_id, number, png) for number, png in enumerate(pictures)],
            )
        return session_id

    def get(self, session_id: str) -> Session:
        query = """
            SELECT id, created_at, updated_at, revision,
                (SELECT max(round) FROM rounds WHERE session = id),
                (SELECT count(*) FROM query_pictures WHERE session = id), settings
            FROM sessions WHERE id = ?
        """
        row = self._db.execute(query, [session_id]).fetchone()
        if row is None:
            raise _not_found(session_id)
        fields: list[Any] = [*row[:-1], Choices.model_validate_json(row[-1])]
        return Session(*fields)

    def revision(self, session_id: str) -> int:
        revision = self._db.value("SELECT revision FROM sessions WHERE id = ?", [session_id])
        if revision is None:
            raise _not_found(session_id)
        return int(revision)

    def page(self, limit: int, offset: int) -> tuple[list[str], int]:
        """Return ids, the most recently changed first, and the number of sessions."""
        query = "SELECT id FROM sessions ORDER BY updated_at DESC, rowid DESC LIMIT ? OFFSET ?"
        ids = [session_id for (session_id,) in self._db.execute(query, [limit, offset])]
        return ids, self._db.value("SELECT count(*) FROM sessions")

    def update(self, session_id: str, changes: dict[str, object]) -> None:
        with self._db.transaction():
            choices = Choices.model_validate(self.get(session_id).choices.model_dump() | changes)
            query = "UPDATE sessions SET settings = ? WHERE id = ?"
            self._db.execute(query, [_as_json(choices), session_id])
            self.touch(session_id)

    def touch(self, session_id: str) -> None:
        """Note a change, inside the transaction that makes it."""
        query = "UPDATE sessions SET revision = revision + 1, updated_at = ? WHERE id = ?"
        self._db.execute(query, [_now(), session_id])

    def copy(self, session_id: str) -> str:
        with self._db.transaction():
            choices = self.get(session_id).choices
            name = f"{(choices.name or choices.text or 'Search')[:200]} (copy)"
            copy_id = self.create(choices.model_copy(update={"name": name}))
            for table, columns in (
                ("rounds", "round, top"),
                ("marks", "image, round, label"),
                ("audits", "number, strata, drawn"),
                ("query_pictures", "number, png"),
                ("query_vectors", "features, part, vector"),
            ):
                self._db.execute(
                    f"INSERT OR IGNORE INTO {table} (session, {columns}) "
                    f"SELECT ?, {columns} FROM {table} WHERE session = ?",
                    [copy_id, session_id],
                )
        return copy_id

    def delete(self, session_id: str) -> None:
        with self._db.transaction():
            if not self._db.execute("DELETE FROM sessions WHERE id = ?", [session_id]).rowcount:
                raise _not_found(session_id)

    def picture(self, session_id: str, number: int) -> bytes:
        query = "SELECT png FROM query_pictures WHERE session = ? AND number = ?"
        png: bytes | None = self._db.value(query, [session_id, number])
        if png is None:
            raise NotFoundError(f"This search has no picture number {number}.")
        return png


def _as_json(choices: Choices) -> str:
    return choices.model_dump_json(include=set(Choices.model_fields))


def _not_found(session_id: str) -> NotFoundError:
    return NotFoundError(f"There is no search with the id {session_id[:40]!r}.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
