"""The SVMs refitted on the labels plus one candidate, for many candidates."""

from dataclasses import dataclass

import numpy as np

from ..kernel import Reals
from ..svm import fit_svm
from .boundary import LEAST_NORM, TOLERANCE, Boundary


@dataclass(frozen=True)
class Refits:
    """Each array is (2, n): the candidates labelled +1, then labelled -1."""

    values: Reals  # f±(x)
    norms: Reals  # ‖w±‖
    objectives: Reals  # g(f±)


class Refitter:
    def __init__(self, boundary: Boundary) -> None:
        self._boundary = boundary

    def refit(self, points: Reals) -> Refits:
        kernel = self._boundary.kernel(points)
        found = np.array([[self._from_scratch(row, label) for row in kernel] for label in (1, -1)])
        return Refits(found[..., 0], np.maximum(found[..., 1], LEAST_NORM), found[..., 2])

    def _from_scratch(self, kernel: Reals, label: float) -> tuple[float, float, float]:
        boundary = self._boundary
        gram = np.block([[boundary.gram, kernel[:, None]], [kernel, 1.0]])
        svm = fit_svm(gram, np.append(boundary.labels, label), boundary.C, tolerance=TOLERANCE)
        return float(svm.decide(gram[-1])), svm.norm, svm.objective
