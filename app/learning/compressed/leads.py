"""Which rows are worth scoring exactly, going by their estimated scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Rows
from .tangents import Tangents

# Shares of a cell's reach: as far as its rows get, and their usual spread.
_FARTHEST, _USUAL = 0.7, 0.2
_FIRST_CELLS, _FIRST_DEPTH, _DEEPENING = 8, 16, 8


@dataclass(frozen=True)
class Leads:
    """The rows with the best estimates, best first."""

    rows: Rows
    estimates: Floats


def find_leads(segments: Sequence[Tangents], count: int, bits: NDArray[np.uint8] | None) -> Leads:
    """Scan the promising cells first, so that the bar they set rules most others out."""
    leads = Leads(np.empty(0, np.int64), np.empty(0, np.float32))
    for tangents in segments:
        hopes = tangents.levels + _FARTHEST * tangents.reaches
        order = np.argsort(-(tangents.levels + 2 * _USUAL * tangents.reaches), kind="stable")
        sizes = np.diff(tangents.segment.starts)
        first = max(_FIRST_CELLS, np.searchsorted(np.cumsum(sizes[order]), 2 * count) + 1)
        for cells, depth in ((order[:first], count // 4), (order[first:], _FIRST_DEPTH)):
            cells, taken = cells[hopes[cells] >= _bar(leads, count)], leads
            while len(cells):
                depth = min(depth, count, int(sizes[cells].max()) + 1)
                rows, estimates = tangents.best(cells, depth, bits)
                leads = _merged(taken, rows, estimates, count)
                # A cell whose last row still clears the bar may hold more that do.
                more = (estimates[:, -1] > _bar(leads, count)) & (depth < count)
                if more.any():
                    taken = _merged(taken, rows[~more], estimates[~more], count)
                cells, depth = cells[more], depth * _DEEPENING
    return leads


def draw_near_boundary(segments: Sequence[Tangents], count: int) -> Rows:
    """Draw rows from the cells that the boundary runs through, the more the closer it does."""
    rng, drawn = np.random.default_rng(0), []
    densities = []
    for tangents in segments:
        spread = np.maximum(_USUAL * tangents.reaches.astype(np.float64), 1e-9)
        sizes = np.diff(tangents.segment.starts)
        densities.append(sizes / spread * np.exp(-0.5 * (tangents.levels / spread) ** 2))
    total = max(sum(density.sum() for density in densities), 1e-9)
    for tangents, density in zip(segments, densities, strict=True):
        cells = np.repeat(np.arange(len(density)), rng.poisson(count * density / total))
        starts = tangents.segment.starts
        drawn.append(tangents.segment.rows[rng.integers(starts[cells], starts[cells + 1])])
    return np.concatenate(drawn, dtype=np.int64)


def _bar(leads: Leads, count: int) -> float:
    return float(leads.estimates[-1]) if len(leads.rows) == count else -np.inf


def _merged(leads: Leads, rows: Rows, estimates: Floats, count: int) -> Leads:
    better = estimates > _bar(leads, count)
    rows = np.concatenate([leads.rows, rows[better]])
    estimates = np.concatenate([leads.estimates, estimates[better]])
    order = np.argsort(-estimates)[:count]
    return Leads(rows[order], estimates[order])
