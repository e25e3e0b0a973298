"""A data folder's SQLite file: durable writes, one at a time, and readers that never wait."""

import json
import shutil
import sqlite3
import tempfile
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from ..arrays import Rows
from ..data_files import COMMITS, DATABASE, IDENTITY, VECTORS, WRITING_LOCK
from ..errors import ConflictError, DamagedError, StorageError

FORMAT_VERSION = 4  # the last file in schema/

_COUNT_COMMIT = """
    INSERT INTO facts VALUES ('commits', 1) ON CONFLICT (name) DO UPDATE SET value = value + 1
"""
_COMMIT_COUNT = "SELECT coalesce(max(value + 0), 0) FROM facts WHERE name = 'commits'"
_MADE_WITH_A_DATABASE = (DATABASE, IDENTITY, f"{VECTORS}/appearance-*.bin")
_WAIT_SECONDS = 30
_STORAGE_FAULTS = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
}


def connect(place: Path | str) -> sqlite3.Connection:
    """Open a path, or a URI."""
    is_uri = isinstance(place, str)
    connection = sqlite3.connect(
        place, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=is_uri
    )
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the cache
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


@contextmanager
def read_only_uri(directory: Path) -> Iterator[str]:
    """Even a plain read-only connection would write beside the database."""
    path = directory.absolute() / DATABASE
    log, log_index = Path(f"{path}-wal"), Path(f"{path}-shm")
    with ExitStack() as stack:
        if not _holds_anything(log):
            manner = "immutable=1"
        elif log_index.exists():  # in use, or left by a crash: the latest is in the log
            manner = "readonly_shm=1"
        else:  # SQLite cannot read the log without making its index, so let it do so elsewhere
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            shutil.copy(log, scratch)
            path, manner = Path(shutil.copy(path, scratch)), ""
        yield f"{path.as_uri()}?mode=ro&{manner}"


@contextmanager
def peek(directory: Path) -> Iterator[sqlite3.Connection]:
    """Read a database of any format, and write nothing."""
    try:
        with (
            read_only_uri(directory) as uri,
            closing(sqlite3.connect(uri, _WAIT_SECONDS, uri=True)) as connection,
        ):
            yield connection
    except (OSError, sqlite3.DatabaseError) as error:
        raise _unreadable(directory, error) from error


def refuse_if_lost(directory: Path) -> None:
    """Refuse what would otherwise open without complaint, but with labels lacking."""
    if not stored_format(directory):
        if any(any(directory.glob(pattern)) for pattern in _MADE_WITH_A_DATABASE):
            raise damaged(directory, "it is empty or gone")
        return
    # Without a log there was a clean stop, or an earlier database was put back on purpose.
    with suppress(OSError, ValueError):
        if (directory / f"{DATABASE}-wal").exists():
            made = int((directory / COMMITS).read_text())
            with peek(directory) as connection:
                kept = connection.execute(_COMMIT_COUNT).fetchone()[0]
            if kept < made:
                raise DamagedError(
                    f"The log {directory / DATABASE}-wal is damaged, and the latest changes are "
                    f"lost. Restore a backup, or delete {COMMITS} there to go on without them."
                )


def damaged(directory: Path, cause: object) -> DamagedError:
    return DamagedError(
        f"{directory / DATABASE} is damaged: {cause}. Move the folder {directory} away, and put "
        "a copy of a backup in its place; without one, morelike starts afresh."
    )


def is_damage(error: Exception) -> bool:
    if isinstance(error, json.JSONDecodeError):
        return "\0" in error.doc
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, zlib.error) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def naming_damage(directory: Path) -> Iterator[None]:
    """Any query may be the first to meet a damaged page."""
    try:
        yield
    except Exception as error:
        if is_damage(error):
            raise damaged(directory, error) from error
        raise


def stored_format(directory: Path) -> int:
    """Return a data folder's format, or 0 if it is new. Refuses a newer one. Writes nothing."""
    if not _holds_anything(directory / DATABASE):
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
    if is_damage(error):
        return damaged(directory, error)
    return StorageError(
        f"Cannot open {directory / DATABASE}: {error}. Check that its disk has room, and that "
        "you may write there."
    )


def unsaved(cause: object) -> StorageError:
    return StorageError(f"Nothing was saved, as the data folder cannot be written: {cause}.")


class Database:
    """A database that is already in this version's format: `migration.migrate` sees to that."""

    def __init__(self, directory: Path, read_only_uri: str | None = None) -> None:
        self.path = directory / DATABASE
        self._uri, self.is_read_only = read_only_uri, read_only_uri is not None
        self._local = threading.local()
        self._write_lock = threading.RLock()
        # Before 3.51.3, SQLite can lose a commit that meets another process's checkpoint.
        self._writers = FileLock(directory / WRITING_LOCK, thread_local=False)
        if not (read_only_uri or Path(f"{self.path}-wal").exists()):
            with suppress(OSError):
                (directory / COMMITS).unlink()
        try:
            # Held open, so that the write-ahead log is not torn down whenever a thread ends.
            self._first = self._connection()
            if not read_only_uri:
                self._first.execute("PRAGMA journal_mode = WAL")  # a backup comes without one
            self.value(_COMMIT_COUNT)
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
        with self._write_lock, self._only_writer():
            try:
                connection.execute("BEGIN IMMEDIATE")
                before = connection.total_changes
                yield
                self._commit(connection, connection.total_changes > before)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF not in _STORAGE_FAULTS:
                    raise
                raise unsaved(error) from error
            finally:
                connection.rollback()

    @contextmanager
    def _only_writer(self) -> Iterator[None]:
        try:
            self._writers.acquire(_WAIT_SECONDS, poll_interval=0.002)
        except (Timeout, OSError) as error:
            raise unsaved(error) from error
        try:
            yield
        finally:
            self._writers.release()

    def _commit(self, connection: sqlite3.Connection, changed: bool) -> None:
        if changed:
            connection.execute(_COUNT_COMMIT)
        connection.commit()
        if changed:
            with suppress(OSError):
                self.path.with_name(COMMITS).write_text(str(self.value(_COMMIT_COUNT)))

    def check(self) -> None:
        """Read every page, and raise DamagedError if one makes no sense."""
        if (verdict := self.value("PRAGMA quick_check(1)")) != "ok":
            raise damaged(self.path.parent, verdict.splitlines()[-1])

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

    def empty_log(self) -> None:
        """Move the log into the file, as SQLite does only once every thread has closed it.

        On a full disk, or beside a long read, the log stays and nothing is lost.
        """
        with suppress(StorageError, sqlite3.Error, OSError), self._write_lock, self._only_writer():
            self.value("PRAGMA busy_timeout = 1000")
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)") == 0:
                self.path.with_name(COMMITS).unlink()

    def close(self) -> None:
        self._first.close()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = connect(self._uri or self.path)
        return connection
