"""A data folder's SQLite file: durable writes, one at a time, and readers that never wait."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Rows
from ..errors import ConflictError, StorageError

FILE_NAME = "morelike.db"
FORMAT_VERSION = 1

_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
}


class Database:
    def __init__(self, directory: Path) -> None:
        self.path = directory / FILE_NAME
        self._local = threading.local()
        self._write_lock = threading.RLock()
        try:
            self._check_format()
            # Held open, so that the write-ahead log is not torn down whenever a thread ends.
            self._first = self._connection()
            self._first.execute("PRAGMA journal_mode = WAL")
            if self._check_version(self._first) == 0:
                self._first.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            self.create_tables(Path(__file__).with_name("schema.sql").read_text())
        except sqlite3.DatabaseError as error:
            raise StorageError(
                f"Cannot open {self.path}: {error}. If it is damaged, restore it from a backup."
            ) from error

    def create_tables(self, script: str) -> None:
        with self._write_lock:
            self._connection().executescript(script)

    def execute(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        """Run a statement. One that writes belongs inside `transaction()`."""
        return self._connection().execute(sql, parameters)

    def execute_many(self, sql: str, rows: Any) -> None:
        self._connection().executemany(sql, rows)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """Return the first column of the first row, or None."""
        with closing(self.execute(sql, parameters)) as cursor:
            row = cursor.fetchone()
        return None if row is None else row[0]

    def integers(self, sql: str, parameters: Sequence[Any] = ()) -> Rows:
        """Return a query's first column as an array."""
        return np.fromiter((row[0] for row in self.execute(sql, parameters)), dtype=np.int64)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. An inner block joins the outer one."""
        connection = self._connection()
        if connection.in_transaction:
            yield
            return
        with self._write_lock:
            try:
                connection.execute("BEGIN IMMEDIATE")
                yield
                connection.commit()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF not in _STORAGE_FAULTS:
                    raise
                raise StorageError(
                    f"Nothing was saved, as the data folder cannot be written: {error}."
                ) from error
            finally:
                connection.rollback()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Let several queries see the same moment. Nothing may be written inside."""
        connection = self._connection()
        connection.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            connection.execute("RELEASE reading")

    def fact(self, name: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM facts WHERE name = ?", [name])
        return default if stored is None else json.loads(stored)

    def set_fact(self, name: str, value: Any) -> None:
        if self.fact(name) != value:
            with self.transaction():
                self.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def back_up(self, target: Path) -> None:
        """Write a consistent copy, even while another process is writing."""
        self.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(target)])

    def close(self) -> None:
        self._first.close()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = sqlite3.connect(
                self.path, timeout=30, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the cache
            connection.execute("PRAGMA foreign_keys = ON")
            self._local.connection = connection
        return connection

    def _check_format(self) -> None:
        """Look without touching: an ordinary connection would write beside a newer file."""
        # After a crash the file may make no sense without its log; the second check sees both.
        uri = f"{self.path.absolute().as_uri()}?immutable=1&mode=ro"
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as peek:
            self._check_version(peek)

    def _check_version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise ConflictError(
                f"{self.path.parent} was written by a newer morelike (format {version}; this one "
                f"reads {FORMAT_VERSION}). Upgrade morelike to open it."
            )
        return version
