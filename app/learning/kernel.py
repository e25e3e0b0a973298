"""The RBF kernel, k(x, y) = exp(-γ‖x - y‖²)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]


def squared_distances(a: Reals, b: Reals) -> Reals:
    """Return (len(a), len(b)) squared distances, in the wider of the two arrays' precisions."""
    precision = np.result_type(a, b)
    a, b = a.astype(precision, copy=False), b.astype(precision, copy=False)
    distances = a @ b.T
    distances *= -2
    distances += np.vecdot(a, a)[:, None]
    distances += np.vecdot(b, b)
    return np.maximum(distances, 0, out=distances)


def rbf(a: Reals, b: Reals, gamma: float) -> Reals:
    """Return the (len(a), len(b)) kernel between two sets of points."""
    exponents = squared_distances(a, b)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)
