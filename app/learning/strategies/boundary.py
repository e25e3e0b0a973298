"""The SVM of the current labels, as the strategies see it."""

from collections.abc import Iterator

import numpy as np

from ..kernel import Reals, rbf
from ..svm import fit_svm
from .contract import Problem

# Candidates differ by fractions of a percent, so the solver's default of 1e-3 would reorder them.
TOLERANCE = 1e-6
# Contradictory labels on identical images cancel out, and leave w = 0.
LEAST_NORM = 1e-6
# Duplicates make the Gram matrix singular; this much on its diagonal lets it be factorised.
RIDGE = 1e-8
CHUNK_VALUES = 1 << 18
_ROUNDING = 16 * float(np.finfo(np.float32).eps)


class Boundary:
    def __init__(self, problem: Problem) -> None:
        self.C = problem.C
        self.labels = problem.labels.astype(np.float64)
        self._gamma = problem.gamma
        self._labelled = problem.labelled.astype(np.float64)
        self.gram = self.kernel(self._labelled)
        self.svm = fit_svm(self.gram, self.labels, self.C, tolerance=TOLERANCE)
        self.norm = max(self.svm.norm, LEAST_NORM)

    def kernel(self, points: Reals) -> Reals:
        """Return the (n, l) kernel with the labelled points, in double precision."""
        return rbf(points, self._labelled, self._gamma)

    def rough_kernels(self, points: Reals) -> Iterator[tuple[Reals, float]]:
        """Yield chunks of `kernel` at twice the speed, each with a limit on its values' error."""
        labelled = self._labelled.astype(np.float32)
        longest = float(np.vecdot(labelled, labelled).max())
        # Rounding grows with the points' lengths; a point far longer than these has k near 0.
        error = _ROUNDING * (1 + self._gamma * longest)
        for part in self._chunks(points):
            yield rbf(part, labelled, self._gamma).astype(np.float64), error

    def distances(self, points: Reals) -> Reals:
        """Return each point's signed distance from the boundary, f(x)/‖w‖."""
        values = [self.svm.decide(self.kernel(part)) for part in self._chunks(points)]
        return np.concatenate(values) / self.norm

    def _chunks(self, points: Reals) -> Iterator[Reals]:
        """So that memory does not grow with the candidates."""
        rows = max(CHUNK_VALUES // max(self._labelled.shape), 512)
        return (points[start : start + rows] for start in range(0, len(points), rows))
