"""The background threads that keep a collection in step with its folder."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from typing import Literal

from ..catalog.database import naming_damage
from ..catalog.identity import is_other_disk, other_disk_message, read_identity, record_identity
from ..catalog.imported import Imported, check_vectors, is_imported
from ..errors import DamagedError, MorelikeError
from ..progress import Progress
from ..scanning.watcher import watch
from .embedder import Embedder
from .indexer import Indexer, OfflineError
from .parts import Parts

State = Literal["indexing", "ready", "offline"]

_RETRY_SECONDS = 15
_CLOSING_SECONDS = 60
_PAUSE_IN_WALKS = 30
_log = logging.getLogger(__name__)


class _Chore:
    """Work that can be asked for at any time, also while it is being done."""

    def __init__(self) -> None:
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._asked = self._finished = 0

    @property
    def is_awaited(self) -> bool:
        return self._asked > self._finished

    def ask(self, awaited: bool = True) -> None:
        with self._lock:
            self._asked += awaited
        self._wake.set()

    def repeat(self, work: Callable[[], float | None], stop: threading.Event) -> None:
        """Do `work` whenever asked, or when the seconds that it returned have passed."""
        pause = None
        while True:
            self._wake.wait(pause)
            self._wake.clear()
            if stop.is_set():
                return
            asked = self._asked
            pause = work()
            self._finished = asked


class Upkeep:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._indexer, self._embedder = Indexer(parts), Embedder(parts)
        self._scans, self._embeddings = _Chore(), _Chore()
        self._threads: list[threading.Thread] = []
        self._retry_skipped = self._checked = False
        self._imported = is_imported(parts.database)
        self.offline: str | None = None
        self.fault: str | None = None

    @property
    def state(self) -> State:
        # In the order in which they hand over, so that no gap reads as ready.
        if self._scans.is_awaited or self._indexer.busy:
            return "indexing"
        if self.offline:
            return "offline"
        return "indexing" if self._embeddings.is_awaited else "ready"

    @property
    def progress(self) -> Progress | None:
        scanning = self._indexer.progress
        if scanning and scanning.stage == "comparing":  # the model's work matters more
            return self._embedder.progress or scanning
        if self._scans.is_awaited or self._indexer.busy:
            return self._indexer.progress or Progress(
                "optimising" if self._imported else "scanning"
            )
        return self._embedder.progress

    def start(self, keep_watching: bool) -> None:
        parts, stop = self._parts, self._parts.stop
        self._scans.ask()
        self._threads = [
            threading.Thread(target=self._scans.repeat, args=(self._scan, stop), daemon=True),
            threading.Thread(target=self._embeddings.repeat, args=(self._embed, stop), daemon=True),
        ]
        if keep_watching and parts.settings.watch and not self._imported:
            self._threads.append(threading.Thread(target=self._watch, daemon=True))
        for thread in list(self._threads):  # the first of them adds one that it starts itself
            thread.start()

    def rescan(self, retry_skipped: bool = False) -> None:
        self._retry_skipped |= retry_skipped
        self._scans.ask()
        if self._parts.slot.failure:
            self._parts.slot.ask_to_retry()
            self._embeddings.ask()

    def close(self) -> None:
        self._parts.stop.set()
        self._scans.ask(awaited=False)
        self._embeddings.ask(awaited=False)
        for thread in self._threads:
            thread.join(3)
            # The model ends its batch. A download cannot be stopped, and stores nothing after it.
            if self._parts.slot.settled.is_set() and not self._parts.slot.download:
                thread.join(_CLOSING_SECONDS)

    def _watch(self) -> None:
        parts, scan_quietly = self._parts, partial(self._scans.ask, awaited=False)
        watch(parts.root, lambda: self._indexer.folders, scan_quietly, parts.stop)
        # Events cannot be had here, so look as often as a small share of the time allows.
        while not parts.stop.wait(max(2, _PAUSE_IN_WALKS * self._indexer.walk_seconds)):
            scan_quietly()

    def _scan(self) -> float:
        parts = self._parts
        try:
            with naming_damage(parts.database.path.parent):
                self._bring_up_to_date()
            return parts.settings.rescan_seconds
        except OfflineError as error:
            self.offline = (
                f"The folder {parts.root.name!r} {error}. Nothing has been erased: "
                "everything carries on when it is back."
            )
        except InterruptedError:
            pass
        except Exception as error:
            parts.snapshots.fail(error)
            self._report(error)
        return min(_RETRY_SECONDS, parts.settings.rescan_seconds)

    def _bring_up_to_date(self) -> None:
        parts, database = self._parts, self._parts.database
        if parts.snapshots.latest is None:
            self._open()
        elif parts.snapshots.latest.damage:
            parts.snapshots.publish()  # the file may have been restored
        if damage := parts.snapshots.current().damage:
            raise DamagedError(damage)
        if not self._checked:
            database.check()
            if (imported := Imported.of(database)) and not imported.checksum:
                (check_vectors(database) or imported).save(database)
            self._checked = True
        if is_other_disk(read_identity(database), database.path.parent, parts.root, parts.settings):
            self.offline = other_disk_message(parts.root)
            raise InterruptedError
        if not self._imported:
            retry, self._retry_skipped = self._retry_skipped, False
            self._indexer.run(retry, then=self._ask_for_embeddings)
        record_identity(database, parts.root, parts.settings)
        self.offline = self.fault = None

    def _open(self) -> None:
        parts = self._parts
        if not self._imported:
            parts.stores.verify()
            parts.slot.open_store()
        parts.snapshots.publish()
        (getting := threading.Thread(target=self._get_model, daemon=True)).start()
        self._threads.append(getting)
        parts.stores.drop_outdated_features()

    def _get_model(self) -> None:
        slot, snapshots = self._parts.slot, self._parts.snapshots
        store = slot.store
        slot.locate()
        if self._parts.stop.is_set():
            return
        if slot.store is not store:  # the model's folder holds other weights now
            snapshots.publish()
        slot.fetch()
        if slot.failure and not self._parts.stop.is_set():
            self._parts.spool.clear()
            snapshots.publish()  # images that were waiting for the model must not stay hidden

    def _ask_for_embeddings(self) -> None:
        if self._embedder.has_work:
            self._embeddings.ask()

    def _embed(self) -> float | None:
        try:
            if self._embedder.run():
                self._scans.ask()
        except InterruptedError:
            pass
        except Exception as error:
            self._report(error)
            return _RETRY_SECONDS
        return None

    def _report(self, error: Exception) -> None:
        self.fault = f"Indexing stopped. {error}"
        if not isinstance(error, MorelikeError | OSError):
            _log.error("Indexing failed", exc_info=error)
