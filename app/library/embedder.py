"""One pass of the pretrained model over the images that have no vector from it."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from ..arrays import Floats, Pixels
from ..errors import UnreadableError
from ..features.pretrained import ModelInput
from .catalog import Catalog
from .extraction import Job, extract
from .parts import Parts
from .paths import on_disk
from .progress import Progress
from .workers import Workers

_DESCRIBED = "SELECT described FROM images WHERE row = ?"


class Embedder:
    def __init__(self, parts: Parts) -> None:
        self._root, self._settings, self._db = parts.root, parts.settings, parts.database
        self._stores, self._slot, self._snapshots = parts.stores, parts.slot, parts.snapshots
        self._spool, self._stop = parts.spool, parts.stop
        self.progress: Progress | None = None

    def waiting(self) -> list[int]:
        present = Catalog(self._db).present()
        wanted = present & self._stores.appearance.valid(len(present))
        if self._slot.store:
            wanted &= ~self._slot.store.valid(len(present))
        return np.flatnonzero(wanted).tolist()

    def run(self) -> None:
        """Raises ModelError, and InterruptedError when told to stop. Finished work is kept."""
        rows = self.waiting()
        if not rows or self._slot.source is None:
            return
        model = self._slot.model()
        self.progress = Progress("model", len(rows))
        try:
            with closing(Workers(self._settings.workers, self._settings.decode_seconds)) as workers:
                inputs = self._inputs(rows, self._slot.source.input, workers)
                while batch := list(islice(inputs, model.batch_size)):
                    if self._stop.is_set():
                        raise InterruptedError
                    vectors = model.embed_images(np.stack([pixels for *_, pixels in batch]))
                    self._store(batch, vectors)
            if self._slot.store and len(self.waiting()) < len(rows):
                self._slot.mark_complete()
                self._snapshots.publish()
        finally:
            self.progress = None

    def _store(self, batch: list[tuple[int, bytes, Pixels]], vectors: Floats) -> None:
        assert self.progress is not None
        store = self._slot.store_for(vectors.shape[1])
        with self._db.transaction():
            # A file may have changed while the model was looking at it.
            current = [
                at
                for at, (row, content, _) in enumerate(batch)
                if self._db.value(_DESCRIBED, [row]) == content
            ]
            store.write([batch[at][0] for at in current], vectors[current])
        if self.progress.done:
            self.progress.done += len(batch)
        else:  # the first batch also loaded the model, which says nothing of the time left
            self.progress = Progress("model", self.progress.total, len(batch))
        if self._slot.was_complete:
            self._snapshots.publish_if_due()

    def _inputs(
        self, rows: list[int], model_input: ModelInput, workers: Workers
    ) -> Iterator[tuple[int, bytes, Pixels]]:
        """Yield (row, content hash, pixels). Files that fail are left to the next scan."""
        unspooled = []
        for row in rows:
            content = self._db.value(_DESCRIBED, [row])
            if (pixels := self._spool.pop(row)) is None:
                unspooled.append(row)
            else:
                yield row, content, pixels
        paths = (self._db.value("SELECT path FROM images WHERE row = ?", [r]) for r in unspooled)
        jobs = (Job(on_disk(self._root, p), self._settings.max_pixels, model_input) for p in paths)
        for row, (_, outcome) in zip(unspooled, workers.map(extract, jobs), strict=True):
            if not isinstance(outcome, UnreadableError) and outcome.model_pixels is not None:
                yield row, outcome.content_hash, outcome.model_pixels
