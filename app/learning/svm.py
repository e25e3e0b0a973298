"""The soft-margin SVM: scikit-learn's, on a kernel computed beforehand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernel import Reals


@dataclass(frozen=True)
class Svm:
    """f(x) = Σ coefficients[i]·k(x, xᵢ) + bias, over the l training points."""

    coefficients: Reals  # (l,) multiplier × label; zero for all but the support vectors
    bias: float
    norm: float  # ‖w‖
    objective: float  # ½‖w‖² + Σ Cᵢ·slackᵢ

    def decide(self, kernel: Reals) -> Reals:
        """Return f for each row of an (n, l) kernel with the training points."""
        return kernel @ self.coefficients + self.bias


def fit_svm(
    gram: Reals,
    labels: NDArray[Any],
    C: float,
    weights: Reals | None = None,
    tolerance: float = 1e-3,
) -> Svm:
    """Fit (l,) labels of +1 and -1, both present, on their (l, l) kernel.

    `weights`, all above zero, multiply C for each point.
    """
    from sklearn import config_context
    from sklearn.svm import SVC

    # Checking the arguments takes longer than fitting a few dozen labels.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        # It needs no seed, but would draw one from NumPy's global generator.
        solver = SVC(C=C, kernel="precomputed", tol=tolerance, random_state=0)
        fitted = solver.fit(gram, labels, weights)
    coefficients = np.zeros(len(labels))
    coefficients[fitted.support_] = fitted.dual_coef_[0]
    squared_norm = max(float(coefficients @ gram @ coefficients), 0.0)
    # The dual's value: equal at the optimum, and C does not magnify the solver's error in it.
    objective = float(np.abs(coefficients).sum()) - squared_norm / 2
    return Svm(coefficients, float(fitted.intercept_[0]), squared_norm**0.5, objective)
