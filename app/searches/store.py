"""Searches and their settings, on disk."""

import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from pydantic import ValidationError

from ..catalog.database import Database, damaged
from ..errors import NotFoundError
from .classes import Classes
from .settings import Label, SearchSettings

_NAMED = 3  # classes, in a title


@dataclass(frozen=True)
class SearchRecord:
    id: str
    created_at: str
    updated_at: str
    revision: int
    round: int
    pictures: int
    settings: SearchSettings
    round_id: int | None = None  # what an undo would take back
    redo_id: int | None = None
    rewritten: int = 0  # the revision of the last undo, redo or change of settings
    classes: Classes | None = None  # None for a search that finds

    @property
    def title(self) -> str:
        """As the page shows it: a sorting without a name goes by its classes."""
        names = self.classes.names if self.classes else ()
        others = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        return self.settings.title or ", ".join(names[:_NAMED]) + others

    def only_adds_to(self, earlier: "SearchRecord") -> bool:
        """Whether all of that record's rounds still stand. A key can make a deleted id again."""
        is_same = self.created_at == earlier.created_at
        return is_same and self.rewritten <= earlier.revision <= self.revision


@dataclass(frozen=True)
class Summary:
    record: SearchRecord
    labels: Counter[Label]


class QueryPicture(NamedTuple):
    """An upload, or what a box holds. See the table `query_pictures`."""

    png: bytes
    box: str | None = None
    row: int | None = None
    version: int | None = None
    whole: bytes | None = None


_PICTURE_COLUMNS = ", ".join(QueryPicture._fields)


class SearchStore:
    def __init__(self, database: Database) -> None:
        self._db = database

    def create(
        self,
        settings: SearchSettings,
        pictures: Sequence[QueryPicture] = (),
        search_id: str | None = None,
    ) -> str:
        search_id, now = search_id or new_id(), _now()
        with self._db.transaction():
            self._db.execute(
                "INSERT INTO searches (id, created_at, updated_at, settings) VALUES (?, ?, ?, ?)",
                [search_id, now, now, _as_json(settings)],
            )
            self._db.execute("INSERT INTO rounds (search, round) VALUES (?, 0)", [search_id])
            self._db.execute_many(
                "INSERT INTO query_pictures VALUES (?, ?, ?, ?, ?, ?, ?)",
                [(search_id, number, *each) for number, each in enumerate(pictures)],
            )
        return search_id

    def get(self, search_id: str) -> SearchRecord:
        query = """
            SELECT id, created_at, updated_at, revision,
                (SELECT max(round) FROM rounds WHERE search = ?1),
                (SELECT count(*) FROM query_pictures WHERE search = ?1), settings,
                coalesce(empty_round, (SELECT max(id) FROM rounds WHERE search = ?1 AND round)),
                (SELECT min(id) FROM undone_rounds WHERE search = ?1), rewritten,
                (SELECT classes FROM class_lists WHERE search = ?1
                 AND round_id IN (SELECT id FROM rounds WHERE search = ?1) ORDER BY round_id DESC)
            FROM searches WHERE id = ?1
        """
        row = self._db.execute(query, [search_id]).fetchone()
        if row is None:
            raise _not_found(search_id)
        try:
            fields: list[Any] = [*row[:6], _from_json(row[6]), *row[7:-1]]
            fields.append(row[-1] and Classes.model_validate_json(row[-1]))
        except ValidationError as error:
            raise damaged(self._db.path.parent, "a search's settings make no sense") from error
        return SearchRecord(*fields)

    def add_classes(self, search_id: str, round_id: int, classes: Classes) -> None:
        """They are in force while that round stands. Round 0 makes a new search sort."""
        query = "INSERT INTO class_lists VALUES (?, ?, ?)"
        self._db.execute(query, [search_id, round_id, classes.model_dump_json()])

    def classes_of_round(self, search_id: str, round_id: int) -> Classes | None:
        query = "SELECT classes FROM class_lists WHERE search = ? AND round_id = ?"
        stored = self._db.value(query, [search_id, round_id])
        return Classes.model_validate_json(stored) if stored else None

    def past_classes(self, search_id: str) -> set[str]:
        """Every name that a search has had, in folded case."""
        query = (
            "SELECT DISTINCT value FROM class_lists, json_each(classes, '$.names') WHERE search = ?"
        )
        return {name.casefold() for (name,) in self._db.execute(query, [search_id])}

    def exists(self, search_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM searches WHERE id = ?", [search_id]))

    def find(self, which: str | None) -> str:
        """Return the id of the search with this id or name, or of the only one."""
        ids = self.page(-1, 0)[0]
        fitting = ids if which is None else [which] if which in ids else self.called(which)
        if len(fitting) == 1:
            return fitting[0]
        if not ids:
            raise NotFoundError("This folder has no search yet.")
        how_many = f"{len(fitting)} searches" if fitting else "no search"
        which_ones = f" called {which!r}" if which else ""
        raise NotFoundError(
            f"This folder has {how_many}{which_ones}. "
            "Name one by its id, as `morelike searches` lists them."
        )

    def called(self, name: str) -> list[str]:
        """Return the ids of the searches with this name, in any case."""
        ids = self.page(-1, 0)[0]
        return [each for each in ids if self.get(each).title.lower() == name.lower()]

    def has_audit(self, search_id: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM audits WHERE search = ?", [search_id]))

    def once(
        self, search_id: str, key: str | None, change: Callable[[], dict[str, Any]], kind: str = ""
    ) -> dict[str, Any]:
        """Make a change in one transaction, unless its key has had one. Returns its outcome."""
        with self._db.transaction():
            self.revision(search_id)  # raises if there is no such search
            if key is None:
                return change()
            outcome = self._outcome(search_id, key, kind)
            if outcome is None:
                outcome = json.dumps(change())
                place = [search_id, _of_kind(key, kind)]
                self._db.execute("INSERT INTO request_keys VALUES (?, ?, ?)", [*place, outcome])
            return dict(json.loads(outcome))

    def has_seen(self, search_id: str, key: str | None, kind: str) -> bool:
        return key is not None and self._outcome(search_id, key, kind) is not None

    def _outcome(self, search_id: str, key: str, kind: str) -> Any:
        query = "SELECT outcome FROM request_keys WHERE search = ? AND key = ?"
        return self._db.value(query, [search_id, _of_kind(key, kind)])

    def revision(self, search_id: str) -> int:
        revision = self._db.value("SELECT revision FROM searches WHERE id = ?", [search_id])
        if revision is None:
            raise _not_found(search_id)
        return int(revision)

    def page(self, limit: int, offset: int) -> tuple[list[str], int]:
        """Return ids, the most recently changed first, and the number of searches."""
        query = "SELECT id FROM searches ORDER BY updated_at DESC, rowid DESC LIMIT ? OFFSET ?"
        ids = [search_id for (search_id,) in self._db.execute(query, [limit, offset])]
        return ids, self._db.value("SELECT count(*) FROM searches")

    def summaries(self) -> list[Summary]:
        """Return every search, in the order of `page`."""
        query = "SELECT label, count(*) FROM latest_labels WHERE search = ? GROUP BY label"
        with self._db.reading():
            return [
                Summary(self.get(each), Counter(dict(self._db.execute(query, [each]))))
                for each in self.page(-1, 0)[0]
            ]

    def update(self, search_id: str, changes: dict[str, object]) -> int:
        """Returns the new revision."""
        with self._db.transaction():
            settings = SearchSettings.model_validate(
                self.get(search_id).settings.model_dump() | changes
            )
            query = "UPDATE searches SET settings = ? WHERE id = ?"
            self._db.execute(query, [_as_json(settings), search_id])
            return self.touch(search_id, rewrites=not changes.keys() <= {"cut", "prefer", "name"})

    def touch(self, search_id: str, rewrites: bool = False) -> int:
        """Note a change, inside the transaction that makes it. Returns the new revision."""
        query = "UPDATE searches SET revision = revision + 1, updated_at = ? WHERE id = ?"
        self._db.execute(query, [_now(), search_id])
        if rewrites:
            self._db.execute("UPDATE searches SET rewritten = revision WHERE id = ?", [search_id])
        return self.revision(search_id)

    def copy(self, search_id: str, copy_id: str) -> None:
        with self._db.transaction():
            record = self.get(search_id)
            name = f"{(record.title or 'Search')[:200]} (copy)"
            self.create(record.settings.model_copy(update={"name": name}), (), copy_id)
            query = "UPDATE searches SET revision = ? WHERE id = ?"
            self._db.execute(query, [record.revision, copy_id])
            for table, columns in (
                ("rounds", "round, top, id, source"),
                ("labels", "image, round, label, made_at, confirmed, boxes, boxed_at, class"),
                ("class_lists", "round_id, classes"),
                ("lines", "revision, images, sides"),
                ("audits", "number, strata, drawn, imagined"),
                ("reviews", "reviewed_at, rows, lacking"),
                ("splits", "recipe, splits"),
                ("query_pictures", f"number, {_PICTURE_COLUMNS}"),
                ("query_vectors", "features, part, vector, checksum"),
            ):
                self._db.execute(
                    f"INSERT OR IGNORE INTO {table} (search, {columns}) "
                    f"SELECT ?, {columns} FROM {table} WHERE search = ?",
                    [copy_id, search_id],
                )

    def delete(self, search_id: str) -> None:
        with self._db.transaction():
            if not self._db.execute("DELETE FROM searches WHERE id = ?", [search_id]).rowcount:
                raise _not_found(search_id)

    def picture(self, search_id: str, number: int) -> QueryPicture:
        query = f"SELECT {_PICTURE_COLUMNS} FROM query_pictures WHERE search = ? AND number = ?"
        found = self._db.execute(query, [search_id, number]).fetchone()
        if found is None:
            raise NotFoundError(f"This search has no picture number {number}.")
        return QueryPicture(*found)


def new_id(key: str | None = None) -> str:
    """A request that repeats a key names the same search, and so cannot make a second."""
    return secrets.token_hex(6) if key is None else hashlib.sha256(key.encode()).hexdigest()[:12]


def _of_kind(key: str, kind: str) -> str:
    return f"{kind}\n{key}" if kind else key


@lru_cache(maxsize=8)
def _from_json(settings: str) -> SearchSettings:
    """A round asks several times, and a scope may list 100,000 paths."""
    return SearchSettings.model_validate_json(settings)


def _as_json(settings: SearchSettings) -> str:
    return settings.model_dump_json(include=set(SearchSettings.model_fields))


def _not_found(search_id: str) -> NotFoundError:
    return NotFoundError(f"There is no search with the id {search_id[:40]!r}.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
