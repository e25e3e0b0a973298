"""Ask about the images that leave the widest margin under their worse label.

Tong & Koller (2001): with m± = 1/‖w±‖ after a refit with x labelled ±1, the largest min(m⁺, m⁻).
"""

from ...arrays import Rows
from .boundary import Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity
from .refits import Refitter


def choose(problem: Problem, request: Request) -> Rows:
    margins = 1 / Refitter(Boundary(problem)).refit(problem.candidates).norms
    return AngularDiversity(problem, request).batch(-margins.min(axis=0))


STRATEGY = Strategy("Asks about images that leave a wide margin under either answer.", choose)
