"""Looking for edited copies, when somebody asks: sign what is new, find candidates, verify them."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np
import scipy
from numpy.typing import NDArray

from ..catalog import duplicates as stored
from ..catalog.images import Catalog
from ..decoding.files import InaccessibleError
from ..decoding.workers import Workers
from ..errors import ConflictError, MorelikeError, UnreadableError
from ..progress import Progress, Report
from ..similar.duplicate_candidates import find_candidates
from ..similar.duplicate_groups import Judged
from ..similar.duplicate_jobs import Pair, Signed, sign, verify
from ..similar.duplicate_verdicts import Likeness, Verdict
from ..similar.shot_pairs import Shot
from .bursts import shot_of
from .context import Context
from .task import Task, in_commits

# These bound the comparisons for each image, however many others look like it.
_MOST_FAILURES, _ENOUGH_LINKS = 3, 2
_MARKED_AT_ONCE = 20_000

_log = logging.getLogger(__name__)


class DuplicateFinder:
    """In a server it works in a thread of the supervisor's, and otherwise in the caller's."""

    def __init__(self, context: Context) -> None:
        self._context, self.task = context, context.task
        self.failure: str | None = None

    def keep_finding(self) -> None:
        self.task.repeat(self._find_or_fail)

    def finish(self, report: Report) -> None:
        """Return once every image that can be read has been compared."""
        if not stored.uncompared_count(self._context.database):
            return
        if not self.task.has_thread:
            _Pass(self._context, Task(threading.Lock(), threading.Event()), report).run()
            return
        self.task.ask()
        while self.task.is_awaited:
            self.task.check_stop()
            time.sleep(0.05)
        if self.failure:
            raise ConflictError(self.failure)

    def _find_or_fail(self) -> None:
        self.failure = None
        try:
            _Pass(self._context, self.task, self.task.report).run()
        except Exception as error:
            self.failure = str(error) or "The search for duplicates was stopped."
            if not isinstance(error, MorelikeError | OSError):
                _log.error("Looking for duplicates failed", exc_info=error)


class _Pass:
    """What it has done is kept, so that a pass that is stopped loses little."""

    def __init__(self, context: Context, task: Task, report: Report) -> None:
        self._context, self._db, self._task, self._report = context, context.database, task, report

    def run(self) -> None:
        if not stored.uncompared_count(self._db):
            return
        if not Catalog(self._db).has_any_file(self._context.root):
            raise ConflictError("The pictures' files are out of reach, so they cannot be compared.")
        stored.forget_changed(self._db)
        with closing(self._context.workers()) as workers:
            self._sign(workers)
            if not stored.has_work(self._db):
                return
            stored.store_judged(self._db, stored.same_pixels(self._db))
            fresh, candidates = self._candidates()
            done = sorted(set(fresh) - self._verify(workers, candidates))
        for start in range(0, len(done), _MARKED_AT_ONCE):
            stored.mark_compared(self._db, done[start : start + _MARKED_AT_ONCE])

    def _sign(self, workers: Workers) -> None:
        rows = stored.unsigned_rows(self._db).tolist()
        self._report(progress := Progress("signing", len(rows)))
        outcomes = workers.map(sign, (shot_of(self._context, row) for row in rows))
        for group in in_commits(zip(rows, outcomes, strict=True), self._task, 1024):
            found = [
                (row, shot.content, outcome if isinstance(outcome, Signed) else None)
                for row, (shot, outcome) in group
                if not _may_pass(outcome, shot)
            ]
            stored.store_signatures(self._db, found)
            # The first took as long as the workers took to start, and would spoil the estimate.
            first = Progress("signing", len(rows), len(group))
            self._report(progress := progress.plus(len(group)) if progress.done else first)

    def _candidates(self) -> tuple[list[int], NDArray[np.void]]:
        rows, fresh, signatures = stored.stored_signatures(self._db)
        progress = Progress("pairing", int(fresh.sum()))

        def advance(count: int) -> None:
            nonlocal progress
            self._task.check_stop()
            self._report(progress := progress.plus(count))

        candidates = find_candidates(signatures, fresh, advance)
        for end in ("first", "second"):
            candidates[end] = rows[candidates[end]]
        return rows[fresh].tolist(), candidates

    def _verify(self, workers: Workers, candidates: NDArray[np.void]) -> set[int]:
        """Return the rows of the pairs that were out of reach, to be tried again."""
        known, unreached = _Known(), set[int]()
        for judged in stored.stored_judged(self._db):
            known.add(*judged)
        progress, sent = Progress("verifying", len(candidates)), []
        shot = partial(shot_of, self._context)

        def jobs() -> Iterator[Pair]:
            nonlocal progress
            for first, second, _, laying in candidates:
                self._report(progress := progress.plus(1))
                if known.wants(pair := (int(first), int(second))):
                    sent.append(pair)
                    yield Pair(shot(pair[0]), shot(pair[1]), laying)

        def verdicts() -> Iterator[Judged]:
            for at, (pair, outcome) in enumerate(workers.map(verify, jobs())):
                if _may_pass(outcome, pair.first):
                    unreached.update(sent[at])
                    continue
                verdict = (
                    Verdict(Likeness.UNRELATED) if isinstance(outcome, UnreadableError) else outcome
                )
                known.add(*sent[at], verdict)
                yield *sent[at], verdict

        for group in in_commits(verdicts(), self._task):
            stored.store_judged(self._db, group)
        return unreached


def _may_pass(outcome: object, shot: Shot) -> bool:
    """An indexed file can be decoded, so a failure says nothing. An imported one may not."""
    return isinstance(outcome, UnreadableError if shot.content else InaccessibleError)


class _Known:
    """The verdicts so far, which tell whether one more would add anything."""

    def __init__(self) -> None:
        self._pairs: set[tuple[int, int]] = set()
        self._groups = scipy.cluster.hierarchy.DisjointSet()
        self._links, self._failures = Counter[int](), Counter[int]()

    def add(self, first: int, second: int, verdict: Verdict) -> None:
        self._pairs.add((first, second))
        (self._links if verdict.is_duplicate else self._failures).update((first, second))
        if verdict.is_duplicate:
            self._groups.add(first)
            self._groups.add(second)
            self._groups.merge(first, second)

    def wants(self, pair: tuple[int, int]) -> bool:
        if pair in self._pairs or all(self._failures[row] >= _MOST_FAILURES for row in pair):
            return False
        is_linked = all(self._links[row] >= _ENOUGH_LINKS for row in pair)
        return not (is_linked and self._groups.connected(*pair))
