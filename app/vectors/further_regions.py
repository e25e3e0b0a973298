"""Regions that only some images have, in any number: a detector's boxes, and those of tiles."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Rows
from ..catalog.database import Database
from ..data_files import VECTORS
from ..errors import StorageError
from ..learning.regions.source import Regions
from .vector_file import checksum
from .vector_set import VectorSet

DETECTED, TILES = "detected", "tiles"  # the kinds, with which a file's name begins
TILE_SIDE = "tile_side"  # the fact that holds a collection's choice
REVISION = "further_revision"  # the fact that grows when other regions are wanted

_EDGE = 2**16 - 1
_CHECKED_AT_ONCE, _IN_CACHE = 64, 128
_PLACE = np.dtype([(name, np.int64) for name in ("row", "start", "count", "checksum")])


def region_type(size: int) -> np.dtype[Any]:
    return np.dtype([("box", "<u2", (4,)), ("step", "<f4"), ("levels", "i1", (size,))])


class FurtherFile:
    """Each image's regions lie together, and count while the database holds their checksum.

    It is only ever appended to or deleted, so an older snapshot never reads another's regions.
    """

    def __init__(self, database: Database, kind: str, model: VectorSet) -> None:
        self.kind, self.key = kind, f"{kind}-{model.key}"
        self.path = database.path.parent / VECTORS / f"{self.key}.bin"
        self._db, self._region = database, region_type(model.blocks[0].size)

    @classmethod
    def in_use(cls, database: Database, model: VectorSet) -> list["FurtherFile"]:
        side = database.fact(TILE_SIDE)
        return [
            cls(database, kind, model) for kind in [DETECTED, *[f"{TILES}-{side}"] * bool(side)]
        ]

    def places(self) -> NDArray[Any]:
        """Where each image's regions are, by row."""
        query = """
            SELECT row, start, count, checksum FROM further_regions
            JOIN checksums USING (store, row) WHERE store = ? ORDER BY row
        """
        return np.fromiter(self._db.execute(query, [self.key]), _PLACE)

    def write(self, found: Mapping[int, tuple[Floats, Floats]]) -> None:
        """Store each row's vectors and boxes, inside a transaction."""
        try:
            with self.path.open("ab") as file:
                for row, (vectors, boxes) in found.items():
                    regions, start = self._encoded(vectors, boxes).tobytes(), file.tell()
                    file.write(regions)
                    self._db.execute(
                        "REPLACE INTO further_regions VALUES (?, ?, ?, ?)",
                        [self.key, row, start, len(vectors)],
                    )
                    self._db.execute(
                        "REPLACE INTO checksums VALUES (?, ?, ?)",
                        [self.key, row, checksum(regions)],
                    )
        except OSError as error:
            raise StorageError(f"The data folder cannot be written: {error.strerror}.") from error

    def read(self, places: NDArray[Any]) -> tuple[Mask, NDArray[Any]]:
        """Return which of these places are sound, and their regions."""
        sound, end = np.zeros(len(places), bool), 0
        regions = np.empty(places["count"].sum(), self._region)
        with suppress(FileNotFoundError), self.path.open("rb", buffering=0) as file:
            for at, (_, start, count, expected) in enumerate(places.tolist()):
                file.seek(start, os.SEEK_SET)
                piece = regions[end : end + count].view(np.uint8)
                if file.readinto(piece.data) == len(piece) and checksum(piece) == expected:
                    sound[at], end = True, end + count
        return sound, regions[:end]

    def disown_damaged(self, check_stop: Callable[[], None]) -> bool:
        """Return whether any were damaged, or lost as after a restore. Those are made again."""
        places, damaged = self.places(), []
        for start in range(0, len(places), _CHECKED_AT_ONCE):
            check_stop()
            some = places[start : start + _CHECKED_AT_ONCE]
            damaged += some["row"][~self.read(some)[0]].tolist()
        if damaged:
            with self._db.transaction():
                _delete(self._db, [self.key], damaged)
        return bool(damaged)

    def _encoded(self, vectors: Floats, boxes: Floats) -> NDArray[Any]:
        regions = np.zeros(len(vectors), self._region)
        regions["box"] = np.rint(_EDGE * boxes).clip((0, 0, 1, 1), _EDGE)
        levels = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True))
        regions["levels"], regions["step"] = levels, 1 / np.linalg.norm(levels, axis=1)
        return regions


def disown(database: Database, kind: str, rows: Iterable[int]) -> None:
    """Have these images' regions of a kind made again, for every model. Inside a transaction."""
    _delete(database, [path.stem for path in _files(database, kind)], rows)


def remove_files(database: Database, kind: str) -> None:
    """Delete all regions of a kind, inside a transaction."""
    for table in ("checksums", "further_regions"):
        database.execute(f"DELETE FROM {table} WHERE store GLOB ?", [f"{kind}-*"])
    for path in _files(database, kind):
        with suppress(OSError):  # Windows refuses while a search reads it
            path.unlink()


def note_change(database: Database) -> None:
    database.set_fact(REVISION, database.fact(REVISION, 0) + 1)


def _files(database: Database, kind: str) -> list[Path]:
    return list(database.path.parent.glob(f"{VECTORS}/{kind}-*.bin"))


def _delete(database: Database, stores: list[str], rows: Iterable[int]) -> None:
    pairs = [(store, row) for row in rows for store in stores]
    for table in ("checksums", "further_regions"):
        database.execute_many(f"DELETE FROM {table} WHERE store = ? AND row = ?", pairs)


class FurtherRegions:
    """As they stood when a snapshot was taken. Any thread may read them."""

    def __init__(self, stored: Sequence[tuple[FurtherFile, NDArray[Any]]], images: int) -> None:
        self._stored = [(file, places[places["row"] < images]) for file, places in stored]
        self._rows = [places["row"].copy() for _, places in self._stored]
        self.counts: Rows = np.zeros(images, np.int64)
        self.detected: Mask = np.zeros(images, bool)
        for file, places in self._stored:
            self.counts[places["row"]] += places["count"]
            self.detected[places["row"]] |= (file.kind == DETECTED) & (places["count"] > 0)

    @classmethod
    def of(cls, database: Database, model: VectorSet, images: int) -> "FurtherRegions | None":
        with database.reading():
            stored = [(file, file.places()) for file in FurtherFile.in_use(database, model)]
        further = cls(stored, images)
        return further if further.counts.any() else None

    @cached_property
    def key(self) -> str:
        """Differs whenever the regions do."""
        return "+".join(f"{file.key}-{checksum(places):x}" for file, places in self._stored)

    def read(self, rows: Rows, direction: Floats | None = None) -> Regions:
        """As `RegionSource.read`. Damaged regions are left out, until they are made again."""
        kinds = []
        for (file, places), stored in zip(self._stored, self._rows, strict=True):
            first = np.searchsorted(stored, rows)
            asked = np.flatnonzero(np.searchsorted(stored, rows, "right") > first)
            sound, found = file.read(wanted := places[first[asked]])
            owners = np.repeat(asked[sound], wanted["count"][sound])
            detected = np.full(len(found), file.kind == DETECTED)
            boxes = found["box"] / np.float32(_EDGE)
            kinds.append(Regions(owners, _values(found, direction), boxes, detected))
        return reduce(add, kinds)


def _values(regions: NDArray[Any], direction: Floats | None) -> Floats:
    if direction is None:
        return np.asarray(regions["levels"] * regions["step"][:, None])
    products = np.empty(len(regions), np.float32)
    for start in range(0, len(regions), _IN_CACHE):
        some = slice(start, start + _IN_CACHE)
        products[some] = regions["levels"][some].astype(np.float32) @ direction
    return np.asarray(products * regions["step"])
