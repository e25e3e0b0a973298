"""The SVMs refitted on the labels plus one candidate, for many candidates.

Each refit is found by following its solution path, and then checked against the SVM's optimality
conditions. One that fails the check is fitted from scratch by scikit-learn.
"""

from dataclasses import dataclass

import numpy as np

from ..kernel import Reals
from ..svm import fit_svm
from .boundary import LEAST_NORM, RIDGE, TOLERANCE, Boundary
from .paths import Paths

CHUNK_VALUES = 1 << 14


@dataclass(frozen=True)
class Refits:
    """Each array is (2, n): the candidates labelled +1, then labelled -1."""

    values: Reals  # f±(x)
    norms: Reals  # ‖w±‖
    objectives: Reals  # g(f±)


class Refitter:
    def __init__(self, boundary: Boundary) -> None:
        self._boundary = boundary
        self._paths = Paths(boundary)
        self._rounding = 1e-6 * min(boundary.C, 1)
        coefficients = boundary.svm.coefficients
        lowest, highest = self._bias_range(
            coefficients, boundary.labels, boundary.gram @ coefficients
        )
        # A refit inherits the error of the SVM that it starts from.
        self._tolerance = 4 * max(float(lowest - highest), 0) + 10 * TOLERANCE

    def refit(self, points: Reals) -> Refits:
        rows = max(CHUNK_VALUES // len(self._boundary.labels), 16)
        chunks = [self._chunk(points[at : at + rows]) for at in range(0, len(points), rows)]
        values, norms, objectives = np.concatenate(chunks, axis=2)
        return Refits(values, np.maximum(norms, LEAST_NORM), objectives)

    def _chunk(self, points: Reals) -> Reals:
        """Return (3, 2, n): value, norm and objective, under each label."""
        boundary = self._boundary
        kernel = np.tile(boundary.kernel(points), (2, 1))
        signs = np.repeat([1.0, -1.0], len(points))
        others, own = self._paths.follow(kernel, signs)

        coefficients = np.column_stack([others, own])
        labels = np.column_stack([np.broadcast_to(boundary.labels, others.shape), signs])
        unbiased = np.column_stack(
            [others @ boundary.gram + own[:, None] * kernel, np.vecdot(others, kernel) + own]
        )
        lowest, highest = self._bias_range(coefficients, labels, unbiased)
        squared_norms = np.maximum(np.vecdot(coefficients, unbiased), 0)
        multipliers = coefficients * labels
        found = np.array(
            [
                unbiased[:, -1] + (lowest + highest) / 2,
                np.sqrt(squared_norms),
                multipliers.sum(axis=1) - squared_norms / 2,
            ]
        )
        largest = multipliers.max(axis=1)
        optimal = (
            (lowest - highest < self._tolerance + 4 * RIDGE * largest)
            & (np.abs(coefficients.sum(axis=1)) < self._rounding)
            & (multipliers.min(axis=1) > -self._rounding)
            & (largest < boundary.C + self._rounding)
        )
        for row in np.flatnonzero(~optimal):
            found[:, row] = self._from_scratch(kernel[row], signs[row])
        return found.reshape(3, 2, -1)

    def _bias_range(
        self, coefficients: Reals, labels: Reals, unbiased: Reals
    ) -> tuple[Reals, Reals]:
        """Return the biases that make these coefficients optimal: none if lowest > highest."""
        extreme = labels * self._boundary.C
        may_rise = coefficients < np.maximum(extreme, 0) - self._rounding
        may_fall = coefficients > np.minimum(extreme, 0) + self._rounding
        wanted = labels - unbiased
        return (
            np.where(may_rise, wanted, -np.inf).max(axis=-1),
            np.where(may_fall, wanted, np.inf).min(axis=-1),
        )

    def _from_scratch(self, kernel: Reals, label: float) -> tuple[float, float, float]:
        boundary = self._boundary
        gram = np.block([[boundary.gram, kernel[:, None]], [kernel, 1.0]])
        svm = fit_svm(gram, np.append(boundary.labels, label), boundary.C, tolerance=TOLERANCE)
        return float(svm.decide(gram[-1])), svm.norm, svm.objective
