"""Scoring many rows on every core."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

from ..arrays import Floats

_CHUNK = 512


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


def in_chunks(score: Callable[[slice], Floats], count: int) -> Floats:
    """Join the scores of `count` rows, worked out a slice at a time."""
    scores = np.empty(count, np.float32)
    chunks = [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]
    with own_threads() as threads:
        # A few at a time, so that a long export does not keep other searches waiting.
        for start in range(0, len(chunks), 2 * _cores()):
            some = chunks[start : start + 2 * _cores()]
            each = threads.map if len(some) > 1 else map
            for chunk, found in zip(some, each(score, some), strict=True):
                scores[chunk] = found
    return scores


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401 - it brings a BLAS of its own, which must be among them
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
