"""Copying what a data folder holds that cannot be made again."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from ..errors import ConflictError, StorageError
from .database import FILE_NAME, connect, stored_format


def back_up(directory: Path, target: Path) -> None:
    """Make `target` a data folder with the same labels and format, whole or not at all."""
    if os.path.lexists(target):
        raise ConflictError(f"{target} exists already. Name a new folder for the backup.")
    stored_format(directory)  # a newer one may hold things that this would leave out
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".morelike-", dir=target.parent) as scratch:
            (copy := Path(scratch) / "backup").mkdir(mode=0o700)
            _copy_database(directory, copy / FILE_NAME)
            # Imported vectors only grow, so a later copy holds all that the database lists.
            for vectors in directory.glob("imported*"):
                shutil.copyfile(vectors, copy / vectors.name)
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
        _copy_database(directory, partial)
        _flush(partial)
        partial.replace(target)
        _flush(target.parent)
    finally:
        _remove(leftovers)


def _copy_database(directory: Path, target: Path) -> None:
    """Write a consistent copy, even while another process is writing."""
    with closing(connect(directory / FILE_NAME)) as connection:
        connection.execute("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(target)])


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
