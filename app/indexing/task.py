"""Background work that can be asked for at any time, also while it is being done."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..progress import Progress

_T = TypeVar("_T")
_COMMIT_SECONDS = 0.5


class Task:
    """Tasks that share a `lock` can be read at one moment, so a handover shows no gap."""

    def __init__(self, lock: threading.Lock, stop: threading.Event) -> None:
        self._lock, self._stop, self._wake = lock, stop, threading.Event()
        self._asked = self._finished = 0
        self._found_work = False
        self.has_thread = False  # until it has, whoever needs the work does it
        self.progress: Progress | None = None

    @property
    def is_awaited(self) -> bool:
        return self._found_work or self._asked > self._finished

    @property
    def is_asked(self) -> bool:
        """Whether it was asked for again, since the run that is under way began."""
        return self._wake.is_set()

    def ask(self, awaited: bool = True) -> None:
        with self._lock:
            self._asked += awaited
        self._wake.set()

    def report(self, progress: Progress, is_work: bool = True) -> None:
        """A run that nobody awaits shows only once it has found work."""
        with self._lock:
            self.progress = progress
            self._found_work |= is_work

    def check_stop(self) -> None:
        """Call often. Finished work is kept."""
        if self._stop.is_set():
            raise InterruptedError

    def repeat(self, work: Callable[[], float | None]) -> None:
        """Do `work` whenever asked, or when the seconds that it returned have passed."""
        pause, self.has_thread = None, True
        while True:
            self._wake.wait(pause)
            self._wake.clear()
            if self._stop.is_set():
                return
            asked = self._asked
            pause = work()
            with self._lock:
                self._finished, self._found_work, self.progress = asked, False, None


def in_commits(items: Iterable[_T], task: Task, most: int = 128) -> Iterator[list[_T]]:
    """Cut work into short transactions, so that a label never waits long for its turn."""
    group: list[_T] = []
    due = time.monotonic() + _COMMIT_SECONDS
    for item in items:
        task.check_stop()
        group.append(item)
        if len(group) >= most or time.monotonic() >= due:
            yield group
            group, due = [], time.monotonic() + _COMMIT_SECONDS
    if group:
        yield group
