"""The regions of a model's images, in a file beside its vectors."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows
from ..catalog.database import Database
from . import region_codes
from .region_codes import Codes
from .vector_file import VectorFile, checksum

_VERSION = 1  # change it whenever stored regions can no longer be used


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
        self._damaged: set[int] = set()  # the rows that failed a read

    def checksums(self, images: int) -> Rows:
        """Those of the first rows: -1 where it was given no regions, or has changed since."""
        query = """
            SELECT group_concat(row), group_concat(checksum) FROM checksums
            WHERE store = ? AND row < ? AND typeof(checksum) = 'integer'
        """
        texts = self._db.execute(query, [self._file.key, images]).fetchone()
        rows, stored = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
        checksums = np.full(images, -1)
        checksums[rows] = stored
        return checksums

    def written(self, images: int) -> Mask:
        """Which of the first rows have regions, as far as is known without reading them."""
        length = self._file.path.stat().st_size if self._file.path.exists() else 0
        mask = self.checksums(images) >= 0
        mask[length // self._record.itemsize :] = False
        mask[[row for row in list(self._damaged) if row < images]] = False
        return mask

    def write(self, rows: Sequence[int], codes: Sequence[Codes] | Codes) -> None:
        """Store what `region_codes.encode` gave, inside a transaction."""
        self._file.write(rows, codes)
        self._damaged.difference_update(rows)

    def records(self, rows: Rows, checksums: Sequence[int | None]) -> tuple[Mask, NDArray[Any]]:
        """Return which rows' records have these checksums, and those. It asks no database."""
        codes = np.empty((len(rows), self._record.itemsize), np.uint8)
        found, count = np.zeros(len(rows), bool), 0
        with suppress(FileNotFoundError), self._file.path.open("rb", buffering=0) as file:
            for at, (row, expected) in enumerate(zip(rows.tolist(), checksums, strict=True)):
                file.seek(row * self._record.itemsize)
                record = codes[count].data
                if file.readinto(record) == len(record) and checksum(record) == expected:
                    found[at], count = True, count + 1
        self._damaged.update(rows[~found].tolist())
        return found, codes[:count].view(self._record).ravel()
