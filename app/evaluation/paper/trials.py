"""One run of active learning as the paper has it: a plain SVM, and the whole pool as candidates."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Rows
from ...learning.kernel import rbf
from ...learning.strategies import Problem, select
from ...learning.svm import fit_svm
from ..metrics import matthews, precision_at
from .datasets import Data

STRATEGIES = ("informative", "simple-margin", "min-max", "random")
TOPS = (50, 75, 100, 125, 150)
ACCURACY, CORRELATION, FIRST_TOP = 0, 1, 2  # the columns of a trial's scores

_C = 1000.0


@dataclass(frozen=True)
class Setup:
    pool: Data
    test: Data | None  # None scores what remains of the pool
    sigma: float
    first_labels: int
    batch_size: int


@dataclass(frozen=True)
class Trial:
    asked: Rows  # the first labels, then every query in order
    scores: NDArray[np.float64]  # (rounds + 1, measures)


def run_trial(setup: Setup, strategy: str, diversity: float, rounds: int, seed: int) -> Trial:
    """The same seed gives every strategy the same first labels, which hold both classes."""
    pool, gamma, rng = setup.pool, 1 / (2 * setup.sigma**2), np.random.default_rng(seed)
    order = rng.permutation(len(pool))
    both = order[[pool.labels[order].argmax(), pool.labels[order].argmin()]]
    asked = np.append(both, order[~np.isin(order, both)])[: setup.first_labels]
    scores = []
    for number in range(rounds + 1):
        known, left = pool[asked], order[~np.isin(order, asked)]
        scores.append(_score(known, setup.test or pool[left], gamma))
        if number < rounds:
            problem = Problem(known.points, known.labels, pool.points[left], gamma, _C)
            batch = select(strategy, problem, setup.batch_size, diversity, rng)
            asked = np.append(asked, left[batch])
    return Trial(asked, np.array(scores))


def _score(known: Data, test: Data, gamma: float) -> list[float]:
    points = known.points.astype(np.float64)
    svm = fit_svm(rbf(points, points, gamma), known.labels, _C)
    values, truth = svm.decide(rbf(test.points, points, gamma)), test.labels > 0
    hits = truth[np.argsort(-values, kind="stable")]
    accuracy = float(np.mean((values > 0) == truth))
    return [accuracy, matthews(values > 0, truth), *(precision_at(hits, k) for k in TOPS)]
