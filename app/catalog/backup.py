"""Copying what a data folder holds that cannot be made again."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from ..data_files import DATABASE, IMPORTED
from ..errors import ConflictError, StorageError
from ..scanning.packages import refuse_inside_package
from .database import Database, connect, naming_damage, read_only_uri, refuse_if_lost
from .imported import check_vectors


def back_up(directory: Path, target: Path) -> None:
    """Make `target` a data folder with the same labels and format, whole or not at all."""
    if os.path.lexists(target):
        raise ConflictError(f"{target} exists already. Name a new folder for the backup.")
    refuse_inside_package(target)
    refuse_if_lost(directory)  # and a newer one, which may hold things that this would leave out
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with (
            naming_damage(directory),
            tempfile.TemporaryDirectory(prefix=".morelike-", dir=target.parent) as scratch,
        ):
            (copy := Path(scratch) / "backup").mkdir(mode=0o700)
            copy_database(directory, copy / DATABASE)
            # Imported vectors only grow, so a later copy holds all that the database lists.
            with read_only_uri(copy) as uri, closing(Database(directory, uri)) as copied:
                if check_vectors(copied):
                    shutil.copyfile(directory / IMPORTED, copy / IMPORTED)
            for path in [*copy.iterdir(), copy]:
                _flush(path)
            copy.rename(target)
        _flush(target.parent)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"Cannot write the backup {target}: {error}.") from error


def keep_database(directory: Path, target: Path) -> None:
    """Copy the database alone, whole or not at all. The caller holds the owner's lock."""
    partial = target.with_suffix(".partial")
    leftovers = [partial, Path(f"{partial}-journal")]
    try:
        _remove(leftovers)  # of a copy that was killed
        copy_database(directory, partial)
        _flush(partial)
        partial.replace(target)
        _flush(target.parent)
    finally:
        _remove(leftovers)


def copy_database(directory: Path, target: Path) -> None:
    """Write a consistent copy, even while another process is writing."""

    def copy(place: Path | str) -> None:
        with closing(connect(place)) as connection:
            connection.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(target)])

    try:
        copy(directory / DATABASE)
    except sqlite3.OperationalError:  # its disk may be full or read-only
        _remove([target])
        with read_only_uri(directory) as uri:
            copy(uri)


def _remove(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    """Put a file, or a folder's list of names, on the disk."""
    if not path.is_dir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        return
    with suppress(OSError):  # Windows and some network drives cannot
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
