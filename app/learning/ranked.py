"""How the scores fall along a whole ranking, without scoring a large collection whole."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Rows
from .concept import Concept
from .cut import best_first
from .index import Index
from .kernel import Reals

HEAD, SPREAD = 200, 300


@dataclass(frozen=True)
class Ranked:
    """Rows, the best first: all of them, or else the `HEAD` and a sample of the rest."""

    rows: Rows
    scores: Floats
    ranks: Reals  # from 1; estimates for a sample
    count: int  # all that these stand for

    @classmethod
    def of(
        cls, index: Index, concept: Concept, wanted: Mask, rows: Rows, scores: Floats, spread: int
    ) -> "Ranked":
        """Takes a survey of the wanted rows. The sample is the same for every seed."""
        count, (rows, scores) = int(np.count_nonzero(wanted)), best_first(rows, scores)
        if len(rows) == count:
            return cls(rows, scores, np.arange(1.0, count + 1), count)
        rows, scores = rows[:HEAD], scores[:HEAD]
        sample = index.sample(spread * len(wanted) // count, np.random.default_rng(0))
        sample = np.setdiff1d(sample[wanted[sample]], rows)
        sample, lower = best_first(sample, np.minimum(index.scores(concept, sample), scores[-1]))
        deep = np.linspace(len(rows), count, len(sample) + 2)[1:-1]
        ranks = np.append(np.arange(1.0, len(rows) + 1), deep)
        return cls(np.append(rows, sample), np.append(scores, lower), ranks, count)

    @property
    def counts(self) -> Reals:
        """How many rows each of these stands for."""
        counts = np.ones(len(self.rows))
        counts[HEAD:] = (self.count - HEAD) / max(len(self.rows) - HEAD, 1)
        return counts

    def spaced(self, step: float) -> tuple[Reals, Reals]:
        """Return scores, and how many rows each stands for: one, as far as the ranks are exact."""
        exact = self.count if len(self.rows) == self.count else min(HEAD, len(self.rows))
        ranks, counts = in_steps(exact, self.count, step)
        deep = np.interp(np.log(ranks), np.log(self.ranks), self.scores)
        return np.append(self.scores[: exact - 1], deep), np.append(np.ones(exact - 1), counts)


def in_steps(first: int, last: int, step: float) -> tuple[Reals, Reals]:
    """Return ranks that grow by a factor, and how many ranks each is the nearest to."""
    steps = np.arange(np.log(last / first) / np.log(step))
    ranks = np.unique(np.append(np.rint(first * step**steps), last))
    return ranks, np.diff(np.concatenate([[first - 1], (ranks[:-1] + ranks[1:]) // 2, [last]]))
