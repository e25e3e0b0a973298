"""Which pairs of shots are the same: asked of the workers once, and remembered by content."""

import time
from collections.abc import Iterable

from ..decoding.files import InaccessibleError
from ..decoding.workers import Workers
from ..paths import on_disk
from ..progress import Progress
from ..similar.shot_pairs import Shot, compare
from .parts import Parts

Pair = tuple[int, int]  # of rows

_COMMIT_SECONDS = 0.5


class Verdicts:
    def __init__(self, parts: Parts) -> None:
        self._root, self._settings, self._db = parts.root, parts.settings, parts.database
        self._stop = parts.stop
        self._workers = Workers(self._settings.workers, self._settings.decode_seconds, True)

    def of(self, pair: Pair) -> bool | None:
        """Whether the two are the same, or None if they have not been compared."""
        query = """
            SELECT same FROM images AS a, images AS b, verdicts WHERE a.row = ? AND b.row = ?
            AND first = min(a.described, b.described) AND second = max(a.described, b.described)
        """
        same = self._db.value(query, pair)
        return None if same is None else bool(same)

    def reach(self, pairs: Iterable[Pair], progress: Progress, deadline: float) -> None:
        """Compare pairs until the deadline. Raises InterruptedError when told to stop."""
        jobs = ((self._shot(first), self._shot(second)) for first, second in pairs)
        reached: list[tuple[bytes, bytes, bool]] = []
        due = time.monotonic() + _COMMIT_SECONDS
        for shots, outcome in self._workers.map(compare, jobs):
            if self._stop.is_set():
                raise InterruptedError
            # A file that is out of reach gets no verdict, so that it is tried again.
            if not isinstance(outcome, InaccessibleError):
                first, second = sorted(shot.content for shot in shots)
                reached.append((first, second, outcome is True))
            progress.done += 1
            if time.monotonic() >= due:
                self._store(reached)
                reached, due = [], time.monotonic() + _COMMIT_SECONDS
            if time.monotonic() >= deadline:
                break
        self._store(reached)

    def close(self) -> None:
        self._workers.close()

    def _shot(self, row: int) -> Shot:
        query = "SELECT path, described FROM images WHERE row = ?"
        ((path, content),) = self._db.execute(query, [row])
        return Shot(on_disk(self._root, path), content, self._settings.max_pixels)

    def _store(self, reached: list[tuple[bytes, bytes, bool]]) -> None:
        with self._db.transaction():
            self._db.execute_many("REPLACE INTO verdicts VALUES (?, ?, ?)", reached)
