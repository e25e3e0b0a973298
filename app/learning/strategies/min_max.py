"""Ask about the images whose worse label leaves the least objective.

Hoi, Jin, Zhu & Lyu (2009): the least max(g(f⁺), g(f⁻)), where g is the SVM's primal objective and
f± its refit with x labelled ±1.
"""

from ...arrays import Rows
from .boundary import Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity
from .refits import Refitter


def choose(problem: Problem, request: Request) -> Rows:
    objectives = Refitter(Boundary(problem)).refit(problem.candidates).objectives
    return AngularDiversity(problem, request).batch(objectives.max(axis=0))


STRATEGY = Strategy("Asks about images that the learner can fit under either answer.", choose)
