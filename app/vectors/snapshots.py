"""What searches see: a collection at one moment, replaced whole whenever it changes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Mask, Rows, Vectors
from ..catalog.bursts import stored_bursts
from ..catalog.database import Database
from ..catalog.images import Catalog
from ..catalog.imported import Imported
from ..errors import ConflictError, DamagedError
from ..learning.index import Index
from .further_regions import FurtherRegions
from .indexes import LEAST_COMPRESSED, Indexes
from .region_sets import RegionSet
from .vector_set import VectorSet, key_of, side_by_side

_OPENING_SECONDS = 60
_GROWTH = 1.5


@dataclass(frozen=True)
class Snapshot:
    revision: int
    sets: tuple[VectorSet, ...]
    vectors: Vectors
    index: Index
    described: Mask  # has vectors, even if its file is missing
    usable: Mask  # has vectors and a file
    burst_rows: Rows  # sorted; only the images that are in a burst
    burst_leaders: Rows
    partial: bool = False  # holds only the images that the model has seen so far
    damage: str | None = None  # why it has no vectors
    further: FurtherRegions | None = None
    regions: RegionSet | None = None  # the model's own, and the further ones

    @property
    def features(self) -> str:
        return key_of(self.sets)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.usable))

    @cached_property
    def bursts(self) -> dict[int, list[int]]:
        """Map each row that is in a burst to all of that burst's rows."""
        members: dict[int, list[int]] = {}
        pairs = list(zip(self.burst_rows.tolist(), self.burst_leaders.tolist(), strict=True))
        for row, leader in pairs:
            members.setdefault(leader, []).append(row)
        return {row: members[leader] for row, leader in pairs}

    def has(self, family: str) -> bool:
        return any(block.family == family for block in self.vectors.blocks)


class Snapshots:
    def __init__(self, database: Database, exact_limit: int) -> None:
        self._db, self._exact_limit = database, exact_limit
        self._indexes = Indexes(database.path.parent, exact_limit)
        self._partial_indexes: Indexes | None = None
        imported = Imported.of(database)
        # Every image gets these first. A model's may join them.
        self.first_set = (
            VectorSet.of_import(database, imported)
            if imported
            else VectorSet.of_appearance(database)
        )
        self.latest: Snapshot | None = None
        self.partial: Snapshot | None = None  # of what the model has seen, until it joins `latest`
        self._opened = threading.Event()
        self._lock = threading.Lock()
        self._next_due = 0.0
        self._failure: Exception | None = None

    def current(self) -> Snapshot:
        self._opened.wait(_OPENING_SECONDS)
        if self.latest is None and self._failure:
            raise self._failure
        if self.latest is None:
            raise ConflictError("The collection is still opening. Try again in a moment.")
        return self.latest

    def publish(self, model: VectorSet | None, awaited: bool) -> None:
        """If the `model` is `awaited`, a few images that it has not seen are held back for it."""
        with self._publishing():
            whole = self._take(model, awaited)
            self.partial, self.latest = self._take_partial(whole, model), whole
            self._opened.set()

    def renew_partial(self, model: VectorSet, soon: bool) -> bool:
        """In growing steps, so that a batch seldom changes. Returns whether it was renewed."""
        whole, last = self.current(), self.partial
        seen = np.count_nonzero(whole.usable & model.file.valid(len(whole.usable)))
        if last and seen < _GROWTH * last.count and not (soon and self.is_due):
            return False
        with self._publishing():
            self.partial = self._take_partial(self.current(), model)
        return True

    def fail(self, error: Exception) -> None:
        """Tell those who wait for a first snapshot why there is none."""
        self._failure = error
        self._opened.set()

    @property
    def is_due(self) -> bool:
        """Long work is shown as it goes, for a small share of the time."""
        return time.monotonic() >= self._next_due

    def forget(self, rows: list[int]) -> None:
        """Note that these rows' vectors were replaced by other ones."""
        with self._lock:
            for indexes in filter(None, (self._indexes, self._partial_indexes)):
                indexes.forget(np.array(rows, dtype=np.int64))

    @contextmanager
    def _publishing(self) -> Iterator[None]:
        with self._lock:
            began = time.monotonic()
            yield
            ended = time.monotonic()
            self._next_due = ended + max(2, 20 * (ended - began))

    def _take_partial(self, whole: Snapshot, model: VectorSet | None) -> Snapshot | None:
        if model is None or whole.has("model"):
            self._partial_indexes = None
            return None
        count, limit = len(whole.usable), self._exact_limit
        described = whole.described & model.file.valid(count)
        usable, sets = whole.usable & described, (*whole.sets, model)
        if np.count_nonzero(usable) < (1 if count <= limit else LEAST_COMPRESSED):
            return None
        # Its compressed index grows into the one that the whole collection will use.
        self._partial_indexes = self._partial_indexes or Indexes(self._db.path.parent, limit)
        vectors = side_by_side(sets, count)
        index = self._partial_indexes.open(key_of(sets), vectors, usable)
        return replace(
            whole,
            sets=sets,
            vectors=vectors,
            index=index,
            described=described,
            usable=usable,
            partial=True,
            regions=RegionSet.of(model, None, usable, limit),
        )

    def _take(self, model: VectorSet | None, awaited: bool) -> Snapshot:
        present, damage = Catalog(self._db).present(), None
        sets: tuple[VectorSet, ...] = (self.first_set,)
        try:
            if self.latest is None or self.latest.damage:  # the file may have been restored
                self.first_set.file.verify()
        except DamagedError as error:  # the labels can still be read and exported
            damage = str(error)
        described = self.first_set.file.valid(len(present))
        if model:
            wanted, embedded = present & described, model.file.valid(len(present))
            waiting = np.count_nonzero(wanted & ~embedded)
            if waiting == 0 or (awaited and 2 * waiting <= np.count_nonzero(wanted)):
                sets, described = (*sets, model), described & embedded
        if not described.any():  # as in a backup. An index would hold zeros for each image
            present = described = described[:0]
        usable, vectors = present & described, side_by_side(sets, len(present))
        bursts = stored_bursts(self._db)
        rows, leaders = bursts[bursts[:, 0] < len(present)].T
        revision = self.latest.revision + 1 if self.latest else 1
        index = self._indexes.open(key_of(sets), vectors, usable)
        further = (
            FurtherRegions.of(self._db, model, len(present)) if model in sets and model else None
        )
        regions = RegionSet.of(sets[-1], further, usable, self._exact_limit)
        snapshot = Snapshot(revision, sets, vectors, index, described, usable, rows, leaders)
        return replace(snapshot, damage=damage, further=further, regions=regions)
