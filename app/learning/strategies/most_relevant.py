"""Ask about the likeliest matches, to collect them once the concept is learnt."""

from ...arrays import Rows
from ..kernel import Reals
from .boundary import Boundary
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity


def choose(problem: Problem, request: Request) -> Rows:
    scores: Reals | None = problem.scores
    if scores is None:
        scores = Boundary(problem).distances(problem.candidates)
    return AngularDiversity(problem, request).batch(-scores)


STRATEGY = Strategy("Shows the likeliest matches, to collect them.", choose, needs_boundary=False)
