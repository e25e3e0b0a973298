"""Copying what a data folder holds that cannot be made again."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from ..errors import ConflictError, StorageError
from .database import FILE_NAME, Database


def back_up(directory: Path, target: Path) -> None:
    """Make `target` a data folder with the same labels, whole or not at all."""
    if os.path.lexists(target):
        raise ConflictError(f"{target} exists already. Name a new folder for the backup.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".morelike-", dir=target.parent) as scratch:
            (copy := Path(scratch) / "backup").mkdir(mode=0o700)
            with closing(Database(directory)) as database:
                database.back_up(copy / FILE_NAME)
            # Imported vectors only grow, so a later copy holds all that the database lists.
            for vectors in directory.glob("imported*"):
                shutil.copyfile(vectors, copy / vectors.name)
            for path in copy.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            copy.rename(target)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(f"Cannot write the backup {target}: {error}.") from error
