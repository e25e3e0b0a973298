"""Ask about the images nearest the boundary: the least |f(x)|/‖w‖ (Tong & Chang 2001)."""

import numpy as np

from ...arrays import Rows
from .boundary import Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity


def choose(problem: Problem, request: Request) -> Rows:
    distances = Boundary(problem).distances(problem.candidates)
    return AngularDiversity(problem, request).batch(np.abs(distances))


STRATEGY = Strategy("Asks about the images nearest the boundary.", choose)
