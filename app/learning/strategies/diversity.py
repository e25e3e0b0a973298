"""Angular diversity (Brinker 2003): from a cost for each candidate to a varied batch.

Each step takes the x with the least λ·cost(x) + (1 - λ)·max over the batch so far of cos(x, s),
which is Eq. 14 of Hu, Lu & Wang (2013). With an RBF kernel, that cosine is k(x, s) itself.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...arrays import Rows
from ..kernel import Reals
from .contract import Problem, Request

FIRST_LEADERS = 64


class AngularDiversity:
    def __init__(self, problem: Problem, request: Request) -> None:
        self._problem = problem
        self._request = request

    def batch(self, costs: Reals) -> Rows:
        return self.batch_from_bounds(costs, None)

    def batch_from_bounds(self, bounds: Reals, evaluate: Callable[[Rows], Reals] | None) -> Rows:
        """Return the batch of the true costs, evaluating few of them.

        A winner with a true cost has beaten the others' lower bounds, and so their true costs.
        Until a step's winner is such, evaluate its leaders together and choose again.
        """
        weight, leaders = self._request.diversity, FIRST_LEADERS
        costs, nearest = bounds.astype(np.float64), np.zeros(len(bounds))
        known = np.full(len(costs), evaluate is None)
        batch: list[int] = []
        while len(batch) < self._request.size:
            # The first has no batch to differ from, so its cost decides even at λ = 0.
            criterion = weight * costs + (1 - weight) * nearest if batch else costs.copy()
            criterion[batch] = np.inf
            chosen = int(np.argmin(criterion))
            if evaluate and not known[chosen]:
                unknown = np.flatnonzero(~known)
                unknown = unknown[np.argsort(criterion[unknown], kind="stable")[:leaders]]
                costs[unknown], known[unknown] = evaluate(unknown), True
                leaders += leaders // 2
                continue
            batch.append(chosen)
            if weight < 1 and len(batch) < self._request.size:
                np.maximum(nearest, self._cosines_with(chosen), out=nearest)
        return np.array(batch, np.int64)

    @cached_property
    def _squared_lengths(self) -> Reals:
        lengths: Reals = np.vecdot(self._problem.candidates, self._problem.candidates)
        return lengths

    def _cosines_with(self, position: int) -> Reals:
        points, lengths = self._problem.candidates, self._squared_lengths
        distances = lengths + lengths[position] - 2 * (points @ points[position])
        cosines: Reals = np.exp(-self._problem.gamma * np.maximum(distances, 0))
        return cosines
