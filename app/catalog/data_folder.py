"""Opening a data folder: as its one owner, or as a visitor beside it."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..data_files import DATABASE, OPENING_LOCK, OWNERS_LOCK
from ..errors import ConflictError, DamagedError, StorageError
from ..scanning.packages import refuse_inside_package
from ..settings import Settings
from .backup import copy_database
from .database import (
    FORMAT_VERSION,
    Database,
    naming_damage,
    read_only_uri,
    refuse_if_lost,
    stored_format,
)
from .identity import is_other_disk, other_disk_message, read_identity, record_identity
from .migration import migrate
from .privacy import keep_private

_PLACES_REMEMBERED = 20
_JOURNAL_MODE_AT = 18  # in SQLite's file header


class InUseError(ConflictError):
    """Another process is serving or indexing this data folder."""


@contextmanager
def own_data_folder(
    root: Path, directory: Path, settings: Settings, ownership: ExitStack | None = None
) -> Iterator[Database]:
    """Open a data folder as the one process that indexes it, and note where its pictures are.

    Closing `ownership` lets another process take over, and leaves this one a visitor.
    """
    with naming_damage(directory), ExitStack() as stack:
        with _opening(directory):
            stack.enter_context(ownership or ExitStack()).enter_context(_owners_lock(directory))
            migrate(directory)
        database = stack.enter_context(closing(Database(directory)))
        stack.callback(database.empty_log)
        keep_private(directory)
        stack.callback(keep_private, directory)  # for what has been made meanwhile
        _refuse_other_disk(database, root, settings)
        others = [place for place in database.fact("places", []) if place != str(root)]
        database.set_fact("places", [str(root), *others][:_PLACES_REMEMBERED])
        record_identity(database, root, settings)
        yield database


@contextmanager
def visit_data_folder(
    root: Path, directory: Path, settings: Settings, only_reads: bool = False
) -> Iterator[Database]:
    """Works beside the owner, and for reading also on a disk that is full or read-only."""
    refuse_if_lost(directory)
    with naming_damage(directory), ExitStack() as stack:
        database = None
        try:
            if not (only_reads and _is_backup(directory)):
                _migrate_for_visit(directory)
                database = Database(directory)
        except DamagedError:
            raise
        except StorageError:
            pass  # the disk is full or read-only, and can still be read
        if database is None:
            source = directory
            if stored_format(directory) != FORMAT_VERSION:
                source = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                copy_database(directory, source / DATABASE)
                migrate(source)
            database = Database(directory, stack.enter_context(read_only_uri(source)))
        stack.callback(database.close)
        _refuse_other_disk(database, root, settings)
        yield database


def _is_backup(directory: Path) -> bool:
    """A database keeps a write-ahead log once it has been in use, and a backup's never was."""
    if (directory / f"{DATABASE}-wal").exists():  # and closing the file would drop SQLite's locks
        return False
    with (directory / DATABASE).open("rb") as file:
        return file.read(_JOURNAL_MODE_AT + 1)[_JOURNAL_MODE_AT:] == b"\x01"


def _refuse_other_disk(database: Database, root: Path, settings: Settings) -> None:
    """At a new place, the data folder was recognised or named, which settles it."""
    identity = read_identity(database)
    is_old_place = identity.places[:1] == [str(root)]
    if is_old_place and is_other_disk(identity, database.path.parent, root, settings):
        raise ConflictError(other_disk_message(root))


def _migrate_for_visit(directory: Path) -> None:
    if stored_format(directory) == FORMAT_VERSION:
        return
    with _opening(directory):
        if (found := stored_format(directory)) == FORMAT_VERSION:
            return
        try:
            with _owners_lock(directory):
                migrate(directory)
        except InUseError:
            raise ConflictError(
                f"An older morelike is using the data folder {directory} (format {found}; this "
                f"one reads {FORMAT_VERSION}). Stop it, and try again."
            ) from None


@contextmanager
def _opening(directory: Path) -> Iterator[None]:
    """Take turns, so that a command waits for another's migration instead of being refused."""
    try:
        refuse_if_lost(directory)  # as is a newer folder, before anything is put into it
        if not (directory / DATABASE).exists():
            refuse_inside_package(directory / DATABASE)
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(directory / OPENING_LOCK):
            yield
    except OSError as error:
        raise StorageError(f"Cannot use {directory} as the data folder: {error}.") from error


@contextmanager
def _owners_lock(directory: Path) -> Iterator[None]:
    lock = FileLock(directory / OWNERS_LOCK, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InUseError(
            f"Another morelike is using the data folder {directory}. Stop it first."
        ) from None
    try:
        yield
    finally:
        lock.release()
