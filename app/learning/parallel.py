"""Scoring many rows on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from ..arrays import Floats

_CHUNK = 512


def in_chunks(score: Callable[[slice], Floats], count: int) -> Floats:
    """Join the scores of `count` rows, worked out a slice at a time."""
    scores, threads = np.empty(count, np.float32), _threads()
    parts = [slice(start, start + _CHUNK) for start in range(0, count, _CHUNK)]
    # A few at a time, so that a long export does not keep other searches waiting.
    for start in range(0, len(parts), 2 * _cores()):
        some = parts[start : start + 2 * _cores()]
        each = threads.map if len(some) > 1 else map
        for part, found in zip(some, each(score, some), strict=True):
            scores[part] = found
    return scores


@cache
def _cores() -> int:
    return int(cpu_count())


@cache
def keep_blas_to_one_thread() -> None:
    """Its threads spin between a round's many small products, and their number changes rounding."""
    threadpool_limits(1, "blas")


@cache
def _threads() -> ThreadPoolExecutor:
    keep_blas_to_one_thread()
    return ThreadPoolExecutor(_cores())
