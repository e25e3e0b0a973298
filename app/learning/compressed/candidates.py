"""Which rows are worth scoring exactly, going by their estimated scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Rows
from .first_order import FirstOrder

# Shares of a cell's reach: as far as its rows get, and their usual spread.
_FARTHEST, _USUAL = 0.7, 0.2
_FIRST_CELLS, _FIRST_DEPTH, _DEEPENING = 8, 16, 8


@dataclass(frozen=True)
class Candidates:
    """The rows with the best estimates, best first."""

    rows: Rows
    estimates: Floats


def find_candidates(
    segments: Sequence[FirstOrder], count: int, bits: NDArray[np.uint8] | None
) -> Candidates:
    """Scan the promising cells first, so that the bar they set rules most others out."""
    candidates = Candidates(np.empty(0, np.int64), np.empty(0, np.float32))
    for first_order in segments:
        upper_bounds = first_order.levels + _FARTHEST * first_order.reaches
        order = np.argsort(-(first_order.levels + 2 * _USUAL * first_order.reaches), kind="stable")
        sizes = np.diff(first_order.segment.starts)
        first = max(_FIRST_CELLS, np.searchsorted(np.cumsum(sizes[order]), 2 * count) + 1)
        for cells, depth in ((order[:first], count // 4), (order[first:], _FIRST_DEPTH)):
            cells, taken = cells[upper_bounds[cells] >= _bar(candidates, count)], candidates
            while len(cells):
                depth = min(depth, count, int(sizes[cells].max()) + 1)
                rows, estimates = first_order.best(cells, depth, bits)
                candidates = _merged(taken, rows, estimates, count)
                # A cell whose last row still clears the bar may hold more that do.
                more = (estimates[:, -1] > _bar(candidates, count)) & (depth < count)
                if more.any():
                    taken = _merged(taken, rows[~more], estimates[~more], count)
                cells, depth = cells[more], depth * _DEEPENING
    return candidates


def draw_near_boundary(segments: Sequence[FirstOrder], count: int) -> Rows:
    """Draw rows from the cells that the boundary runs through, the more the closer it does."""
    rng, drawn = np.random.default_rng(0), []
    densities = []
    for first_order in segments:
        spread = np.maximum(_USUAL * first_order.reaches.astype(np.float64), 1e-9)
        sizes = np.diff(first_order.segment.starts)
        densities.append(sizes / spread * np.exp(-0.5 * (first_order.levels / spread) ** 2))
    total = max(sum(density.sum() for density in densities), 1e-9)
    for first_order, density in zip(segments, densities, strict=True):
        cells = np.repeat(np.arange(len(density)), rng.poisson(count * density / total))
        starts = first_order.segment.starts
        drawn.append(first_order.segment.rows[rng.integers(starts[cells], starts[cells + 1])])
    return np.concatenate(drawn, dtype=np.int64)


def _bar(candidates: Candidates, count: int) -> float:
    return float(candidates.estimates[-1]) if len(candidates.rows) == count else -np.inf


def _merged(candidates: Candidates, rows: Rows, estimates: Floats, count: int) -> Candidates:
    better = estimates > _bar(candidates, count)
    rows = np.concatenate([candidates.rows, rows[better]])
    estimates = np.concatenate([candidates.estimates, estimates[better]])
    order = np.argsort(-estimates)[:count]
    return Candidates(rows[order], estimates[order])
