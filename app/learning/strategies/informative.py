"""Ask about the images that stay nearest the boundary whichever label they get.

Hu, Lu & Wang (2013): the cost is V(x) = max(|f⁺(x)|/‖w⁺‖, |f⁻(x)|/‖w⁻‖), where f± is the SVM
refitted with x labelled ±1. A lower bound on V spares most candidates their refits; the batch is
the same as if all had been refitted. docs/strategies.md derives the bound.
"""

import numpy as np
import scipy

from ...arrays import Rows
from ..kernel import Reals
from .boundary import LEAST_NORM, RIDGE, Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity
from .refits import Refitter

# Up to this many, refitting them all at once is quicker than finding which to spare.
FEW_CANDIDATES = 100


def choose(problem: Problem, request: Request) -> Rows:
    boundary = Boundary(problem)
    refitter = Refitter(boundary)

    def costs(positions: Rows) -> Reals:
        refits = refitter.refit(problem.candidates[positions])
        worst: Reals = (np.abs(refits.values) / refits.norms).max(axis=0)
        return worst

    diversity = AngularDiversity(problem, request)
    if len(problem.candidates) <= FEW_CANDIDATES:
        return diversity.batch(costs(np.arange(len(problem.candidates))))
    return diversity.batch_from_bounds(lower_bounds(boundary, problem.candidates), costs)


def lower_bounds(boundary: Boundary, candidates: Reals) -> Reals:
    """Bound V from below, by the refit whose label agrees with the sign of f(x)."""
    count = len(boundary.labels)
    factor = scipy.linalg.cholesky(boundary.gram + RIDGE * np.eye(count), lower=True)
    whiten = scipy.linalg.solve_triangular(factor, np.eye(count), lower=True).T
    ones = whiten.sum(axis=0)
    bounds = []
    for kernel, error in boundary.rough_kernels(candidates):
        white = kernel @ whiten
        missing = (1 - white @ ones) / (ones @ ones)
        freedom = 1 - np.vecdot(white, white) + missing**2 * (ones @ ones)
        # Both give way by as much as the kernel's rounding could have raised them.
        mixture = (white + np.outer(missing, ones)) @ whiten.T
        freedom -= 2 * error * np.abs(mixture).sum(axis=1) + np.square(error * whiten).sum()
        margin = (
            np.abs(boundary.svm.decide(kernel)) - error * np.abs(boundary.svm.coefficients).sum()
        )
        bounds.append(_bound(boundary, np.maximum(margin, 0), freedom))
    return np.concatenate(bounds)


def _bound(boundary: Boundary, margin: Reals, freedom: Reals) -> Reals:
    """`margin` is |f(x)|; `freedom` is s(x), the least that f(x) moves per unit of multiplier."""
    freedom = np.maximum(freedom, RIDGE)
    shortfall = np.maximum(1 - margin, 0)
    multiplier = np.minimum(shortfall / freedom, boundary.C)
    rise = multiplier * (shortfall - multiplier * freedom / 2)
    norm = np.minimum(
        np.sqrt(2 * (boundary.svm.objective + rise)),
        boundary.svm.norm + np.sqrt(2 * np.minimum(rise, multiplier**2)),
    )
    bound: Reals = (margin + multiplier * freedom) / np.maximum(norm, LEAST_NORM)
    return bound


STRATEGY = Strategy(
    "Asks about varied images whose answer, either way, teaches the most.",
    choose,
    default_diversity=0.9,
)
