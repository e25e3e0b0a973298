"""What searches see: a collection at one moment, replaced whole whenever it changes."""

import threading
import time
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Block, Mask, Rows, Vectors
from ..catalog.database import Database
from ..catalog.images import Catalog
from ..catalog.imported import imported_vectors, is_imported
from ..encoders import appearance
from ..errors import ConflictError, DamagedError
from ..indexing.model_state import ModelSlot
from ..learning.index import ExactIndex, Index
from .indexes import Indexes
from .stores import Stores
from .vector_file import SideBySide, VectorFile

_OPENING_SECONDS = 60
_GROWTH = 1.5
_NO_VECTORS: Vectors = SideBySide((Block("model", "model", 1),), (np.zeros((0, 1)),), 0)


@dataclass(frozen=True)
class Snapshot:
    revision: int
    features: str  # differs whenever vectors cannot be compared
    vectors: Vectors
    index: Index
    described: Mask  # has vectors, even if its file is missing
    usable: Mask  # has vectors and a file
    burst_rows: Rows  # sorted; only the images that are in a burst
    burst_leaders: Rows
    partial: bool = False  # holds only the images that the model has seen so far
    damage: str | None = None  # why it has no vectors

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
    def __init__(
        self,
        database: Database,
        stores: Stores,
        slot: ModelSlot,
        indexes: Indexes,
        exact_limit: int,
    ) -> None:
        self._exact_limit = exact_limit
        self._db, self._stores, self._slot, self._indexes = database, stores, slot, indexes
        self.latest: Snapshot | None = None
        self._opened = threading.Event()
        self._lock = threading.Lock()
        self._next_due = 0.0
        self._failure: Exception | None = None
        self._partial: Snapshot | None = None
        self._partial_lock = threading.Lock()

    def current(self) -> Snapshot:
        self._opened.wait(_OPENING_SECONDS)
        if self.latest is None and self._failure:
            raise self._failure
        if self.latest is None:
            raise ConflictError("The collection is still opening. Try again in a moment.")
        return self.latest

    def for_phrases(self) -> Snapshot:
        """While the model works, a phrase searches the images that it has seen."""
        whole, model = self.current(), self._slot.store
        with self._partial_lock:
            if whole.has("model") or model is None or not self._slot.has_text:
                self._partial = None
                return whole
            # Searched in memory, so it takes in no more rows than an exact index may hold.
            count = min(len(whole.usable), self._exact_limit)
            described = whole.described[:count] & model.valid(count)
            usable = whole.usable[:count] & described
            seen, last = int(np.count_nonzero(usable)), self._partial
            if not seen:
                return whole
            # Renewed in growing steps, so that a batch does not change under the user's hands.
            if not last or last.revision != whole.revision or seen >= _GROWTH * last.count:
                features, vectors = self._with_model(model, count)
                in_reach = whole.burst_rows < count
                last = self._partial = replace(
                    whole,
                    features=features,
                    vectors=vectors,
                    index=ExactIndex(vectors, usable),
                    described=described,
                    usable=usable,
                    burst_rows=whole.burst_rows[in_reach],
                    burst_leaders=whole.burst_leaders[in_reach],
                    partial=True,
                )
            return last

    def publish(self) -> None:
        with self._lock:
            began = time.monotonic()
            self.latest = self._take()
            self._opened.set()
            ended = time.monotonic()
            self._next_due = ended + max(2, 20 * (ended - began))

    def fail(self, error: Exception) -> None:
        """Tell those who wait for a first snapshot why there is none."""
        self._failure = error
        self._opened.set()

    def publish_if_due(self) -> None:
        """Show long work as it goes, for a small share of the time."""
        if time.monotonic() >= self._next_due:
            self.publish()

    def forget(self, rows: list[int]) -> None:
        """Note that these rows' vectors were replaced by other ones."""
        if self._slot.store:
            self._slot.store.discard(rows)
        with self._lock:
            self._indexes.forget(np.array(rows, dtype=np.int64))

    def _take(self) -> Snapshot:
        present = Catalog(self._db).present()
        damage, vectors = None, _NO_VECTORS
        features, described = "none", np.zeros(0, dtype=bool)
        try:
            if is_imported(self._db):
                features, vectors = imported_vectors(self._db, len(present))
                described = np.ones(len(present), dtype=bool)
            else:
                features, vectors, described = self._computed_vectors(present)
        except DamagedError as error:  # the labels can still be read and exported
            damage = str(error)
        if not described.any():  # as in a backup. An index would hold a row of zeros for each image
            present = described = described[:0]
        usable = present & described
        query = "SELECT row, burst FROM images WHERE burst IS NOT NULL"
        bursts = np.array(sorted(self._db.execute(query)), dtype=np.int64).reshape(-1, 2)
        bursts = bursts[bursts[:, 0] < len(present)]
        revision = self.latest.revision + 1 if self.latest else 1
        index = self._indexes.open(features, vectors, usable)
        rows, leaders = bursts.T
        return Snapshot(
            revision, features, vectors, index, described, usable, rows, leaders, damage=damage
        )

    def _computed_vectors(self, present: Mask) -> tuple[str, Vectors, Mask]:
        count, store, model = len(present), self._stores.appearance, self._slot.store
        described = store.valid(count)
        if model and self._model_covers(present & described, model.valid(count)):
            return *self._with_model(model, count), described & model.valid(count)
        return store.key, SideBySide(appearance.BLOCKS, (store.array(),), count), described

    def _with_model(self, model: VectorFile, count: int) -> tuple[str, Vectors]:
        store = self._stores.appearance
        arrays = (store.array(), model.array())
        blocks = (*appearance.BLOCKS, Block("model", "model", arrays[1].shape[1]))
        return f"{store.key}+{model.key}", SideBySide(blocks, arrays, count)

    def _model_covers(self, wanted: Mask, embedded: Mask) -> bool:
        """Once the model has been through a collection, later additions wait for it instead."""
        waiting = np.count_nonzero(wanted & ~embedded)
        in_use = self.latest.has("model") if self.latest else self._slot.was_complete
        catching_up = in_use and not self._slot.failure
        return bool(waiting == 0 or (catching_up and 2 * waiting <= np.count_nonzero(wanted)))
