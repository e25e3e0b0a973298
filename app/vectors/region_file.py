"""The regions of a model's images, in a file beside its vectors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..catalog.database import Database
from . import region_codes
from .region_codes import Codes
from .vector_file import VectorFile, checksum

_VERSION = 1  # change it whenever the regions or their records change


@dataclass(frozen=True)
class StoredRegions:
    found: Mask  # (n,). The others' vectors and boxes are zeros
    vectors: Floats  # (n, count, size)
    boxes: Floats  # (n, count, 4): x, y, width and height, in fractions of the upright image


class RegionFile:
    """An image that was embedded by an earlier release has a vector, but no regions.

    The file is ten times the size of the vectors', so it is never mapped or read whole:
    a record is checked against its checksum each time that it is read.
    """

    def __init__(self, database: Database, vectors_key: str, count: int, size: int) -> None:
        self.count = count
        self._db, self._record = database, region_codes.record_type(count, size)
        key = f"regions-{_VERSION}-{count}-{vectors_key}"
        self._file = VectorFile(database, key, self._record.itemsize, np.uint8)

    def written(self, images: int) -> Mask:
        """Which of the first rows were given regions, and have not changed since."""
        query = "SELECT row FROM checksums WHERE store = ? AND row < ?"
        mask = np.zeros(images, bool)
        mask[[row for (row,) in self._db.execute(query, [self._file.key, images])]] = True
        return mask

    def write(self, rows: Sequence[int], codes: Sequence[Codes] | Codes) -> None:
        """Store what `region_codes.encode` gave, inside a transaction."""
        self._file.write(rows, codes)

    def read(self, rows: Rows) -> StoredRegions:
        codes = np.zeros((len(rows), self._record.itemsize), np.uint8)
        found = np.zeros(len(rows), bool)
        query = "SELECT checksum FROM checksums WHERE store = ? AND row = ?"
        with suppress(FileNotFoundError), self._file.path.open("rb", buffering=0) as file:
            for at, row in enumerate(rows.tolist()):
                file.seek(row * self._record.itemsize)
                file.readinto(codes[at].data)
                found[at] = checksum(codes[at]) == self._db.value(query, [self._file.key, row])
        codes[~found] = 0
        records = codes.view(self._record).ravel()
        return StoredRegions(
            found, region_codes.vectors_of(records), region_codes.boxes_of(records)
        )
