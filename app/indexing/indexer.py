"""One pass over a folder: bring the catalog and the colour and texture vectors up to date."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from importlib.metadata import version

import numpy as np

from ..catalog.exclusions import noting_idle_patterns, stored_patterns
from ..catalog.files import Changes, Files
from ..catalog.first_scan import noting_first_scan
from ..catalog.images import Catalog
from ..catalog.matching import Content, Matcher
from ..catalog.readings import stale_rows, store_readings
from ..catalog.turns import Look, follow_changes
from ..decoding.files import InaccessibleError
from ..decoding.kinds import kind_of, media_type
from ..encoders.extraction import Extract, Job, extract, hash_file
from ..errors import UnreadableError
from ..paths import on_disk, thumbnail_file
from ..progress import Progress
from ..scanning.walk import File, Listing, Walk
from ..similar.burst_candidates import SIGNATURE_SIZE
from ..vectors.vector_file import VectorFile, delete_checksums
from . import bursts, metadata
from .cluster import ClusterWorkers
from .context import Context
from .rereading import outdated_rows, was_misread
from .task import in_commits

_MODEL_WAIT_SECONDS = 3
_COMPARING_SECONDS, _COMPARING_IN_WALKS = 60, 30


class OfflineError(Exception):
    """The folder is absent, empty or another one, as when its drive is unplugged."""


class Indexer:
    def __init__(self, context: Context) -> None:
        self._context, self._task, self._db = context, context.task, context.database
        self._root, self._settings = context.root, context.settings
        self._catalog, self._files = Catalog(self._db), Files(self._db)
        self._matcher = Matcher(self._db)
        self._appearance = context.snapshots.first_set.file
        self.signatures = VectorFile(self._db, "signatures", SIGNATURE_SIZE, np.uint8)
        self.walk_seconds = 0.0
        self.folders = frozenset[str]()  # that the last scan listed
        self._unpublished = False

    def run(self, retry_skipped: bool, then: Callable[[], None]) -> None:
        """Call `then` once the vectors are up to date, while still busy, and before the bursts.

        Raises OfflineError having erased nothing, and InterruptedError when told to stop.
        """
        self._reconsider_skipped(retry_skipped)
        while True:
            with noting_first_scan(self._db):
                self._catch_up()
            then()
            # Comparing may take hours, and new files should not wait that long.
            seconds = max(_COMPARING_SECONDS, _COMPARING_IN_WALKS * self.walk_seconds)
            due = self._db.fact("bursts_due")
            if not (due and bursts.regroup(self._context, self.signatures.array(), seconds)):
                return

    def _catch_up(self) -> None:
        if self._db.fact("pairs_due"):
            with self._db.transaction():
                self._matcher.join_split_pairs()
                self._db.set_fact("pairs_due", False)
            self._unpublished = True
        changes = self._scan()
        metadata.note_sidecars(self._context, changes.sidecars)
        if changes.fresh or changes.gone or self._undescribed():
            self._unpublished = True
            self._task.report(Progress("scanning", len(changes.fresh)))
            self._apply(changes)
        self._unpublished |= metadata.read_unread(self._context)
        if self._unpublished:  # perhaps by a pass that failed midway
            self._context.publish()
            self._unpublished = False

    def _reconsider_skipped(self, anyway: bool) -> None:
        settings = self._settings
        limits = [version("morelike"), settings.max_pixels, settings.decode_seconds]
        if anyway or self._db.fact("limits") != limits:
            with self._db.transaction():
                self._files.retry_skipped()
                self._db.set_fact("limits", limits)

    def _scan(self) -> Changes:
        began, progress, folders = time.monotonic(), Progress("scanning"), set()
        changes, walk = self._files.start_comparing(), self._walk_or_go_offline
        for listing in noting_idle_patterns(self._db, walk(stored_patterns(self._db))):
            self._task.check_stop()
            self._files.compare(listing, changes)
            self._task.report(progress.plus(changes.files), is_work=False)
            folders.add(listing.folder)
        for folder in list(changes.unvisited):
            self._files.compare(Listing(folder), changes)
        self.folders, self.walk_seconds = frozenset(folders), time.monotonic() - began
        if not changes.files and self._catalog.present().any():
            self._go_offline_if_empty()
        self._db.set_fact("videos", changes.videos)
        return changes

    def _walk_or_go_offline(self, exclude: Sequence[str] = ()) -> Iterator[Listing]:
        try:
            yield from Walk(self._root, exclude)
        except OSError as error:
            raise self._offline(f"cannot be reached ({error.strerror})") from error

    def _go_offline_if_empty(self) -> None:
        files = (file for listing in self._walk_or_go_offline() for file in listing.files)
        if not any(map(self._is_picture, files)):
            raise self._offline("has no pictures in it")

    def _offline(self, cause: str) -> OfflineError:
        return OfflineError(
            f"The folder {self._root.name!r} {cause}. Nothing has been erased: "
            "everything carries on when it is back."
        )

    def _apply(self, changes: Changes) -> None:
        self._db.set_fact("bursts_due", True)
        for paths in in_commits(changes.gone + [file.path for file in changes.fresh], self._task):
            with self._db.transaction():
                self._matcher.doubt(paths)
        # Moved files are claimed first, so that their images never seem to go missing.
        unknown = self._recognise(changes.fresh)
        for paths in in_commits(changes.gone, self._task):
            with self._db.transaction():
                for path in paths:
                    self._matcher.remove(path)
        # RAWs last: a JPEG that is a copy of a known image does not look for its other half.
        self._read(sorted(unknown, key=lambda file: kind_of(file.path) == "raw"))
        self._read(self._undescribed())

    def _recognise(self, files: list[File]) -> list[File]:
        """Settle the files that need no decoding, and return the rest."""
        progress, unknown = Progress("scanning", len(files)), []
        looked_at = ((file, self._is_picture(file), self._known_content(file)) for file in files)
        for group in in_commits(looked_at, self._task):
            with self._db.transaction():
                for file, is_picture, content in group:
                    if content:
                        self._matcher.attach(file, content)
                    elif is_picture:
                        unknown.append(file)
                    else:
                        self._matcher.skip(file.path, file.fingerprint, file.problem)
            self._task.report(progress := progress.plus(len(group)))
        return unknown

    def _is_picture(self, file: File) -> bool:
        """Go by the extension or, if there is none, by the first bytes."""
        if file.problem or kind_of(file.path):
            return not file.problem
        return media_type(on_disk(self._root, file.path)).startswith("image/")

    def _known_content(self, file: File) -> Content | None:
        if not self._files.knows_size(file.size):
            return None
        with suppress(OSError, UnreadableError):
            content = hash_file(on_disk(self._root, file.path))
            pixels = self._files.pixel_hash(content)
            return Content(content, pixels) if pixels else None
        return None

    def _undescribed(self) -> list[File]:
        """Return the main files of the images whose vectors are absent, damaged or outdated."""
        present = self._catalog.present()
        valid = self._appearance.valid(len(present)) & self.signatures.valid(len(present))
        rows = np.union1d(np.flatnonzero(present & ~valid), stale_rows(self._db)).tolist()
        return self._files.main_files(sorted({*rows, *outdated_rows(self._context)}))

    def _read(self, files: list[File]) -> None:
        if not files:
            return
        self._context.model(_MODEL_WAIT_SECONDS)
        self._task.report(progress := Progress("reading", len(files)))
        with closing(self._extract(map(self._job, files))) as outcomes:
            for group in in_commits(zip(files, outcomes, strict=True), self._task):
                self._record(group)
                self._task.report(progress := progress.plus(len(group)))
                self._context.publish_if_due()

    def _extract(self, jobs: Iterable[Job]) -> Generator[Extract | UnreadableError, None, None]:
        if self._settings.cluster:
            with closing(ClusterWorkers(self._settings, self._task.check_stop)) as cluster:
                yield from cluster.extract(jobs)
        else:
            with closing(self._context.workers()) as workers:
                yield from (outcome for _, outcome in workers.map(extract, jobs))

    def _job(self, file: File) -> Job:
        model = self._context.model(0)
        encoder = None if model.failure or self._settings.cluster else model.encoder
        location = on_disk(self._root, file.path)
        wanted, sidecars = (
            encoder.source.input if encoder else None,
            metadata.sidecars_of(self._context, file.path),
        )
        return Job(location, self._settings.max_pixels, wanted, sidecars)

    def _record(self, group: list[tuple[File, Extract | UnreadableError]]) -> None:
        described: dict[int, Extract] = {}
        with self._db.transaction():
            for file, outcome in group:
                if isinstance(outcome, UnreadableError):
                    self._record_failure(file, outcome)
                    continue
                content = Content(
                    outcome.content_hash, outcome.pixel_hash, outcome.gathered.file_time
                )
                row = self._matcher.attach(file, content)
                if self._catalog.path_of(row) == file.path:
                    described[row] = outcome
            changed = [row for row, found in described.items() if self._has_changed(row, found)]
            delete_checksums(self._db, changed)
            follow_changes(self._db, self._looks(changed, described))
            self._appearance.write(list(described), [e.appearance for e in described.values()])
            self.signatures.write(list(described), [e.signature for e in described.values()])
            store_readings(self._db, list(described.items()))
            metadata.store_if_alone(self._context, described)
        embedded = self._context.model(0).vectors
        if changed:
            if embedded:
                embedded.file.discard(changed)
            self._context.snapshots.forget(changed)
        for row, outcome in described.items():
            if not (embedded and embedded.file.has(row)):
                self._context.spool.put(row, outcome.content_hash, outcome.model_pixels)

    def _has_changed(self, row: int, found: Extract) -> bool:
        """Whether it looks different, as after a rotation. Then no model's vector of it counts."""
        before, signatures = self._catalog.contents_of(row), self.signatures
        if before and was_misread(self._context, row, found):
            with suppress(OSError):
                thumbnail_file(self._db.path.parent, before.hex()).unlink()
            return True
        return before not in (None, found.content_hash) and not (
            signatures.has(row) and np.array_equal(signatures.array()[row], found.signature)
        )

    def _looks(self, rows: list[int], found: dict[int, Extract]) -> dict[int, tuple[Look, Look]]:
        """Before and after. Without a stored signature, only the shape can tell."""
        looks = {}
        for image in self._catalog.images(rows):
            row, new = image.row, found[image.row]
            old = self.signatures.array()[row] if self.signatures.has(row) else new.signature
            before = Look.of(old, image.width, image.height)
            looks[row] = before, Look.of(new.signature, new.width, new.height)
        return looks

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
            fingerprint = None if isinstance(error, InaccessibleError) else file.fingerprint
            self._matcher.skip(file.path, fingerprint, reason)
