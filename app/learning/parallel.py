"""Scoring many rows on every core."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from ..arrays import Floats

_CHUNK = 512
_TASKS_PER_CORE = 8
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


class _OwnThreads:
    """While anyone is inside, BLAS has one thread, and ours share out the work instead.

    BLAS's threads spin between a round's many small products, and their number changes rounding.
    That number is the whole process's, so it is put back when the last caller leaves.
    """

    def __init__(self) -> None:
        self._lock, self._callers, self._held = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[ThreadPoolExecutor]:
        with self._lock:
            if not self._callers:
                self._held.enter_context(_libraries().limit(limits=1, user_api="blas"))
                self._threads = self._held.enter_context(ThreadPoolExecutor(_cores()))
            self._callers += 1
        try:
            yield self._threads
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._held.close()


own_threads = _OwnThreads()


def in_parallel(work: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> Iterator[_Result]:
    """Yield the results in order. `work` must not itself call this."""
    at_once = _TASKS_PER_CORE * _cores()  # so that a long export keeps no other search waiting
    with own_threads() as threads:
        for start in range(0, len(tasks), at_once):
            some = tasks[start : start + at_once]
            yield from (threads.map if len(some) > 1 else map)(work, some)


def chunks(count: int) -> list[slice]:
    """The same on every machine, since a product's shape changes its rounding."""
    return [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]


def in_chunks(work: Callable[[slice], Floats], count: int, *shape: int) -> Floats:
    """Join the (count, *shape) values of many rows, worked out a slice at a time."""
    values = np.empty((count, *shape), np.float32)

    def fill(chunk: slice) -> None:
        values[chunk] = work(chunk)

    list(in_parallel(fill, chunks(count)))
    return values


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401 - it brings a BLAS of its own, which must be among them
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
