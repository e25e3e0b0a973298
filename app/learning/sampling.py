"""Which labels to learn from, when there are too many."""

import numpy as np

from ..arrays import Rows
from .kernel import Reals

# A label is hard from this surprise on. The easiest is drawn this often beside a hard one.
_HARD, _EASIEST_CHANCE = 0.2, 0.02
_MOST_STOOD_FOR = 10


def balanced(labels: Rows, most: int, rng: np.random.Generator) -> Rows:
    """Return the positions of at most `most` labels, each class taking turns while it lasts."""
    turns = np.empty(len(labels))
    for label in (1, -1):
        turns[labels == label] = rng.permutation(np.count_nonzero(labels == label))
    return np.sort(np.argsort(turns, kind="stable")[:most])


def mostly_hard(
    labels: Rows, surprise: Reals, most: int, rng: np.random.Generator
) -> tuple[Rows, Reals]:
    """Return the positions of at most `most` labels, and how much each should count.

    All hard ones are equally likely: the very hardest alone would contradict the rest.
    """
    hardness, chances = np.clip(surprise / _HARD, _EASIEST_CHANCE, 1), np.empty(len(labels))
    smaller, larger = sorted((np.flatnonzero(labels > 0), np.flatnonzero(labels < 0)), key=len)
    places, drawn = min(len(smaller), most // 2), []
    for side, count in ((smaller, places), (larger, most - places)):
        # Priority sampling: exactly `count` are drawn, and the first one left tells their chances.
        priorities = hardness[side] / (1 - rng.random(len(side)))
        order = np.argsort(-priorities)
        drawn.append(side[order[:count]])
        bar = priorities[order[count]] if count < len(side) else 0
        chances[side] = hardness[side] / np.maximum(hardness[side], bar)
    taken = np.sort(np.concatenate(drawn))
    # Each stands for those like it that were not drawn. Counting that in full would overfit.
    usual = float(np.average(chances, weights=hardness))
    return taken, np.minimum(usual / chances[taken], _MOST_STOOD_FOR) / usual**0.5
