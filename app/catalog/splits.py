"""The splits that images were given, and what ties images together so that they share one."""

import zlib
from collections.abc import Iterator
from typing import Literal

import numpy as np

from ..arrays import Rows
from ..similar.duplicate_verdicts import Likeness
from .database import Database
from .triggers import trigger_leaders

Together = Literal["folder", "top_folder", "camera"]

_PATHS = "SELECT row, path FROM images UNION ALL SELECT image, path FROM files WHERE secondary"
_KEYS: dict[Together, str] = {
    "folder": f"SELECT row, rtrim(path, replace(path, '/', '')) FROM ({_PATHS})",
    "top_folder": f"SELECT row, substr(path, 1, instr(path, '/')) FROM ({_PATHS})",
    "camera": """
        SELECT row, camera || char(10) || coalesce(camera_serial, '') FROM images
        WHERE camera IS NOT NULL
    """,
}
# A burst holds only a few shots, so the verdicts that lead from one to the next count too.
_ALIKE = f"""
    SELECT first, second FROM duplicate_verdicts WHERE likeness >= {Likeness.DOUBTFUL:d}
    UNION ALL SELECT row, burst FROM images WHERE burst IS NOT NULL
    UNION ALL SELECT a.image, b.image FROM verdicts
    JOIN contents AS a ON a.hash = first JOIN contents AS b ON b.hash = second WHERE same
"""


def ties(database: Database) -> Rows:
    """Return (n, 2) rows that are duplicates, or in one burst or trigger."""
    alike = np.array(database.execute(_ALIKE).fetchall(), np.int64).reshape(-1, 2)
    return np.vstack([alike, np.column_stack(trigger_leaders(database))])


def ties_by(database: Database, together: Together) -> Rows:
    """An image is in the folder of each of its copies."""
    firsts: dict[str, int] = {}
    pairs = [(row, firsts.setdefault(key, row)) for row, key in database.execute(_KEYS[together])]
    return np.array(pairs, np.int64).reshape(-1, 2)


def paths_by_row(database: Database) -> Iterator[str]:
    return (path for (path,) in database.execute("SELECT path FROM images ORDER BY row"))


def stored_splits(database: Database, search_id: str, recipe: str, count: int) -> Rows:
    """Return the split of each of the first `count` rows, or -1."""
    query = "SELECT splits FROM splits WHERE search = ? AND recipe = ?"
    stored = database.value(query, [search_id, recipe])
    known = np.frombuffer(zlib.decompress(stored) if stored else b"", np.int8)[:count]
    return np.pad(known.astype(np.int64), (0, count - len(known)), constant_values=-1)


def store_splits(database: Database, search_id: str, recipe: str, splits: Rows) -> None:
    with database.transaction():
        packed = zlib.compress(splits.astype(np.int8).tobytes())
        query = "REPLACE INTO splits SELECT id, ?, ? FROM searches WHERE id = ?"
        database.execute(query, [recipe, packed, search_id])
