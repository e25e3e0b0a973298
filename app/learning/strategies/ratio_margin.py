"""Ask about the images whose two labels leave the most equal margins.

Tong & Koller (2001): with m± = 1/‖w±‖ after a refit with x labelled ±1, the largest
min(m⁺/m⁻, m⁻/m⁺).
"""

from ...arrays import Rows
from .boundary import Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity
from .refits import Refitter


def choose(problem: Problem, request: Request) -> Rows:
    norms = Refitter(Boundary(problem)).refit(problem.candidates).norms
    return AngularDiversity(problem, request).batch(-norms.min(axis=0) / norms.max(axis=0))


STRATEGY = Strategy("Asks about images whose two answers leave equal margins.", choose)
