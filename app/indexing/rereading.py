"""Reading again the images that an earlier version's decoders may have shown wrongly.

A migration marks them `outdated`. Only those that then look different go to the model again.
"""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..arrays import Rows
from ..catalog.database import Database
from ..decoding.files import open_file
from ..decoding.kinds import HEAD_SIZE, format_of, kind_of
from ..decoding.resolution import jfif_resolution
from ..encoders.extraction import Extract
from ..errors import UnreadableError
from ..paths import on_disk, thumbnail_file
from ..vectors.vector_file import VectorFile

_SORTED_AT_ONCE = 1000
_ROUNDING = 2e-3  # of float16, and of another processor's arithmetic


def outdated_rows(database: Database, root: Path, stop: threading.Event) -> Rows:
    """The images to read again. A missing one keeps its mark until it is back."""
    query = "SELECT row, path FROM images INDEXED BY images_outdated WHERE outdated AND present"
    marked, due = database.execute(query).fetchall(), list[int]()
    for start in range(0, len(marked), _SORTED_AT_ONCE):
        spared: list[int] = []
        for row, path in marked[start : start + _SORTED_AT_ONCE]:
            if stop.is_set():
                raise InterruptedError
            with suppress(UnreadableError):  # left for a later scan
                (spared if _was_always_right(on_disk(root, path)) else due).append(row)
        with database.transaction():
            _unmark(database, spared)
    return np.array(due, dtype=np.int64)


def mended_rows(
    database: Database, appearance: VectorFile, extracts: Sequence[tuple[int, Extract]]
) -> list[int]:
    """Return the outdated images that now look different. Call just before storing these."""
    query = "SELECT described, width, height FROM images WHERE row = ? AND outdated"
    mended = []
    for row, extract in extracts:
        for described, *size in database.execute(query, [row]).fetchall():
            if not (
                size == [extract.width, extract.height]
                and appearance.has(row)
                and np.allclose(appearance.array()[row], extract.appearance, _ROUNDING, _ROUNDING)
            ):
                mended.append(row)
                with suppress(OSError):
                    thumbnail_file(database.path.parent, described.hex()).unlink()
            _unmark(database, [row])
    return mended


def _was_always_right(path: Path) -> bool:
    """Most of any collection is cameras' files, and their first bytes save decoding them."""
    if kind_of(path.name) == "raw":
        return True
    with open_file(path) as file:
        head = file.read(HEAD_SIZE)
    found, (across, down) = format_of(head), jfif_resolution(head) or (0, 0)
    return found is not None and found.name == "JPEG" and across == down


def _unmark(database: Database, rows: list[int]) -> None:
    database.execute_many("UPDATE images SET outdated = 0 WHERE row = ?", zip(rows))
