"""One pass of the pretrained model over the images that have no vector from it."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from ..arrays import Floats
from ..catalog.images import Catalog
from ..decoding.workers import Workers
from ..encoders.extraction import Job, extract
from ..encoders.pretrained import ModelInput
from ..errors import ModelError, UnreadableError
from ..paths import on_disk
from ..progress import Progress
from ..vectors.vector_file import VectorFile
from .cluster import ClusterWorkers
from .parts import Parts
from .spool import Input

_STORED_AT_ONCE = 128


class Embedder:
    def __init__(self, parts: Parts) -> None:
        self._root, self._settings, self._db = parts.root, parts.settings, parts.database
        self._stores, self._slot, self._snapshots = parts.stores, parts.slot, parts.snapshots
        self._spool, self._stop = parts.spool, parts.stop
        self._progress: Progress | None = None
        self._missed: set[int] = set()

    @property
    def progress(self) -> Progress | None:
        return self._slot.download or self._progress

    @property
    def has_work(self) -> bool:
        slot = self._slot
        if slot.name is None or slot.failure:
            return False
        if slot.store and not slot.was_complete:
            return True
        return slot.source is None or bool(self._waiting())

    def run(self) -> bool:
        """Return whether files have changed or gone under it, which calls for a scan.

        Raises InterruptedError when told to stop. Finished work is kept.
        """
        slot = self._slot
        slot.settled.wait()
        if self._stop.is_set():
            raise InterruptedError
        slot.retry_if_asked()
        try:
            rows = self._waiting() if slot.source and not slot.failure else []
            if rows:
                (self._embed_on_cluster if self._settings.cluster else self._embed_here)(len(rows))
        except ModelError as error:
            slot.failure = str(error)
        finally:
            self._progress = None
        waiting = self._waiting()
        if slot.failure or not waiting:
            self._spool.clear()
        if slot.store and not waiting:
            slot.mark_complete()
        self._snapshots.publish()
        return not slot.failure and self._hand_back(set(rows).intersection(waiting))

    def _waiting(self) -> list[int]:
        present = Catalog(self._db).present()
        wanted = present & self._stores.appearance.valid(len(present))
        if store := self._slot.store:
            wanted &= ~store.valid(len(present))
        return [int(row) for row in np.flatnonzero(wanted)]

    def _embed_here(self, count: int) -> None:
        model, settings = self._slot.model(), self._settings
        self._progress = Progress("model", count)
        size = model.vector_size()
        if self._stop.is_set():
            raise InterruptedError
        store = self._slot.store_for(size)
        # Asked again, since the store of a model that was moved is not empty. The clock starts
        # again too: loading the model says nothing of the time left.
        rows = self._waiting()
        self._progress = progress = Progress("model", len(rows))
        with closing(Workers(settings.workers, settings.decode_seconds, True)) as workers:
            inputs = self._inputs(rows, model.source.input, workers)
            while batch := list(islice(inputs, model.batch_size)):
                vectors = model.embed_images(np.stack([each.pixels for each in batch]))
                pairs = zip(batch, vectors, strict=True)
                self._write(store, [(each.row, each.content, vector) for each, vector in pairs])
                progress.done += len(batch)

    def _embed_on_cluster(self, count: int) -> None:
        source, rows = self._slot.model().source, self._waiting()
        self._progress = progress = Progress("model", count)
        with closing(ClusterWorkers(self._settings, self._stop)) as cluster:
            outcomes = cluster.embed(self._jobs(rows, source.input), source.name, source.revision)
            done = ((row, *found) for row, found in zip(rows, outcomes, strict=True) if found)
            while batch := list(islice(done, _STORED_AT_ONCE)):
                self._write(self._slot.store_for(len(batch[0][2])), batch)
                progress.done += len(batch)

    def _inputs(
        self, rows: list[int], model_input: ModelInput, workers: Workers
    ) -> Iterator[Input]:
        """What is not in the spool is decoded ahead by the workers, while the model runs."""
        unspooled = []
        for row in rows:
            if spooled := self._spool.pop(row):
                yield spooled
            else:
                unspooled.append(row)
        outcomes = workers.map(extract, self._jobs(unspooled, model_input))
        for row, (_, outcome) in zip(unspooled, outcomes, strict=True):
            if not isinstance(outcome, UnreadableError) and outcome.model_pixels is not None:
                yield Input(row, outcome.content_hash, outcome.model_pixels)

    def _jobs(self, rows: list[int], model_input: ModelInput) -> Iterator[Job]:
        for row in rows:
            path = self._db.value("SELECT path FROM images WHERE row = ?", [row])
            yield Job(on_disk(self._root, path), self._settings.max_pixels, model_input)

    def _write(self, store: VectorFile, batch: list[tuple[int, bytes, Floats]]) -> None:
        """Store each row's vector, unless its file changed while the model was looking at it."""
        if self._stop.is_set():
            raise InterruptedError
        query = "SELECT described FROM images WHERE row = ?"
        with self._db.transaction():
            current = {
                row: vector
                for row, content, vector in batch
                if self._db.value(query, [row]) == content
            }
            store.write(list(current), list(current.values()))
        if self._snapshots.current().has("model"):
            self._snapshots.publish_if_due()

    def _hand_back(self, missed: set[int]) -> bool:
        """Have the indexer read these again: it lists them as skipped, or spools them anew."""
        fresh, self._missed = missed - self._missed, missed
        if fresh:
            with self._db.transaction():
                rows = [(row,) for row in fresh]
                self._db.execute_many("UPDATE images SET stale = 1 WHERE row = ?", rows)
        return bool(fresh)
