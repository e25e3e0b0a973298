"""A data folder's SQLite file: durable writes, one at a time, and readers that never wait."""

import json
import shutil
import sqlite3
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Rows
from ..errors import ConflictError, StorageError

FILE_NAME = "morelike.db"
FORMAT_VERSION = 2  # the last file in schema/

_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
}


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the cache
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


@contextmanager
def peek(directory: Path) -> Iterator[sqlite3.Connection]:
    """Read a database of any format. Even a plain read-only connection would write beside it."""
    path = directory.absolute() / FILE_NAME
    log, log_index = Path(f"{path}-wal"), Path(f"{path}-shm")
    try:
        with ExitStack() as stack:
            if not _holds_anything(log):
                manner = "immutable=1"
            elif log_index.exists():  # in use, or left by a crash: the latest is in the log
                manner = "readonly_shm=1"
            else:  # SQLite cannot read the log without making its index, so let it do so elsewhere
                scratch = stack.enter_context(tempfile.TemporaryDirectory())
                shutil.copy(log, scratch)
                path, manner = Path(shutil.copy(path, scratch)), ""
            uri = f"{path.as_uri()}?mode=ro&{manner}"
            yield stack.enter_context(closing(sqlite3.connect(uri, timeout=30, uri=True)))
    except (OSError, sqlite3.DatabaseError) as error:
        raise _unreadable(directory, error) from error


def stored_format(directory: Path) -> int:
    """Return a data folder's format, or 0 if it is new. Refuses a newer one. Writes nothing."""
    if not _holds_anything(directory / FILE_NAME):
        return 0
    with peek(directory) as connection:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise ConflictError(
            f"{directory} was written by a newer morelike (format {version}; this one "
            f"reads {FORMAT_VERSION}). Upgrade morelike to open it."
        )
    return version


def _holds_anything(path: Path) -> bool:
    try:
        return path.stat().st_size > 0
    except (FileNotFoundError, NotADirectoryError):
        return False


def _unreadable(directory: Path, error: Exception) -> StorageError:
    return StorageError(
        f"Cannot open {directory / FILE_NAME}: {error}. If it is damaged, restore it from a backup."
    )


class Database:
    """A database that is already in this version's format: `migration.migrate` sees to that."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / FILE_NAME
        self._local = threading.local()
        self._write_lock = threading.RLock()
        try:
            # Held open, so that the write-ahead log is not torn down whenever a thread ends.
            self._first = self._connection()
            self._first.execute("PRAGMA journal_mode = WAL")  # a backup comes without one
        except sqlite3.DatabaseError as error:
            raise _unreadable(directory, error) from error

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

    def close(self) -> None:
        self._first.close()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = connect(self.path)
        return connection
