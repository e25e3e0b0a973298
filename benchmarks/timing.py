"""What the benchmarks share."""

import time
from collections.abc import Callable

import numpy as np


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    return float(np.median([seconds(work) for _ in range(repeats)]))


def compare(what: str, ours: float, baseline_name: str, baseline: float) -> None:
    """Print two times in seconds, and their ratio."""
    print(
        f"{what}: {_spelt(ours)}; {baseline_name}: {_spelt(baseline)}; ratio {ours / baseline:.3g}",
        flush=True,
    )


def _spelt(duration: float) -> str:
    return f"{duration:.2f} s" if duration >= 1 else f"{1000 * duration:.1f} ms"
