"""Build the batch one image at a time, under the deformed kernel K̃.

Hoi, Jin, Zhu & Lyu (2009): each step takes the x with the least
λ·|f(x)| + (1 - λ)·(K̃(x, x)/2 + Σ over the batch so far of K̃(x, s)).
"""

import numpy as np

from ...arrays import Rows
from .contract import Problem, Request, Strategy
from .deformed import deform


def choose(problem: Problem, request: Request) -> Rows:
    deformed = deform(problem, request.size)
    overlap = (1 - request.diversity) * deformed.kernel
    costs = request.diversity * deformed.margins + overlap.diagonal() / 2
    batch = []
    for _ in range(request.size):
        chosen = int(np.argmin(costs))
        batch.append(chosen)
        costs += overlap[chosen]
        costs[chosen] = np.inf
    return deformed.positions[batch]


STRATEGY = Strategy(
    "Learns from unmarked images too, and builds a varied batch one image at a time.",
    choose,
    default_diversity=0.5,
)
