"""A pool of processes in which a file that hangs or crashes its decoder costs that file only."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from ..errors import MorelikeError, UnreadableError
from .worker_process import ProcessDiedError, ProcessHungError, StartError, WorkerProcess

J = TypeVar("J")
R = TypeVar("R")

_READ_AHEAD_PER_PROCESS = 32


class ClosedError(MorelikeError):
    """The pool was closed under a job, which says nothing about the job."""

    status = 503

    def __init__(self, message: str = "morelike is shutting down.") -> None:
        super().__init__(message)


class Workers:
    """Runs module-level functions on picklable jobs. Processes start when first needed."""

    def __init__(self, count: int | None, timeout: float, background: bool = False) -> None:
        self._wanted = count
        self._timeout = timeout
        self._background = background
        self._changed = threading.Condition()
        self._processes: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._lent = 0
        self._reserved = False  # for one job alone
        self._closed = False
        self._starter = ThreadPoolExecutor(1, thread_name_prefix="worker starter")

    @cached_property
    def count(self) -> int:
        """By default, the cores that this process may run on, within its container's quota."""
        from joblib import cpu_count

        return self._wanted or int(cpu_count())

    def map(
        self, function: Callable[[J], R], jobs: Iterable[J]
    ) -> Iterator[tuple[J, R | UnreadableError]]:
        """Yield each job with its result, in order. Raises ClosedError once closed."""
        threads = ThreadPoolExecutor(self.count, thread_name_prefix="worker jobs")
        pending: deque[tuple[J, Future[R]]] = deque()
        remaining = iter(jobs)
        try:
            while True:
                for job in islice(remaining, self.count * _READ_AHEAD_PER_PROCESS - len(pending)):
                    pending.append((job, threads.submit(self.call, function, job)))
                if not pending:
                    return
                job, future = pending.popleft()
                outcome: R | UnreadableError
                try:
                    outcome = future.result()
                except UnreadableError as error:
                    outcome = error
                yield job, outcome
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def call(self, function: Callable[[J], R], job: J) -> R:
        """Run one job, from any thread. Raises UnreadableError."""
        outcome = self._outcome(function, job)
        if isinstance(outcome, MorelikeError):
            raise outcome
        if isinstance(outcome, MemoryError):
            raise UnreadableError(
                "There was not enough memory to decode it. Allow more, or save a smaller copy."
            )
        if isinstance(outcome, Exception):
            raise UnreadableError(f"Reading it failed unexpectedly ({outcome}). Please report it.")
        result: R = outcome
        return result

    def close(self) -> None:
        """End every process at once, from any thread."""
        with self._changed:
            self._closed = True
            for process in self._processes:
                process.kill()
            self._changed.notify_all()
        self._starter.shutdown()

    def _outcome(self, function: Callable[[J], R], job: J) -> Any:
        """A death may be another job's fault, when memory ran out. So it is tried again, alone."""
        failure: MorelikeError = StartError("The decoding processes die as they start.")
        for alone in (False, True):
            started = False
            try:
                with self._process(alone) as process:
                    process.prepare(function)
                    started = True
                    return process.run(function, job, self._timeout)
            except ProcessHungError:
                if started:
                    failure = UnreadableError(
                        f"Decoding took over {self._timeout:g} seconds. If the file is sound, "
                        "raise MORELIKE_DECODE_SECONDS."
                    )
                break
            except ProcessDiedError:
                if started and alone:
                    failure = UnreadableError(
                        "The decoder crashed on it: the file is damaged, or memory ran out. "
                        "If another program opens it, save it anew from there."
                    )
        raise ClosedError if self._closed else failure

    @contextmanager
    def _process(self, alone: bool) -> Iterator[WorkerProcess]:
        """Borrow a process, which is replaced if anything goes wrong while it is out."""
        process = None
        with self._changed:
            self._wait_until(lambda: not self._reserved and self._lent < self.count)
            self._reserved = alone
            self._lent += 1
        try:
            with self._changed:
                if alone:
                    self._wait_until(lambda: self._lent == 1)
                    while self._idle:
                        self._discard(self._idle.pop())
                process = self._idle.pop() if self._idle else self._start()
            yield process
            with self._changed:
                self._idle.append(process)
                process = None
        finally:
            with self._changed:
                if process:
                    self._discard(process)
                self._lent -= 1
                self._reserved &= not alone
                self._changed.notify_all()

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        self._changed.wait_for(lambda: self._closed or condition())
        if self._closed:
            raise ClosedError

    def _start(self) -> WorkerProcess:
        if self._closed:
            raise ClosedError
        process = WorkerProcess(self._background, self._starter)
        self._processes.add(process)
        return process

    def _discard(self, process: WorkerProcess) -> None:
        process.kill()
        self._processes.remove(process)
