"""One pass over a folder: bring the catalog and the colour and texture vectors up to date."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.metadata import version
from typing import TypeVar

import numpy as np

from ..catalog.changes import Changes, find_changes
from ..catalog.exclusions import noting_idle_patterns, stored_patterns
from ..catalog.images import Catalog
from ..catalog.matching import Content, Matcher
from ..decoding.files import InaccessibleError
from ..decoding.kinds import kind_of, media_type
from ..decoding.workers import Workers
from ..encoders.extraction import Extract, Job, extract, hash_file
from ..errors import UnreadableError
from ..paths import on_disk
from ..progress import Progress
from ..scanning.walk import File, Listing, Walk
from . import bursts
from .cluster import ClusterWorkers
from .parts import Parts
from .rereading import outdated_rows

_T = TypeVar("_T")
_COMMIT_FILES, _COMMIT_SECONDS = 128, 0.5
_MODEL_WAIT_SECONDS = 3
_COMPARING_SECONDS, _COMPARING_IN_WALKS = 60, 30


class OfflineError(Exception):
    """The folder is absent or empty, as when its drive is unplugged."""


class Indexer:
    def __init__(self, parts: Parts) -> None:
        self._root, self._settings, self._db = parts.root, parts.settings, parts.database
        self._stores, self._slot, self._snapshots = parts.stores, parts.slot, parts.snapshots
        self._parts, self._spool, self._stop = parts, parts.spool, parts.stop
        self._catalog, self._matcher = Catalog(self._db), Matcher(self._db)
        self.progress: Progress | None = None
        self.busy = False  # the scan found work
        self.walk_seconds = 0.0
        self.folders = frozenset[str]()  # that the last scan listed
        self._unpublished = False

    def run(self, retry_skipped: bool, then: Callable[[], None]) -> None:
        """Call `then` once the vectors are up to date, while still busy, and before the bursts.

        Raises OfflineError having erased nothing, and InterruptedError when told to stop.
        """
        try:
            self._reconsider_skipped(retry_skipped)
            while True:
                self._catch_up()
                then()
                # Comparing may take hours, and new files should not wait that long.
                seconds = max(_COMPARING_SECONDS, _COMPARING_IN_WALKS * self.walk_seconds)
                due = self._db.fact("bursts_due")
                if not (due and bursts.regroup(self._parts, seconds, self._show)):
                    return
        finally:
            self.progress, self.busy = None, False

    def _catch_up(self) -> None:
        if self._db.fact("pairs_due"):
            with self._db.transaction():
                self._matcher.join_split_pairs()
                self._db.set_fact("pairs_due", False)
            self._unpublished = True
        changes = self._scan()
        if changes.fresh or changes.gone or self._undescribed():
            self.busy = self._unpublished = True
            self._apply(changes)
        if self._unpublished:  # perhaps by a pass that failed midway
            self._snapshots.publish()
            self._unpublished = False

    def _show(self, progress: Progress) -> None:
        self.progress, self.busy = progress, True

    def _reconsider_skipped(self, anyway: bool) -> None:
        settings = self._settings
        limits = [version("morelike"), settings.max_pixels, settings.decode_seconds]
        if anyway or self._db.fact("limits") != limits:
            with self._db.transaction():
                self._db.execute("UPDATE files SET stamp = NULL WHERE reason IS NOT NULL")
                self._db.set_fact("limits", limits)

    def _scan(self) -> Changes:
        self.progress = Progress("scanning")
        listings = noting_idle_patterns(
            self._db, self._walk_or_go_offline(stored_patterns(self._db))
        )
        began = time.monotonic()
        changes = find_changes(self._db, self._noting_folders(listings), self.progress, self._stop)
        self.walk_seconds = time.monotonic() - began
        if not changes.files and self._db.value("SELECT 1 FROM images WHERE present"):
            self._go_offline_if_empty()
        self._db.set_fact("videos", changes.videos)
        return changes

    def _noting_folders(self, listings: Iterable[Listing]) -> Iterator[Listing]:
        folders = []
        for listing in listings:
            folders.append(listing.folder)
            yield listing
        self.folders = frozenset(folders)

    def _walk_or_go_offline(self, exclude: Sequence[str] = ()) -> Iterator[Listing]:
        try:
            yield from Walk(self._root, exclude)
        except OSError as error:
            raise OfflineError(f"cannot be reached ({error.strerror})") from error

    def _go_offline_if_empty(self) -> None:
        files = (file for listing in self._walk_or_go_offline() for file in listing.files)
        if not any(map(self._is_picture, files)):
            raise OfflineError("has no pictures in it")

    def _apply(self, changes: Changes) -> None:
        self._db.set_fact("bursts_due", True)
        for paths in self._in_commits(changes.gone + [file.path for file in changes.fresh]):
            with self._db.transaction():
                self._matcher.doubt(paths)
        # Moved files are claimed first, so that their images never seem to go missing.
        unknown = self._recognise(changes.fresh)
        for paths in self._in_commits(changes.gone):
            with self._db.transaction():
                for path in paths:
                    self._matcher.remove(path)
        # RAWs last: a JPEG that is a copy of a known image does not look for its other half.
        self._read(sorted(unknown, key=lambda file: kind_of(file.path) == "raw"))
        self._read(self._undescribed())

    def _recognise(self, files: list[File]) -> list[File]:
        """Settle the files that need no decoding, and return the rest."""
        self.progress = progress = Progress("scanning", len(files))
        unknown = []
        looked_at = ((file, self._is_picture(file), self._known_content(file)) for file in files)
        for group in self._in_commits(looked_at):
            with self._db.transaction():
                for file, is_picture, content in group:
                    if content:
                        self._matcher.attach(file, content)
                    elif is_picture:
                        unknown.append(file)
                    else:
                        self._matcher.skip(file.path, file.stamp, file.problem)
            progress.done += len(group)
        return unknown

    def _is_picture(self, file: File) -> bool:
        """Go by the extension or, if there is none, by the first bytes."""
        if file.problem or kind_of(file.path):
            return not file.problem
        return media_type(on_disk(self._root, file.path)).startswith("image/")

    def _known_content(self, file: File) -> Content | None:
        if not self._db.value("SELECT 1 FROM contents WHERE size = ?", [file.size]):
            return None
        with suppress(OSError, UnreadableError):
            content = hash_file(on_disk(self._root, file.path))
            pixels = self._db.value("SELECT pixels FROM contents WHERE hash = ?", [content])
            return Content(content, pixels) if pixels else None
        return None

    def _undescribed(self) -> list[File]:
        """Return the main files of the images whose vectors are absent, damaged or outdated."""
        present = self._catalog.present()
        rows = np.union1d(
            np.flatnonzero(present & ~self._stores.valid(len(present))),
            self._db.integers("SELECT row FROM images WHERE stale"),
        )
        rows = np.union1d(rows, outdated_rows(self._db, self._root, self._stop))
        query = """
            SELECT path, size, coalesce(stamp, 0) FROM images JOIN files USING (path)
            JOIN contents ON hash = content WHERE row = ?
        """
        return [File(*file) for row in rows.tolist() for file in self._db.execute(query, [row])]

    def _read(self, files: list[File]) -> None:
        if not files:
            return
        self._slot.settled.wait(_MODEL_WAIT_SECONDS)
        self.progress = progress = Progress("reading", len(files))
        with closing(self._extract(map(self._job, files))) as outcomes:
            for group in self._in_commits(zip(files, outcomes, strict=True)):
                self._record(group)
                progress.done += len(group)
                self._snapshots.publish_if_due()

    def _extract(self, jobs: Iterable[Job]) -> Generator[Extract | UnreadableError, None, None]:
        settings = self._settings
        if settings.cluster:
            with closing(ClusterWorkers(settings, self._stop)) as cluster:
                yield from cluster.extract(jobs)
        else:
            with closing(Workers(settings.workers, settings.decode_seconds, True)) as workers:
                yield from (outcome for _, outcome in workers.map(extract, jobs))

    def _job(self, file: File) -> Job:
        source = None if self._slot.failure or self._settings.cluster else self._slot.source
        location = on_disk(self._root, file.path)
        return Job(location, self._settings.max_pixels, source.input if source else None)

    def _record(self, group: list[tuple[File, Extract | UnreadableError]]) -> None:
        described: dict[int, Extract] = {}
        with self._db.transaction():
            for file, outcome in group:
                if isinstance(outcome, UnreadableError):
                    self._record_failure(file, outcome)
                    continue
                content = Content(outcome.content_hash, outcome.pixel_hash, outcome.taken_at)
                row = self._matcher.attach(file, content)
                if self._db.value("SELECT path FROM images WHERE row = ?", [row]) == file.path:
                    described[row] = outcome
            changed = self._stores.describe(list(described.items()))
        if changed:
            self._snapshots.forget(changed)
        for row, outcome in described.items():
            if not (self._slot.store and self._slot.store.has(row)):
                self._spool.put(row, outcome.content_hash, outcome.model_pixels)

    def _record_failure(self, file: File, error: UnreadableError) -> None:
        reason = str(error)
        try:
            with on_disk(self._root, file.path).open("rb") as opened:
                opened.read(1)
        except FileNotFoundError:
            self._go_offline_if_empty()
            self._matcher.remove(file.path)
        except OSError:
            self._matcher.skip(file.path, None, reason)  # may pass, so it is tried at every scan
        else:
            stamp = None if isinstance(error, InaccessibleError) else file.stamp
            self._matcher.skip(file.path, stamp, reason)

    def _in_commits(self, items: Iterable[_T]) -> Iterator[list[_T]]:
        """Cut work into short transactions, so that a label never waits long for its turn."""
        group: list[_T] = []
        due = time.monotonic() + _COMMIT_SECONDS
        for item in items:
            if self._stop.is_set():
                raise InterruptedError
            group.append(item)
            if len(group) >= _COMMIT_FILES or time.monotonic() >= due:
                yield group
                group, due = [], time.monotonic() + _COMMIT_SECONDS
        if group:
            yield group
