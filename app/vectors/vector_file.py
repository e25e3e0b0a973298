"""Fixed-size rows in a flat file, read through a memory map."""

import mmap
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import xxhash
from numpy.typing import DTypeLike, NDArray

from ..arrays import Block, Floats, Mask, Rows
from ..catalog.database import Database
from ..catalog.images import Catalog
from ..catalog.imported import Imported, check_vectors
from ..data_files import IMPORTED, VECTORS
from ..errors import DamagedError, StorageError

_VERIFIED_AT_ONCE = 1 << 16


class VectorFile:
    """Vectors that can be made again. One counts only if the database holds its checksum.

    So a crash, a damaged file or a database restored from a backup never yields a wrong vector:
    the row is simply absent, and is computed again.
    """

    def __init__(self, database: Database, key: str, size: int, dtype: DTypeLike) -> None:
        self.key = key
        self._db = database
        self.path = database.path.parent / VECTORS / f"{key}.bin"
        self._size, self._dtype = size, np.dtype(dtype)
        self._valid = np.zeros(0, dtype=bool)

    def verify(self) -> None:
        array = self.array()
        valid = np.zeros(len(array), dtype=bool)
        # As two texts, which take less than half the time of a tuple for each row.
        query = """
            SELECT group_concat(row), group_concat(checksum) FROM checksums
            WHERE store = ? AND row >= ? AND row < ? AND typeof(checksum) = 'integer'
        """
        for start in range(0, len(array), _VERIFIED_AT_ONCE):
            some = array[start : start + _VERIFIED_AT_ONCE]
            texts = self._db.execute(query, [self.key, start, start + len(some)]).fetchone()
            rows, stored = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
            valid[rows] = np.fromiter(map(checksum, some), np.int64)[rows - start] == stored
        self._valid = valid

    def valid(self, count: int) -> Mask:
        """Return which of the first `count` rows have a vector."""
        mask, valid = np.zeros(count, dtype=bool), self._valid[:count]
        mask[: len(valid)] = valid
        return mask

    def has(self, row: int) -> bool:
        return row < len(self._valid) and bool(self._valid[row])

    def array(self) -> NDArray[Any]:
        length = self.path.stat().st_size if self.path.exists() else 0
        shape = (length // (self._size * self._dtype.itemsize), self._size)
        if not shape[0]:
            return np.zeros(shape, self._dtype)
        return np.asarray(np.memmap(self.path, self._dtype, "r", shape=shape))

    def write(self, rows: Sequence[int], vectors: Sequence[NDArray[Any]] | NDArray[Any]) -> None:
        """Store vectors, inside a transaction."""
        stored = [np.ascontiguousarray(vector, self._dtype) for vector in vectors]
        # Plain writes, since writing through a map on a full disk kills the process.
        try:
            self.path.parent.mkdir(exist_ok=True)
            self.path.touch()
            with self.path.open("r+b") as file:
                for row, vector in zip(rows, stored, strict=True):
                    file.seek(row * vector.nbytes, os.SEEK_SET)
                    file.write(vector.data)
        except OSError as error:
            raise StorageError(f"The data folder cannot be written: {error.strerror}.") from error
        self._db.execute_many(
            "REPLACE INTO checksums VALUES (?, ?, ?)",
            [(self.key, row, checksum(vector)) for row, vector in zip(rows, stored, strict=True)],
        )
        if max(rows, default=-1) >= len(self._valid):
            self._valid = self.valid(2 * max(rows) + 1)
        self._valid[list(rows)] = True

    def discard(self, rows: Sequence[int]) -> None:
        """Stop counting these rows, once `delete_checksums` has been committed."""
        self._valid[[row for row in rows if row < len(self._valid)]] = False


class ImportedFile(VectorFile):
    """Vectors that cannot be made again, under one checksum. Damage is an error."""

    def __init__(self, database: Database, record: Imported) -> None:
        super().__init__(database, record.key, record.size, record.dtype)
        self.path = database.path.parent / IMPORTED

    def verify(self) -> None:
        count = len(Catalog(self._db))
        check_vectors(self._db)
        self._valid = np.ones(count, dtype=bool)


def delete_checksums(database: Database, rows: Sequence[int]) -> None:
    """Disown these rows in every file, also in those of models that are not in use."""
    keys = [path.stem for path in database.path.parent.glob(f"{VECTORS}/*.bin")] if rows else []
    database.execute_many("DELETE FROM checksums WHERE store = ? AND row = ?", product(keys, rows))


def checksum(vector: Any) -> int:
    """Of a contiguous array."""
    return xxhash.xxh3_64_intdigest(vector) >> 1


@dataclass(frozen=True)
class SideBySide:
    """Several arrays as one set of `Vectors`. Rows past an array's end read as zeros."""

    blocks: tuple[Block, ...]
    arrays: tuple[NDArray[Any], ...]
    count: int

    def __len__(self) -> int:
        return self.count

    def take(self, rows: Rows) -> Floats:
        taken = [_gather(array, rows) for array in self.arrays]
        return taken[0] if len(taken) == 1 else np.concatenate(taken, axis=1)


def _refuse_if_cut_short(array: Any) -> None:
    """Reading a map past the end of its file kills the process."""
    while isinstance(array, np.ndarray | memoryview):
        array = array.obj if isinstance(array, memoryview) else array.base
    if isinstance(array, mmap.mmap) and array.size() < len(array):
        raise DamagedError(
            "A file of vectors in the data folder was cut short while in use. Start morelike again."
        )


def _gather(array: NDArray[Any], rows: Rows) -> Floats:
    if not len(array):
        return np.zeros((len(rows), array.shape[1]), np.float32)
    _refuse_if_cut_short(array)
    taken = array.take(rows, axis=0, mode="clip")
    taken[rows >= len(array)] = 0
    if taken.dtype != np.float16:
        return taken.astype(np.float32, copy=False)
    # Exact for finite numbers, and several times as fast as NumPy's own conversion.
    bits = taken.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    widened = bits.view(np.float32)
    widened *= np.float32(2.0**112)
    return widened
