"""Kernel ridge regression over a limited support, so that its time is linear in the labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Floats, Rows
from ..concept import Concept
from ..gram import gram_of
from ..parallel import chunks, in_parallel
from ..space import Points

_JITTER = 1e-3  # copies of one picture would make the support's kernel singular

Taught = Callable[[Rows], tuple[Points, Floats]]
"""From places among the labels to their points and targets."""


@dataclass(frozen=True, eq=False)
class Ridge:
    basis: Concept
    coefficients: Floats  # (support, targets)
    root: Floats  # kernel values times this have a label's leverage as their squared length

    @classmethod
    def fit(cls, basis: Concept, taught: Taught, places: Rows, noise: float) -> "Ridge":
        whiten = _inverse_root(gram_of(basis, basis.support), _JITTER)

        def sums(chunk: slice) -> tuple[Floats, Floats]:
            points, targets = taught(places[chunk])
            features = basis.kernel(points, basis.support) @ whiten
            return features.T @ features, features.T @ targets

        each = in_parallel(sums, chunks(len(places)))
        squares, products = next(each)
        for more_squares, more_products in each:
            squares += more_squares
            products += more_products
        root = _inverse_root(squares, noise)
        return cls(basis, whiten @ (root @ (root.T @ products)), whiten @ root)

    def predict(self, points: Points) -> Floats:
        return self.basis.kernel(points, self.basis.support) @ self.coefficients

    def held_out(self, points: Points, targets: Floats) -> Floats:
        """Predict each of the taught points as a fit without it would."""
        kernel = self.basis.kernel(points, self.basis.support)
        spread = kernel @ self.root
        leverage = np.vecdot(spread, spread)[:, None]
        held_out: Floats = (kernel @ self.coefficients - leverage * targets) / (1 - leverage)
        return held_out


def _inverse_root(matrix: Floats, added: float) -> Floats:
    """Return R, so that R·Rᵀ inverts the matrix with something added to its diagonal."""
    matrix[np.diag_indices_from(matrix)] += added
    factor = scipy.linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    root: Floats = scipy.linalg.lapack.strtri(factor, overwrite_c=True)[0]
    return root
