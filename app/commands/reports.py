"""Printing and writing what an evaluation found."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from ..errors import StorageError
from .terminal import say


def table_printer() -> Console:
    """A pipe has no width to fold a table to."""
    return Console(highlight=False, width=None if sys.stdout.isatty() else 200)


def make_folder(folder: Path) -> None:
    """Call before the work, so that none is done in vain."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    if not os.access(folder, os.W_OK):
        raise StorageError(f"Cannot write in {folder}. Name another folder with --output.")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        for name, contents in files.items():
            (folder / name).write_bytes(contents)
    except OSError as error:
        raise StorageError(f"Cannot write in {folder}: {error.strerror}.") from None
    say(f"Wrote {' and '.join(str(folder / name) for name in files)}.")
