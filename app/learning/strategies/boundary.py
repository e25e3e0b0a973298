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

    def kernels(self, points: Reals) -> Iterator[Reals]:
        """Yield `kernel` in chunks of rows, so that memory does not grow with the candidates."""
        rows = max(CHUNK_VALUES // max(self._labelled.shape), 128)
        for start in range(0, len(points), rows):
            yield self.kernel(points[start : start + rows])

    def distances(self, points: Reals) -> Reals:
        """Return each point's signed distance from the boundary, f(x)/‖w‖."""
        return np.concatenate([self.svm.decide(part) for part in self.kernels(points)]) / self.norm
