"""The one owner of a collection's background threads and of its model's state."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from ..arrays import Rows
from ..catalog.database import Database, naming_damage
from ..catalog.identity import is_other_disk, other_disk_message, read_identity, record_identity
from ..catalog.imported import Imported, check_vectors
from ..constants import MAX_REGIONS_IN_PASSING
from ..errors import DamagedError, ModelError, MorelikeError
from ..progress import Progress
from ..scanning.watcher import watch
from ..settings import Settings
from ..vectors.further_regions import REVISION
from ..vectors.snapshots import Snapshots
from .context import Context
from .duplicates import DuplicateFinder
from .embedder import Embedder
from .further import FurtherEmbedder
from .indexer import Indexer, OfflineError
from .model_state import Keep, ModelState, ModelStatus
from .overview.keeping import Overviews
from .spool import Spool
from .task import Task

State = Literal["indexing", "ready", "offline"]

_RETRY_SECONDS = 15
_CLOSING_SECONDS = 60
_PAUSE_IN_WALKS = 30
_FOLLOWING_SECONDS = 2

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status:
    state: State
    progress: Progress | None
    offline: str | None
    fault: str | None
    model: ModelStatus

    @property
    def troubles(self) -> list[str]:
        return [each for each in (self.offline, self.fault, self.model.failure) if each]


class Supervisor:
    """One thread scans and reads files, one gets and runs the model, and two watch."""

    def __init__(self, root: Path, settings: Settings, database: Database, keep: Keep) -> None:
        self._root, self._settings, self._db = root, settings, database
        self.snapshots = Snapshots(database, settings.exact_limit)
        self._model = ModelState(database, settings.model, keep)
        self._spool = Spool(database.path.parent)
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._scanning, self._embedding = Task(self._lock, self._stop), Task(self._lock, self._stop)
        shared = (root, settings, database, self.snapshots, self._spool)
        context = partial(Context, *shared, self.model, self._publish)
        self._indexer = Indexer(context(self._scanning))
        self._embedder = Embedder(context(self._embedding), self._model.vectors_for)
        self.duplicates = DuplicateFinder(context(Task(self._lock, self._stop)))
        self.overviews = Overviews(context(Task(self._lock, self._stop)))
        self._further = FurtherEmbedder(context(self._embedding))
        self._followed = database.fact(REVISION)
        self._has_files = self.snapshots.first_set.recomputable
        self._threads: list[threading.Thread] = []
        self._wants_model = True
        self._retry_skipped = self._checked = self._has_read = self._in_passing = False
        self._offline: str | None = None
        self._fault: str | None = None

    @property
    def status(self) -> Status:
        with self._lock:
            model, scanning = self._model.status, self._scanning.is_awaited
            progress = model.download or self._embedding.progress
            if scanning:
                own = self._scanning.progress
                own = own or Progress("scanning" if self._has_files else "optimising")
                progress = progress if progress and own.stage == "comparing" else own
            busy = scanning or (self._embedding.is_awaited and not self._offline)
            state: State = "indexing" if busy else "offline" if self._offline else "ready"
            return Status(state, progress, self._offline, self._fault, model)

    def model(self, seconds: float | None) -> ModelStatus:
        """Wait this long, at most, for the model to be located."""
        return self._model.once_located(seconds)

    def load_as_indexed(self) -> None:
        """Instead of `start`: search the collection as it was last indexed, with no threads."""
        self._model.open_vectors()
        self._model.locate()
        self._publish()

    def start(self, keep_watching: bool, in_passing: bool = False) -> None:
        """A command that indexes only `in_passing` does not wait for many images' regions."""
        self._in_passing = in_passing
        self._scanning.ask()
        jobs: dict[str, Callable[[], None]] = {
            "scanning": partial(self._scanning.repeat, self._scan),
            "embedding": partial(self._embedding.repeat, self._embed),
        }
        if keep_watching and self._settings.watch and self._has_files:
            jobs["watching"] = self._watch
        if keep_watching:
            jobs["duplicates"] = self.duplicates.keep_finding
            jobs["overview"] = self.overviews.keep_updating
            jobs["following"] = self._follow_commands
        for name, job in jobs.items():
            self._threads.append(threading.Thread(target=job, name=name, daemon=True))
            self._threads[-1].start()

    def rescan(self, retry_skipped: bool = False) -> None:
        """Also tries a model again that failed, as when the network was down."""
        self._retry_skipped |= retry_skipped
        self._scanning.ask()
        if self._model.status.failure:
            self._wants_model = True
            self._embedding.ask()

    def follow_further(self) -> None:
        """Take up a change to the imported boxes or to the tiling."""
        self._followed = self._db.fact(REVISION)
        if self._threads and not self._stop.is_set():
            self._embedding.ask()
        if self.snapshots.latest:
            self._publish()

    @property
    def is_embedding(self) -> bool:
        """Whether the model is, or is about to be, at work in this process."""
        is_running = bool(self._threads) and not self._stop.is_set()
        return is_running and self._model.status.is_usable and self.status.state == "indexing"

    def prefer(self, rows: Rows) -> None:
        """Have the model look at these images next."""
        if self.is_embedding:
            self._embedder.prefer(rows)

    def get_default_model(self) -> None:
        """Take up the offer. Asking twice does no more than asking once."""
        if self._model.choose_default():
            self._wants_model = True
            self._embedding.ask()

    def stop(self) -> None:
        self._stop.set()
        self._scanning.ask(awaited=False)
        self._embedding.ask(awaited=False)
        self.duplicates.task.ask(awaited=False)
        self.overviews.task.ask(awaited=False)
        for thread in self._threads:
            thread.join(3)
            # The model ends its batch. A download cannot be stopped, and stores nothing after it.
            if self._model.status.located and not self._model.status.download:
                thread.join(_CLOSING_SECONDS)
        self._spool.clear()

    def _publish(self) -> None:
        """Once the model has been through a collection, later additions wait for it."""
        model, latest = self._model.status, self.snapshots.latest
        in_use = latest.has("model") if latest else model.was_complete
        self.snapshots.publish(model.vectors, awaited=in_use and not model.failure)

    def _watch(self) -> None:
        scan_quietly = partial(self._scanning.ask, awaited=False)
        watch(self._root, lambda: self._indexer.folders, scan_quietly, self._stop)
        # Events cannot be had here, so look as often as a small share of the time allows.
        while not self._stop.wait(max(2, _PAUSE_IN_WALKS * self._indexer.walk_seconds)):
            scan_quietly()

    def _follow_commands(self) -> None:
        """A command beside this server may import boxes, or change the tiling."""
        while not self._stop.wait(_FOLLOWING_SECONDS):
            try:
                if self._db.fact(REVISION) != self._followed:
                    self.follow_further()
            except Exception as error:
                self._report(error)

    def _scan(self) -> float:
        try:
            with naming_damage(self._db.path.parent):
                self._open()
                self._bring_up_to_date()
            self._offline = self._fault = None
            return self._settings.rescan_seconds
        except OfflineError as error:
            self._offline = str(error)
        except Exception as error:
            self.snapshots.fail(error)
            self._report(error)
        return min(_RETRY_SECONDS, self._settings.rescan_seconds)

    def _open(self) -> None:
        database, latest = self._db, self.snapshots.latest
        if latest is None:
            self._model.open_vectors()
        if latest is None or latest.damage:
            self._publish()
            self._embedding.ask(awaited=False)
        if damage := self.snapshots.current().damage:
            raise DamagedError(damage)
        if not self._checked:
            database.check()
            if (imported := Imported.of(database)) and not imported.checksum:
                (check_vectors(database) or imported).save(database)
            self._indexer.signatures.verify()
            self._checked = True

    def _bring_up_to_date(self) -> None:
        database, root, settings = self._db, self._root, self._settings
        if is_other_disk(read_identity(database), database.path.parent, root, settings):
            raise OfflineError(other_disk_message(root))
        if self._has_files:
            retry, self._retry_skipped = self._retry_skipped, False
            self._indexer.run(retry, then=self._ask_for_embeddings)
        record_identity(database, root, settings)

    def _ask_for_embeddings(self) -> None:
        self._has_read, model = True, self._model.status
        unfinished = not model.encoder or (model.vectors and not model.was_complete)
        if model.is_usable and (
            unfinished
            or len(self._embedder.waiting())
            or self._further.has_work()
            or len(self._lacking_regions())
        ):
            self._embedding.ask()

    def _embed(self) -> float | None:
        try:
            try:
                self._get_model()
                self._run_model()
            except ModelError as error:
                self._model.fail(error)
                self._embedding.check_stop()
                self._spool.clear()
                self._publish()  # images that were waiting for the model must not stay hidden
        except Exception as error:
            self._report(error)
            return _RETRY_SECONDS
        return None

    def _get_model(self) -> None:
        """Download it now, so that neither indexing nor a first phrase waits for long."""
        if self._wants_model and self.snapshots.latest:
            self._wants_model = False
            before = self._model.status.vectors
            self._model.locate()
            self._embedding.check_stop()
            model = self._model.status
            if model.failure:
                raise ModelError(model.failure)
            if model.vectors is not before:  # the model's folder holds other weights now
                self._publish()
            if model.encoder:
                model.encoder.fetch()

    def _run_model(self) -> None:
        """Colour and texture come first, so that searching can start within seconds."""
        model = self._model.status
        if not (self._has_read and model.is_usable and model.encoder):
            return
        had_work = len(self._embedder.waiting()) > 0
        needs_scan = self._embedder.run(model.encoder)
        if not len(self._embedder.waiting()):
            self._spool.clear()
            if self._model.status.vectors:
                self._model.complete()
        if had_work or not self.snapshots.current().has("model"):
            self._publish()
        if needs_scan:
            self._scanning.ask()
        vectors = self._model.status.vectors
        finished = not vectors or self._further.run(model.encoder, vectors)
        if finished and len(rows := self._lacking_regions()):
            finished = self._embedder.add_regions(model.encoder, rows)
        if not finished:
            self._embedding.ask()

    def _lacking_regions(self) -> Rows:
        rows = self._embedder.lacking_regions()
        return rows[:0] if self._in_passing and len(rows) > MAX_REGIONS_IN_PASSING else rows

    def _report(self, error: Exception) -> None:
        if not isinstance(error, InterruptedError):
            self._fault = f"Indexing stopped. {error}"
        if not isinstance(error, MorelikeError | OSError):
            _log.error("Indexing failed", exc_info=error)
