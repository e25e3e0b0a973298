"""One pass of the pretrained model over the images that have no vector from it, or no regions."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

import numpy as np

from ..arrays import Mask, Rows
from ..catalog.images import Catalog
from ..catalog.readings import set_stale
from ..decoding.workers import Workers
from ..encoders.extraction import Job, extract
from ..encoders.pretrained import Model, ModelInput
from ..errors import UnreadableError
from ..paths import on_disk
from ..progress import Progress
from ..vectors.vector_set import VectorSet
from .cluster import ClusterWorkers
from .context import Context
from .embedded import Embedded, ModelOutput, embed
from .spool import Input

_STORED_AT_ONCE = 128
_MOST_PREFERRED = 20_000
_LEAST_SHOWN = 128
_NEIGHBOURS = 64  # files that are read in their order, which a hard disk needs

_Batch = list[tuple[int, Embedded]]  # with each its row


class Embedder:
    def __init__(self, context: Context, vectors_for: Callable[[ModelOutput], VectorSet]) -> None:
        self._context, self._vectors_for = context, vectors_for
        self._db, self._task = context.database, context.task
        self._catalog = Catalog(self._db)
        self._missed: set[int] = set()
        self._preferred: Rows = np.empty(0, np.int64)  # replaced whole, from any thread
        self._unshown = 0  # images that have gained regions since the last snapshot
        self._tried: set[int] = set()  # for regions. Only a new start tries those again
        self._has_preferred = False  # some were embedded that the partial snapshot lacks

    def prefer(self, rows: Rows) -> None:
        """Embed these next, in this order, and then those that were preferred before."""
        earlier = self._preferred[~np.isin(self._preferred, rows)]
        rows = np.concatenate([rows, earlier])
        self._preferred = rows[~self._embedded(rows)][:_MOST_PREFERRED]

    def waiting(self) -> Rows:
        present = self._catalog.present()
        wanted = present & self._context.snapshots.first_set.file.valid(len(present))
        if vectors := self._context.model(0).vectors:
            wanted &= ~vectors.file.valid(len(present))
        return np.flatnonzero(wanted)

    def run(self, model: Model) -> bool:
        """Return whether files have changed or gone under it, which calls for a scan."""
        rows = self.waiting()
        if len(rows):
            self._task.report(Progress("model", len(rows)))
            if not self._context.settings.cluster:
                self._load(model)
            # Fewer, if this is a known model in another folder.
            with closing(self._batches(model, todo := _spread(self.waiting()))) as batches:
                self._store(batches, len(todo))
        # The indexer reads these again: it lists them as skipped, or spools them anew.
        missed = set(np.intersect1d(rows, self.waiting()).tolist())
        fresh, self._missed = missed - self._missed, missed
        if fresh:
            with self._db.transaction():
                set_stale(self._db, fresh)
        return bool(fresh)

    def lacking_regions(self) -> Rows:
        """The rows that an earlier release embedded, and those whose regions were lost."""
        model = self._context.model(0)
        if not model.vectors or model.region_count == 0:
            return np.empty(0, np.int64)
        present = self._catalog.present()
        wanted = present & model.vectors.file.valid(len(present))
        if model.vectors.regions:
            wanted &= ~model.vectors.regions.written(len(present))
        wanted[list(self._tried)] = False
        return np.flatnonzero(wanted)

    def add_regions(self, model: Model, rows: Rows) -> bool:
        """Return whether it finished. It gives way when its task is asked for again.

        The whole vectors stay as they are, and with them the index and saved concepts.
        """
        count = max(self._context.snapshots.current().count, len(rows))
        self._task.report(progress := Progress("regions", count, count - len(rows)))
        with closing(self._batches(model, _spread(rows))) as batches:
            for batch in batches:
                if not self._write(batch, only_regions=True).regions:
                    return True  # only running the model tells that it has none
                self._task.report(progress := progress.plus(len(batch)))
                self._unshown += len(batch)
                # In growing steps, so that a batch seldom changes.
                if self._unshown >= max(_LEAST_SHOWN, progress.done // 3):
                    self._context.publish()
                    self._unshown = 0
                if self._task.is_asked and progress.done < count:
                    return False
        self._tried.update(np.intersect1d(rows, self.lacking_regions()).tolist())
        self._context.publish()
        return True

    def _load(self, model: Model) -> None:
        output = ModelOutput.of(model)
        self._task.check_stop()
        self._vectors_for(output)

    def _batches(self, model: Model, rows: list[int]) -> Generator[_Batch, None, None]:
        on_cluster = self._context.settings.cluster
        yield from (self._embed_on_cluster if on_cluster else self._embed_here)(model, rows)

    def _embed_here(self, model: Model, rows: list[int]) -> Iterator[_Batch]:
        left = set(rows)
        with closing(self._context.workers()) as workers:
            in_order = self._inputs(rows, model.source.input, workers, left)
            while True:
                preferred = self._next_preferred(left, model.batch_size)
                first = self._inputs(preferred, model.source.input, workers, left)
                batch = list(islice(chain(list(first), in_order), model.batch_size))
                if not batch:
                    return
                images = [(i.content, i.pixels, self._catalog.size_of(i.row)) for i in batch]
                yield [(i.row, each) for i, each in zip(batch, embed(model, images), strict=True)]

    def _embed_on_cluster(self, model: Model, rows: list[int]) -> Iterator[_Batch]:
        source = model.source
        with closing(ClusterWorkers(self._context.settings, self._task.check_stop)) as cluster:
            outcomes = cluster.embed(self._jobs(rows, source.input), source.name, source.revision)
            done = ((row, found) for row, found in zip(rows, outcomes, strict=True) if found)
            yield from iter(lambda: list(islice(done, _STORED_AT_ONCE)), [])

    def _next_preferred(self, left: set[int], count: int) -> list[int]:
        waiting = (row for row in self._preferred.tolist() if row in left)
        rows = list(dict.fromkeys(islice(waiting, count)))
        self._has_preferred |= bool(rows)
        return rows

    def _embedded(self, rows: Rows) -> Mask:
        vectors = self._context.model(0).vectors
        return vectors.file.valid(rows.max(initial=0) + 1)[rows] if vectors else rows < 0

    def _inputs(
        self, rows: list[int], wanted: ModelInput, workers: Workers, left: set[int]
    ) -> Iterator[Input]:
        """Take those of the rows that are still `left`, out of it.

        What is not in the spool is decoded ahead by the workers, while the model runs.
        """
        unspooled = []
        for row in rows:
            if spooled := self._context.spool.pop(row):
                left.discard(row)
                yield spooled
            elif row in left:
                unspooled.append(row)
        outcomes = workers.map(extract, self._jobs(unspooled, wanted))
        for row, (_, found) in zip(unspooled, outcomes, strict=True):
            if row in left:
                left.remove(row)
                if not isinstance(found, UnreadableError) and found.model_pixels is not None:
                    yield Input(row, found.content_hash, found.model_pixels)

    def _jobs(self, rows: list[int], wanted: ModelInput) -> Iterator[Job]:
        root, max_pixels = self._context.root, self._context.settings.max_pixels
        return (Job(on_disk(root, self._catalog.path_of(row)), max_pixels, wanted) for row in rows)

    def _store(self, batches: Iterable[_Batch], total: int) -> None:
        # The clock starts again: loading the model says nothing of the time left.
        self._task.report(progress := Progress("model", total))
        for batch in batches:
            self._publish(self._write(batch))
            self._task.report(progress := progress.plus(len(batch)))

    def _write(self, batch: _Batch, only_regions: bool = False) -> VectorSet:
        """Store each row's vectors, unless its file changed while the model was looking at it."""
        self._task.check_stop()
        for output in {each.output for _, each in batch}:  # a cluster's precisions may differ
            vectors = self._vectors_for(output)
        contents_of = self._catalog.contents_of
        with self._db.transaction():
            current = {row: each for row, each in batch if contents_of(row) == each.content}
            if vectors.regions:
                vectors.regions.write(list(current), [e.regions for e in current.values()])
            if not only_regions:
                vectors.file.write(list(current), [e.vector for e in current.values()])
        return vectors

    def _publish(self, vectors: VectorSet) -> None:
        snapshots = self._context.snapshots
        if snapshots.current().has("model"):
            self._context.publish_if_due()
            return
        caught_up = self._has_preferred and bool(self._embedded(self._preferred).all())
        if snapshots.renew_partial(vectors, soon=caught_up) and caught_up:
            self._has_preferred = False


def _spread(rows: Rows) -> list[int]:
    """Take runs from all over, so that what is done so far stands for the whole collection."""
    runs = np.random.default_rng(0).permutation(len(rows) // _NEIGHBOURS + 1)
    return list(rows[np.argsort(runs[np.arange(len(rows)) // _NEIGHBOURS], kind="stable")].tolist())
