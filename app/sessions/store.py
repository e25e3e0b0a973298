"""Sessions and their settings, on disk."""

import hashlib
import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from ..errors import NotFoundError
from ..library.database import Database, damaged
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
    round_id: int | None = None  # what an undo would take back
    redo_id: int | None = None
    rewritten: int = 0  # the revision of the last undo, redo or change of settings


class SessionStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def create(
        self, choices: Choices, pictures: Sequence[bytes] = (), session_id: str | None = None
    ) -> str:
        session_id, now = session_id or new_id(), _now()
        with self._db.transaction():
            self._db.execute(
                "INSERT INTO sessions (id, created_at, updated_at, settings) VALUES (?, ?, ?, ?)",
                [session_id, now, now, _as_json(choices)],
            )
            self._db.execute("INSERT INTO rounds (session, round) VALUES (?, 0)", [session_id])
            self._db.execute_many(
                "INSERT INTO query_pictures VALUES (?, ?, ?)",
                [(session_id, number, png) for number, png in enumerate(pictures)],
            )
        return session_id

    def get(self, session_id: str) -> Session:
        query = """
            SELECT id, created_at, updated_at, revision,
                (SELECT max(round) FROM rounds WHERE session = ?1),
                (SELECT count(*) FROM query_pictures WHERE session = ?1), settings,
                coalesce(empty_round, (SELECT max(id) FROM rounds WHERE session = ?1 AND round)),
                (SELECT min(id) FROM undone_rounds WHERE session = ?1), rewritten
            FROM sessions WHERE id = ?1
        """
        row = self._db.execute(query, [session_id]).fetchone()
        if row is None:
            raise _not_found(session_id)
        try:
            fields: list[Any] = [*row[:6], Choices.model_validate_json(row[6]), *row[7:]]
        except ValidationError as error:
            raise damaged(self._db.path.parent, "a search's settings make no sense") from error
        return Session(*fields)

    def exists(self, session_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM sessions WHERE id = ?", [session_id]))

    def once(
        self, session_id: str, key: str | None, change: Callable[[], dict[str, Any]], kind: str = ""
    ) -> dict[str, Any]:
        """Make a change in one transaction, unless its key has had one. Returns its outcome."""
        with self._db.transaction():
            self.revision(session_id)  # raises if there is no such search
            if key is None:
                return change()
            outcome = self._outcome(session_id, key, kind)
            if outcome is None:
                outcome = json.dumps(change())
                place = [session_id, _of_kind(key, kind)]
                self._db.execute("INSERT INTO request_keys VALUES (?, ?, ?)", [*place, outcome])
            return dict(json.loads(outcome))

    def has_seen(self, session_id: str, key: str | None, kind: str) -> bool:
        return key is not None and self._outcome(session_id, key, kind) is not None

    def _outcome(self, session_id: str, key: str, kind: str) -> Any:
        query = "SELECT outcome FROM request_keys WHERE session = ? AND key = ?"
        return self._db.value(query, [session_id, _of_kind(key, kind)])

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

    def update(self, session_id: str, changes: dict[str, object]) -> int:
        """Returns the new revision."""
        with self._db.transaction():
            choices = Choices.model_validate(self.get(session_id).choices.model_dump() | changes)
            query = "UPDATE sessions SET settings = ? WHERE id = ?"
            self._db.execute(query, [_as_json(choices), session_id])
            return self.touch(session_id, rewrites=not changes.keys() <= {"cut", "name"})

    def touch(self, session_id: str, rewrites: bool = False) -> int:
        """Note a change, inside the transaction that makes it. Returns the new revision."""
        query = "UPDATE sessions SET revision = revision + 1, updated_at = ? WHERE id = ?"
        self._db.execute(query, [_now(), session_id])
        if rewrites:
            self._db.execute("UPDATE sessions SET rewritten = revision WHERE id = ?", [session_id])
        return self.revision(session_id)

    def copy(self, session_id: str, copy_id: str) -> None:
        with self._db.transaction():
            session = self.get(session_id)
            name = f"{(session.choices.name or session.choices.text or 'Search')[:200]} (copy)"
            self.create(session.choices.model_copy(update={"name": name}), (), copy_id)
            query = "UPDATE sessions SET revision = ? WHERE id = ?"
            self._db.execute(query, [session.revision, copy_id])
            for table, columns in (
                ("rounds", "round, top, id, source"),
                ("marks", "image, round, label, made_at, confirmed"),
                ("lines", "revision, images, sides"),
                ("audits", "number, strata, drawn"),
                ("query_pictures", "number, png"),
                ("query_vectors", "features, part, vector, checksum"),
            ):
                self._db.execute(
                    f"INSERT OR IGNORE INTO {table} (session, {columns}) "
                    f"SELECT ?, {columns} FROM {table} WHERE session = ?",
                    [copy_id, session_id],
                )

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


def new_id(key: str | None = None) -> str:
    """A request that repeats a key names the same search, and so cannot make a second."""
    return secrets.token_hex(6) if key is None else hashlib.sha256(key.encode()).hexdigest()[:12]


def _of_kind(key: str, kind: str) -> str:
    return f"{kind}\n{key}" if kind else key


def _as_json(choices: Choices) -> str:
    return choices.model_dump_json(include=set(Choices.model_fields))


def _not_found(session_id: str) -> NotFoundError:
    return NotFoundError(f"There is no search with the id {session_id[:40]!r}.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
