"""Which images each search's person has had the chance to see. All others are new to it."""

import zlib
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from ..arrays import Mask, Rows
from ..indexing.collection import Collection


@dataclass(frozen=True)
class Review:
    reviewed_at: str | None = None
    rows: int = 0  # it covers all before this one,
    lacking: bytes | None = None  # but for these

    def new(self, count: int) -> Mask:
        """Which of the first `count` rows it does not cover."""
        new = np.ones(max(count, self.rows), dtype=bool)
        bits = np.frombuffer(zlib.decompress(self.lacking) if self.lacking else b"\0", np.uint8)
        new[: self.rows] = np.unpackbits(bits, count=self.rows)
        return new[:count]


class Reviews:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._db = collection, collection.database

    def of(self, search_id: str) -> Review:
        query = "SELECT reviewed_at, rows, lacking FROM reviews WHERE search = ?"
        return Review(*self._db.execute(query, [search_id]).fetchone() or ())

    def begin(self, search_id: str) -> None:
        """What can be searched when a search starts is not new to it."""
        snapshot, catalog = self._collection.snapshots.latest, self._collection.catalog
        known = snapshot.usable if snapshot and snapshot.count else catalog.present()
        self.add(search_id, np.flatnonzero(known))

    def add(self, search_id: str, rows: Rows) -> None:
        with self._db.transaction():
            review = self.of(search_id)
            new = review.new(max(review.rows, int(rows.max(initial=-1)) + 1))
            new[rows] = False
            lacking = zlib.compress(np.packbits(new).tobytes(), 1) if new.any() else None
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            self._db.execute(
                "REPLACE INTO reviews SELECT id, ?, ?, ? FROM searches WHERE id = ?",
                [now, len(new), lacking, search_id],
            )
