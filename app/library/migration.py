"""Bringing a data folder's database to this version's format."""

import sqlite3
from contextlib import closing
from pathlib import Path

from ..errors import StorageError
from .backup import keep_database
from .database import FILE_NAME, FORMAT_VERSION, connect, stored_format

_SCRIPTS = Path(__file__).with_name("schema")


def migrate(directory: Path) -> None:
    """Make the tables, or change older ones: all or nothing. The caller holds the owner's lock."""
    found = stored_format(directory)
    if found == FORMAT_VERSION:
        return
    first = 1 if found <= 1 else found + 1  # format 1 may lack some of its tables
    scripts = [(_SCRIPTS / f"{n}.sql").read_text("utf-8") for n in range(first, FORMAT_VERSION + 1)]
    try:
        if found:
            keep_database(directory, directory / f"morelike.format-{found}.db")
        with closing(connect(directory / FILE_NAME)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # Otherwise dropping a table to rebuild it would delete every row that refers to it.
            connection.execute("PRAGMA foreign_keys = OFF")
            finish = f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            connection.executescript("\n".join(["BEGIN IMMEDIATE;", *scripts, finish]))
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"Cannot bring the data folder {directory} to format {FORMAT_VERSION}: {error}. "
            "What it holds is unchanged."
        ) from error
