"""A concept made linear around each cell's centre, so that compressed codes can estimate it.

For x = c + r, the kernel part of the score is exp(−γ‖r‖²)·Σ aᵢ·k(c, sᵢ)·exp(2γ·r·(sᵢ − c)).
To first order that is a level, plus a slope times r, plus another slope times r's excess energy.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Rows
from ..concept import Concept
from ..parallel import in_parallel
from .segment import Segment


class FirstOrder:
    def __init__(self, segment: Segment, concept: Concept) -> None:
        space, weights, gamma = segment.space, concept.block_weights, concept.gamma
        centres, decay = space.points(segment.centres), gamma * weights
        pulls = np.exp(-gamma * space.distances(centres, concept.support, weights))
        pulls *= concept.coefficients
        pulls *= np.exp(-segment.energies @ decay)[:, None]
        heights = pulls.sum(axis=1)
        slopes = pulls @ concept.support.values
        slopes -= heights[:, None] * centres.values
        slopes *= 2 * gamma * space.per_column(weights)
        slopes += concept.direction
        self.segment = segment
        self.levels: Floats = heights + centres.values @ concept.direction + concept.bias
        # What a row of ordinary distance from its centre would gain by lying along the slope.
        self.reaches: Floats = np.sqrt(np.vecdot(slopes, slopes) * segment.energies.sum(axis=1))
        self._slopes, self._energy_slopes = slopes, np.outer(-heights, decay).astype(np.float32)

    def best(self, cells: Rows, count: int, bits: NDArray[np.uint8] | None) -> tuple[Rows, Floats]:
        """Return the cells' best rows and estimated scores: row −1 and −∞ where one runs out."""
        rows, gains = self.segment.best(
            cells, self._slopes[cells], self._energy_slopes[cells], count, bits
        )
        return rows, np.where(rows < 0, -np.inf, gains + self.levels[cells, None])

    def every(self) -> Iterator[tuple[Rows, Floats]]:
        """Yield each cell's rows with their estimated scores."""
        sizes = np.diff(self.segment.starts)

        def scan(cell: int) -> tuple[Rows, Floats]:
            rows, estimates = self.best(np.array([cell]), int(sizes[cell]), None)
            return rows[rows >= 0], estimates[rows >= 0]

        return in_parallel(scan, np.flatnonzero(sizes).tolist())
