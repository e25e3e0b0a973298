"""Dealing groups of images into train, validation and test, class by class. Arrays in and out.

Three rules come before the shares: an image that has a split keeps it, a group lies in one split,
and a test split that is held to a person's labels has no others. Where they clash, an image is left
out: never moved.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Mask, Rows

SPLITS = ("train", "val", "test")
TRAIN, VAL, TEST, NO_SPLIT = 0, 1, 2, -1

_MOST_LABELS_TESTED = 0.5  # of a class's, so that a held test split leaves some to train on
_Members = dict[int, int]  # how many of each class


def deal(
    groups: Rows,
    earlier: Rows,
    rows: Rows,
    classes: Rows,
    shares: Sequence[float],
    may_test: Mask | None = None,
) -> tuple[Rows, Mask]:
    """Return each of the rows' split, and which of them must be left out.

    `groups` and `earlier`, the splits so far, cover the whole collection. `rows` come in a random
    order, with their `classes` and, if the test split is held, which of them `may_test`.
    """
    # Where a new image has joined two groups, what was trained on can no longer be tested on.
    homes = np.full(groups.max(initial=0) + 1, len(SPLITS))
    np.minimum.at(homes, groups[earlier != NO_SPLIT], earlier[earlier != NO_SPLIT])
    homes[homes == len(SPLITS)] = NO_SPLIT
    own, groups = earlier[rows], groups[rows]

    def left_out() -> Mask:
        out: Mask = (own != NO_SPLIT) & (own != homes[groups])
        return out if may_test is None else out | ((homes[groups] == TEST) & ~may_test)

    weights = np.divide(shares, sum(shares))
    if may_test is not None and shares[TEST]:
        sizes, marked = (np.bincount(classes, w) for w in (None, may_test))
        most = max(_MOST_LABELS_TESTED, weights[TEST])
        tested = np.minimum(weights[TEST] * sizes / np.maximum(marked, 1), most)
        trial, counted = homes.copy(), may_test & ~left_out()
        trial[trial == VAL] = TRAIN
        by_class = np.column_stack([1 - tested, np.zeros(len(tested)), tested])
        _fill(trial, groups[counted], classes[counted], by_class)
        homes[trial == TEST] = TEST
        weights[TEST] = 0
    counted = ~left_out()
    by_class = np.tile(weights, (classes.max(initial=0) + 1, 1))
    _fill(homes, groups[counted], classes[counted], by_class)
    return np.where(own == NO_SPLIT, homes[groups], own), left_out()


def _fill(homes: Rows, groups: Rows, classes: Rows, shares: np.ndarray) -> None:
    """Give each group without a home the split that lacks its classes most, the largest first."""
    is_new = homes[groups] == NO_SPLIT
    held = np.zeros(shares.shape, np.int64)
    np.add.at(held, (classes[~is_new], homes[groups[~is_new]]), 1)
    members = defaultdict[int, _Members](dict)
    for group, place in zip(groups[is_new].tolist(), classes[is_new].tolist(), strict=True):
        members[group][place] = members[group].get(place, 0) + 1
    to_come = Counter(place for each in members.values() for place in each)
    have: Any = held.tolist()  # lists are several times as quick as arrays, a number at a time
    wanted = (shares * np.bincount(classes, minlength=len(shares))[:, None]).tolist()
    allowed = np.flatnonzero(shares.any(axis=0)).tolist()

    def cost(each: _Members, split: int) -> tuple[int, float]:
        """First, whether it is a class's last chance of that split; then the rise in χ²."""
        chances, rise = 0, 0.0
        for place, count in each.items():
            counts, target = have[place], wanted[place][split]
            if not counts[split] and to_come[place] <= sum(not counts[s] for s in allowed):
                chances += 1
            rise += count * (2 * counts[split] + count) / target if target else math.inf
        return -chances, rise

    for group, each in sorted(members.items(), key=lambda item: -sum(item[1].values())):
        homes[group] = split = min(allowed, key=lambda split: cost(each, split))
        for place, count in each.items():
            have[place][split] += count
            to_come[place] -= 1
