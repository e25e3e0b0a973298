"""The vector files of a folder's collection, kept in step with each other."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Mask
from ..catalog.database import Database
from ..encoders import appearance
from ..encoders.extraction import Extract
from ..indexing.rereading import mended_rows
from ..similar.burst_candidates import SIGNATURE_SIZE, sketch_of
from .vector_file import VectorFile


class Stores:
    def __init__(self, database: Database) -> None:
        self._db = database
        size = sum(block.size for block in appearance.BLOCKS)
        self.appearance = VectorFile(database, f"appearance-{appearance.VERSION}", size, np.float16)
        self.signatures = VectorFile(database, "signatures", SIGNATURE_SIZE, np.uint8)

    def verify(self) -> None:
        self.appearance.verify()
        self.signatures.verify()

    def valid(self, count: int) -> Mask:
        return self.appearance.valid(count) & self.signatures.valid(count)

    def drop_outdated_features(self) -> None:
        for path in self._db.path.parent.glob("vectors/appearance-*.bin"):
            if path.stem != self.appearance.key:
                with self._db.transaction():
                    self._db.execute("DELETE FROM checksums WHERE store = ?", [path.stem])
                path.unlink()

    def describe(self, extracts: Sequence[tuple[int, Extract]]) -> list[int]:
        """Store what was read from images' main files, inside a transaction.

        Returns the rows that now look different, as after a rotation. Their model vectors, of
        every model, no longer count.
        """
        changed = [row for row, extract in extracts if self._looks_different(row, extract)]
        changed = sorted({*changed, *mended_rows(self._db, self.appearance, extracts)})
        stores = [path.stem for path in self._db.path.parent.glob("vectors/model-*.bin")]
        self._db.execute_many(
            "DELETE FROM checksums WHERE store = ? AND row = ?",
            [(store, row) for store in stores for row in changed],
        )
        rows = [row for row, _ in extracts]
        self.appearance.write(rows, [extract.appearance for _, extract in extracts])
        self.signatures.write(rows, [extract.signature for _, extract in extracts])
        self._db.execute_many(
            "UPDATE images SET width = ?, height = ?, taken_at = ?, described = ?, sketch = ?, "
            "stale = 0 WHERE row = ?",
            [
                (e.width, e.height, e.taken_at, e.content_hash, sketch_of(e.signature), row)
                for row, e in extracts
            ],
        )
        return changed

    def _looks_different(self, row: int, extract: Extract) -> bool:
        described = self._db.value("SELECT described FROM images WHERE row = ?", [row])
        if described in (None, extract.content_hash):
            return False
        return not (
            self.signatures.has(row)
            and np.array_equal(self.signatures.array()[row], extract.signature)
        )
