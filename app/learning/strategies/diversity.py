"""Angular diversity (Brinker 2003): from a cost for each candidate to a varied batch.

Each step takes the x with the least λ·cost(x) + (1 - λ)·max over the batch so far of cos(x, s),
which is Eq. 14 of Hu, Lu & Wang (2013). With an RBF kernel, that cosine is k(x, s) itself.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from ...arrays import Rows
from ..kernel import Reals
from .contract import Problem, Request


class AngularDiversity:
    def __init__(self, problem: Problem, request: Request) -> None:
        self._problem = problem
        self._request = request
        self._cosines = lru_cache(maxsize=2 * request.size)(self._cosines_with)

    def batch(self, costs: Reals) -> Rows:
        return np.array([chosen for chosen, _ in self._steps(costs)], np.int64)

    def batch_from_bounds(self, bounds: Reals, evaluate: Callable[[Rows], Reals]) -> Rows:
        """Return the batch of the true costs, evaluating few of them.

        A winner with a true cost has beaten the others' lower bounds, and so their true costs.
        Until all winners are such, evaluate the leaders of every step together and choose again.
        """
        costs = bounds.copy()
        known = np.zeros(len(costs), bool)
        leaders = 4
        while True:
            batch = []
            wanted = np.zeros(len(costs), bool)
            for chosen, criterion in self._steps(costs):
                batch.append(chosen)
                if not known[chosen]:
                    last = min(leaders, len(costs)) - 1
                    wanted[np.argpartition(criterion, last)[:leaders]] = True
                    wanted[chosen] = True
            if not wanted.any():
                return np.array(batch, np.int64)
            unknown = np.flatnonzero(wanted & ~known)
            costs[unknown] = evaluate(unknown)
            known[unknown] = True
            leaders *= 4

    def _steps(self, costs: Reals) -> Iterator[tuple[int, Reals]]:
        """Yield each step's winner, and the criterion that it won on."""
        weight, size = self._request.diversity, self._request.size
        weighted = weight * costs.astype(np.float64)
        nearest = np.zeros(len(costs))
        for step in range(size):
            # The first has no batch to differ from, so its cost decides even at λ = 0.
            criterion = weighted + (1 - weight) * nearest if step else costs
            chosen = int(np.argmin(criterion))
            yield chosen, criterion
            weighted[chosen] = np.inf
            if weight < 1 and step + 1 < size:
                np.maximum(nearest, self._cosines(chosen), out=nearest)

    @cached_property
    def _squared_lengths(self) -> Reals:
        lengths: Reals = np.vecdot(self._problem.candidates, self._problem.candidates)
        return lengths

    def _cosines_with(self, position: int) -> Reals:
        points, lengths = self._problem.candidates, self._squared_lengths
        distances = lengths + lengths[position] - 2 * (points @ points[position])
        cosines: Reals = np.exp(-self._problem.gamma * np.maximum(distances, 0))
        return cosines
