"""Batches for a search that has no boundary yet, since its labels are all of one kind."""

import numpy as np

from ..arrays import Rows
from .concept import Concept
from .space import Points

# The share of the ranking that one example's batch reaches down. It deepens while all are matches.
_DEPTH, _DEPTH_PER_MATCH = 0.12, 0.03
_TRIES = 4


def reach(askable: int, matches: int, size: int, likely: int | None) -> int:
    """How far down the ranking a batch looks: no further than the `likely`, if they are given."""
    deepest = int(askable * min(_DEPTH + _DEPTH_PER_MATCH * matches, 1))
    return max(1, size, deepest if likely is None else min(deepest, likely))


def spaced_ranks(deepest: int, size: int) -> Rows:
    """Ever wider steps down the ranking: a few more matches, then non-matches that look close."""
    return distinct(np.rint(np.geomspace(1, deepest, size)).astype(np.int64) - 1)


def distinct(ranks: Rows) -> Rows:
    """Push rising ranks apart where they repeat."""
    steps = np.arange(len(ranks))
    pushed: Rows = np.maximum.accumulate(ranks - steps) + steps
    return pushed


def elsewhere(
    concept: Concept, seen: Points, candidates: Points, size: int, rng: np.random.Generator
) -> Rows:
    """Return the positions of candidates that stand for large groups unlike anything seen.

    This is greedy k-means++ seeding, with the images seen so far as its first centres.
    """
    space, weights = concept.space, concept.block_weights
    gaps = space.distances(candidates, seen, weights).min(axis=1).astype(np.float64) + 1e-9
    chosen: list[int] = []
    for _ in range(min(size, len(candidates))):
        tries = rng.choice(len(gaps), _TRIES, p=gaps / gaps.sum())
        distances = space.distances(candidates, candidates[tries], weights) + 1e-9
        after = np.minimum(gaps[:, None], distances)
        best = int(after.sum(axis=0).argmin())
        chosen.append(int(tries[best]))
        gaps = after[:, best]
        gaps[chosen] = 0
    return np.array(chosen, np.int64)
