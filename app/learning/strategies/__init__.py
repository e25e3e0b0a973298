"""The ways to choose which images to ask about, behind one interface."""

from collections.abc import Mapping

import numpy as np

from ...arrays import Rows
from . import (
    informative,
    maxmin_margin,
    min_max,
    most_relevant,
    passive,
    ratio_margin,
    semi_supervised_greedy,
    semi_supervised_qp,
    simple_margin,
)
from .contract import Problem, Request, Strategy
from .names import StrategyName

__all__ = ["STRATEGIES", "Problem", "Strategy", "StrategyName", "select"]

STRATEGIES: Mapping[str, Strategy] = {
    "informative": informative.STRATEGY,
    "simple-margin": simple_margin.STRATEGY,
    "maxmin-margin": maxmin_margin.STRATEGY,
    "ratio-margin": ratio_margin.STRATEGY,
    "min-max": min_max.STRATEGY,
    "semi-supervised-greedy": semi_supervised_greedy.STRATEGY,
    "semi-supervised-qp": semi_supervised_qp.STRATEGY,
    "most-relevant": most_relevant.STRATEGY,
    "random": passive.STRATEGY,
}


def select(
    name: str, problem: Problem, size: int, diversity: float | None, rng: np.random.Generator
) -> Rows:
    """Return the positions of min(size, u) distinct candidates, in the order they were chosen."""
    strategy = STRATEGIES[name]
    size = min(size, len(problem.candidates))
    if size == 0:
        return np.empty(0, np.int64)
    if diversity is None:
        diversity = strategy.default_diversity
    return strategy.choose(problem, Request(size, diversity, rng))
