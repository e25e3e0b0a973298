"""How much each block of features counts for one concept.

The weights are those under which a Gaussian process finds the labels most likely, held back by a
prior. Its covariance is the SVM's kernel, and its likelihood has a closed form with a gradient.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from ..arrays import Block, Floats
from .kernel import Reals

# One example is matched best by the model nearly alone.
FIRST_MODEL_SHARE = 0.95
# A concept is about what pictures show or about how they look: (the model's share, prior chance).
_HYPOTHESES = ((0.7, 0.4), (0.01, 0.6))
# The prior's standard deviations, in the logarithm of a weight.
_BLOCK_SPREAD, _FAMILY_SPREAD, _MODEL_SPREAD = 0.4, 0.8, 1.0
_STEPS = 8


def is_mixed(blocks: tuple[Block, ...]) -> bool:
    return len({block.family == "model" for block in blocks}) == 2


def with_model_share(blocks: tuple[Block, ...], share: float) -> Floats:
    """The other blocks count equally."""
    is_model = np.array([block.family == "model" for block in blocks])
    if not is_mixed(blocks):
        return np.full(len(blocks), 1 / len(blocks), np.float32)
    weights: Reals = np.where(is_model, share / is_model.sum(), (1 - share) / (~is_model).sum())
    return weights.astype(np.float32)


def learn_weights(
    blocks: tuple[Block, ...], exponents: Reals, labels: Reals, noise: Reals
) -> Floats:
    """`exponents` is (blocks, n, n): γ times each block's squared distances between n points.

    `labels` is (n,), or (n, outputs) for several that share the kernel.
    `noise` is the variance that each point's label is allowed.
    """
    spreads, flat = _spreads(blocks), exponents.reshape(len(blocks), -1).astype(np.float64)
    weights, evidence = [], []
    for share, chance in _HYPOTHESES[: 2 if is_mixed(blocks) else 1]:
        found, surprise = _most_likely(
            with_model_share(blocks, share), spreads, flat, labels, noise
        )
        weights.append(found)
        evidence.append(np.log(chance) - surprise)
    return np.asarray(scipy.special.softmax(evidence) @ np.array(weights), np.float32)


def _most_likely(
    prior: Floats, spreads: Reals, flat: Reals, labels: Reals, noise: Reals
) -> tuple[Reals, float]:
    """Return the best weights, and their negative log posterior."""
    count, labels = len(labels), labels.reshape(len(labels), -1)
    outputs = labels.shape[1]

    def weights_at(shifts: Reals) -> Reals:
        logarithms = spreads @ shifts
        weights: Reals = prior * np.exp(logarithms - logarithms.max())
        return weights / float(weights.sum())

    def surprise(shifts: Reals) -> tuple[float, Reals]:
        weights = weights_at(shifts)
        kernel = np.exp(-weights @ flat).reshape(count, count)
        covariance = kernel + 1 + np.diag(noise)  # 1 stands for a bias
        factor = scipy.linalg.cho_factor(covariance, check_finite=False)
        inverse = scipy.linalg.cho_solve(factor, np.eye(count), check_finite=False)
        solution = inverse @ labels
        value = (np.vdot(labels, solution) + shifts @ shifts) / 2
        value += outputs * np.log(factor[0].diagonal()).sum()
        by_weight = flat @ ((solution @ solution.T - outputs * inverse) * kernel).ravel() / 2
        return value, (weights * (by_weight - weights @ by_weight)) @ spreads + shifts

    options = {"maxiter": _STEPS, "gtol": 0.05}
    start = np.zeros(spreads.shape[1])
    found = scipy.optimize.minimize(surprise, start, jac=True, method="L-BFGS-B", options=options)
    return weights_at(found.x), float(found.fun)


def _spreads(blocks: tuple[Block, ...]) -> NDArray[np.float64]:
    """Map standard normal shifts, one for each block and each family, to log weights."""
    families = {"colour": _FAMILY_SPREAD, "texture": _FAMILY_SPREAD, "model": _MODEL_SPREAD}
    shared = [[spread * (b.family == name) for name, spread in families.items()] for b in blocks]
    return np.hstack([_BLOCK_SPREAD * np.eye(len(blocks)), shared])
