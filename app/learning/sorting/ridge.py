"""Kernel ridge regression, which can predict each label as a fit without that label would."""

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
    coefficients: Floats  # (support, targets)
    held_out: Callable[[Rows], tuple[Floats, Floats]]  # for some places: predictions, and targets


def fit_ridge(basis: Concept, taught: Taught, count: int, noise: float) -> Ridge:
    """The support is the `count` labels in order, or else some of them."""
    if count > len(basis.support):
        return _over_some(basis, taught, count, noise)
    _, targets = taught(np.arange(count))
    root = _inverse_root(gram_of(basis, basis.support), noise)
    coefficients = root @ (root.T @ targets)
    held_out = targets - coefficients / np.vecdot(root, root)[:, None]
    return Ridge(coefficients, lambda places: (held_out[places], targets[places]))


def _over_some(basis: Concept, taught: Taught, count: int, noise: float) -> Ridge:
    """Nyström's method, whose time is linear in the labels."""
    whiten = _inverse_root(gram_of(basis, basis.support), _JITTER)

    def sums(chunk: slice) -> tuple[Floats, Floats]:
        points, targets = taught(np.arange(count)[chunk])
        features = basis.kernel(points, basis.support) @ whiten
        return features.T @ features, features.T @ targets

    each = in_parallel(sums, chunks(count))
    squares, products = next(each)
    for more_squares, more_products in each:
        squares += more_squares
        products += more_products
    root = _inverse_root(squares, noise)
    coefficients, to_leverage = whiten @ (root @ (root.T @ products)), whiten @ root

    def held_out(places: Rows) -> tuple[Floats, Floats]:
        points, targets = taught(places)
        kernel = basis.kernel(points, basis.support)
        spread = kernel @ to_leverage
        leverage = np.vecdot(spread, spread)[:, None]
        return (kernel @ coefficients - leverage * targets) / (1 - leverage), targets

    return Ridge(coefficients, held_out)


def _inverse_root(matrix: Floats, added: float) -> Floats:
    """Return R, so that R·Rᵀ inverts the matrix with something added to its diagonal."""
    matrix[np.diag_indices_from(matrix)] += added
    factor = scipy.linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
    root: Floats = scipy.linalg.lapack.strtri(factor, overwrite_c=True)[0]
    return root
