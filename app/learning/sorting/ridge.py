"""Kernel ridge regression, which can predict each label as a fit without that label would."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ...arrays import Floats, Rows
from ..concept import Concept
from ..gram import gram_of
from ..kernel import Reals
from ..parallel import chunks, in_parallel
from ..space import Points

_JITTER = 1e-3  # copies of one picture would make the support's kernel singular

Taught = Callable[[Rows], tuple[Points, Floats]]
"""From places among the labels to their points and targets."""


@dataclass(frozen=True, eq=False)
class Ridge:
    coefficients: Floats  # (support, targets)
    held_out: Callable[[Rows], tuple[Floats, Floats]]  # for some places: predictions, and targets


def fit_ridge(basis: Concept, taught: Taught, own: Rows, noise: float) -> Ridge:
    """`own` gives each label its place in the support, or −1 if it has none."""
    if len(own) > len(basis.support):
        return _over_some(basis, taught, own, noise)
    _, targets = taught(np.arange(len(own)))
    root = _inverse_root(gram_of(basis, basis.support), noise)
    coefficients = root @ (root.T @ targets)
    held_out = targets - coefficients / np.vecdot(root, root)[:, None]
    return Ridge(coefficients, lambda places: (held_out[places], targets[places]))


def _over_some(basis: Concept, taught: Taught, own: Rows, noise: float) -> Ridge:
    """Nyström's method, whose time is linear in the labels."""

    def sums(chunk: slice) -> tuple[Reals, Floats]:
        points, targets = taught(np.arange(len(own))[chunk])
        kernel = basis.kernel(points, basis.support)
        wide = kernel.astype(np.float64)  # its square is too nearly singular for 32 bits
        return wide.T @ wide, kernel.T @ targets

    squares, products = noise * gram_of(basis, basis.support).astype(np.float64), np.zeros(())
    for more_squares, more_products in in_parallel(sums, chunks(len(own))):
        squares += more_squares
        products = products + more_products
    wide_root = _inverse_root(squares, noise * _JITTER)
    coefficients = (wide_root @ (wide_root.T @ products)).astype(np.float32)
    root = wide_root.astype(np.float32)

    def held_out(places: Rows) -> tuple[Floats, Floats]:
        points, targets = taught(places)
        kernel = basis.kernel(points, basis.support)
        spread = kernel @ root
        predicted, leverage = kernel @ coefficients, np.vecdot(spread, spread)[:, None]
        # A label takes its own support point with it, which the others alone would fit badly.
        within = np.flatnonzero(own[places] >= 0)
        gone = own[places[within]]
        shared = np.vecdot(spread[within], root[gone])[:, None]
        share = shared / np.vecdot(root[gone], root[gone])[:, None]
        predicted[within] -= share * coefficients[gone]
        leverage[within] -= share * shared
        return (predicted - leverage * targets) / (1 - leverage), targets

    return Ridge(coefficients, held_out)


def _inverse_root(matrix: NDArray[Any], added: float) -> NDArray[Any]:
    """Return R, so that R·Rᵀ inverts the matrix with something added to its diagonal."""
    matrix[np.diag_indices_from(matrix)] += added
    factor = scipy.linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    root: NDArray[Any] = scipy.linalg.get_lapack_funcs("trtri", [factor])(factor, overwrite_c=True)[
        0
    ]
    return root
