"""Lines that a person drew through the results. One keeps its images until more is taught."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows
from ..catalog.database import Database
from ..learning.cut import Side

_KEPT = 50  # a page may still show the ranking as it was under an earlier one


@dataclass(frozen=True, eq=False)
class Line:
    held: bool  # false once a batch or an import has taught the search more
    images: int
    _sides: bytes

    def sides(self, count: int, later: Side = Side.BELOW) -> NDArray[np.uint8]:
        """Images that came after it was drawn are below it."""
        stored = np.frombuffer(zlib.decompress(self._sides), np.uint8)[:count]
        return np.pad(stored, (0, count - len(stored)), constant_values=later)


class Lines:
    def __init__(self, database: Database) -> None:
        self._db = database

    def at(self, search_id: str, revision: int) -> Line | None:
        query = """
            SELECT NOT EXISTS (
                SELECT 1 FROM rounds WHERE search = ?1 AND source IN ('batch', 'import')
                AND id > lines.revision AND id <= ?2
            ), images, sides FROM lines
            WHERE search = ?1 AND revision <= ?2 ORDER BY revision DESC LIMIT 1
        """
        row = self._db.execute(query, [search_id, revision]).fetchone()
        return None if row is None else Line(bool(row[0]), row[1], row[2])

    def add(self, search_id: str, revision: int, above: Rows, ranked: Mask, images: int) -> None:
        """Call inside a transaction. Images that were not `ranked` will go by their score."""
        sides = np.where(ranked, Side.BELOW, Side.BY_SCORE).astype(np.uint8)
        sides[above] = Side.ABOVE
        self._db.execute(
            "INSERT INTO lines VALUES (?, ?, ?, ?)",
            [search_id, revision, images, zlib.compress(sides.tobytes(), 1)],
        )
        self._db.execute(
            "DELETE FROM lines WHERE search = ?1 AND revision NOT IN "
            "(SELECT revision FROM lines WHERE search = ?1 ORDER BY revision DESC LIMIT ?2)",
            [search_id, _KEPT],
        )

    def erase(self, search_id: str) -> None:
        self._db.execute("DELETE FROM lines WHERE search = ?", [search_id])
