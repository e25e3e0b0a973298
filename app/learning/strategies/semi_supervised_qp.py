"""Choose the batch as a whole, by a quadratic programme under the deformed kernel K̃.

Hoi, Jin, Zhu & Lyu (2009): minimise λ·qᵀ|f| + (1 - λ)/2·qᵀK̃q over 0 ≤ q ≤ 1 with Σq = the batch
size, and take the largest q.
"""

import numpy as np

from ...arrays import Rows
from ..kernel import Reals
from .contract import Problem, Request, Strategy
from .deformed import deform

TOLERANCE = 1e-7
MOST_STEPS = 20_000


def choose(problem: Problem, request: Request) -> Rows:
    deformed = deform(problem, request.size)
    linear = request.diversity * deformed.margins
    shares = solve(linear, (1 - request.diversity) * deformed.kernel, request.size)
    return deformed.positions[np.lexsort((deformed.margins, -shares))[: request.size]]


def solve(linear: Reals, quadratic: Reals, total: int) -> Reals:
    """Move weight between the pair that gains most from it, until no pair does."""
    shares = np.zeros(len(linear))
    shares[np.argsort(linear, kind="stable")[:total]] = 1
    slope = linear + quadratic @ shares
    for _ in range(MOST_STEPS):
        may_rise = np.where(shares < 1, slope, np.inf)
        may_fall = np.where(shares > 0, slope, -np.inf)
        up, down = may_rise.argmin(), may_fall.argmax()
        gain = may_fall[down] - may_rise[up]
        if gain < TOLERANCE:
            break
        change = quadratic[up] - quadratic[down]
        curvature = max(change[up] - change[down], 1e-12)
        step = min(gain / curvature, 1 - shares[up], shares[down])
        shares[up] += step
        shares[down] -= step
        slope += step * change
    return shares


STRATEGY = Strategy(
    "Learns from unmarked images too, and optimises the batch as a whole.",
    choose,
    default_diversity=0.5,
)
