"""Ask at random: the baseline that active learning has to beat."""

from ...arrays import Rows
from .contract import Problem, Request, Strategy
from .diversity import AngularDiversity


def choose(problem: Problem, request: Request) -> Rows:
    return AngularDiversity(problem, request).batch(request.rng.random(len(problem.candidates)))


STRATEGY = Strategy("Asks about images at random, as a baseline.", choose, needs_boundary=False)
