"""Bringing a data folder's database to this version's format."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..data_files import BEFORE_MIGRATION, DATABASE
from ..errors import StorageError
from .backup import keep_database
from .database import FORMAT_VERSION, connect, is_damage, stored_format

_SCRIPTS = Path(__file__).with_name("schema")


def migrate(directory: Path) -> None:
    """Make the tables, or change older ones: all or nothing. The caller holds the owner's lock."""
    found = stored_format(directory)
    if found == FORMAT_VERSION:
        return
    first = 1 if found <= 1 else found + 1  # format 1 may lack some of its tables
    scripts = [(_SCRIPTS / f"{n}.sql").read_text("utf-8") for n in range(first, FORMAT_VERSION + 1)]
    # A new one gets its name when it is whole, so that an empty one always means damage.
    path = directory / (DATABASE if found else f"{DATABASE}.new")
    try:
        for leftover in () if found else directory.glob(f"{path.name}*"):
            leftover.unlink()
        if found:
            keep_database(directory, directory / BEFORE_MIGRATION.format(found))
        with closing(connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # Otherwise dropping a table to rebuild it would delete every row that refers to it.
            connection.execute("PRAGMA foreign_keys = OFF")
            finish = f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            connection.executescript("\n".join(["BEGIN IMMEDIATE;", *scripts, finish]))
        if not found:
            path.rename(directory / DATABASE)
    except (OSError, sqlite3.Error) as error:
        if is_damage(error):
            raise
        raise StorageError(
            f"Cannot bring the data folder {directory} to format {FORMAT_VERSION}: {error}. "
            "What it holds is unchanged."
        ) from error
