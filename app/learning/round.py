"""One round of a search: what it has learnt, what to ask next, and the ranking."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from .concept import Concept
from .evidence import Evidence
from .learner import Lesson, learn
from .options import Options
from .pool import Pool
from .strategies import STRATEGIES, Problem, select

__all__ = ["Evidence", "Round"]


class Round:
    """Deterministic in its arguments, and lazy. `allowed` marks the rows in the search's scope."""

    def __init__(self, pool: Pool, evidence: Evidence, options: Options, allowed: Mask) -> None:
        self._pool = pool
        self._evidence = evidence
        self._options = options
        self._allowed = allowed

    @cached_property
    def _lesson(self) -> Lesson:
        return learn(self._pool, self._evidence, self._options, self._rng(0))

    @property
    def concept(self) -> Concept:
        return self._lesson.concept

    def batch(self, askable: Mask) -> Rows:
        options, lesson, rng = self._options, self._lesson, self._rng(1)
        size = min(options.batch_size, int(np.count_nonzero(askable)))
        if not size or not self.concept.trained or options.strategy == "random":
            return rng.choice(np.flatnonzero(askable), size, replace=False)
        rows, scores = self._ordered(*self._pool.survey(self.concept, askable, 3 * size))
        if not STRATEGIES[options.strategy].needs_boundary or len(set(lesson.labels)) < 2:
            return rows[:size]
        rows = rows[np.argsort(np.abs(scores), kind="stable")[: 3 * size]]
        stretch = self.concept.stretch
        problem = Problem(
            lesson.points.values * stretch,
            lesson.labels,
            self._pool.points(rows).values * stretch,
            self.concept.gamma,
            lesson.C,
        )
        return rows[select(options.strategy, problem, size, options.diversity, rng)]

    def ranking(self, count: int) -> tuple[Rows, Floats]:
        rejected = self._evidence.rows[self._evidence.labels < 0]
        rows, scores = self._pool.survey(self.concept, self._allowed, count + len(rejected))
        kept = ~np.isin(rows, rejected)
        rows, scores = self._ordered(rows[kept], scores[kept])
        return rows[:count], scores[:count]

    def scores(self, rows: Rows) -> Floats:
        return self._pool.scores(self.concept, rows)

    def doubts(self) -> tuple[Rows, Floats]:
        doubt = self._lesson.doubt[: len(self._evidence.rows)]
        worst = np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt > 0)]
        return self._evidence.rows[worst], doubt[worst]

    def _ordered(self, rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
        order = np.lexsort((self._rng(2).permutation(len(self._pool))[rows], -scores))
        return rows[order], scores[order]

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._options.seed % 2**64, purpose])
