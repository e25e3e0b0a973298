"""Dealing groups of images into train, validation and test, class by class. Arrays in and out.

Three rules come before the shares: an image that has a split keeps it, a group lies in one split,
and a test split that is held to a person's labels has no others. Where they clash, an image is left
out: never moved.
"""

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
    batches = _alike(groups[is_new], classes[is_new])
    to_come = Counter[int]()
    for each, alike in batches:
        to_come.update(dict.fromkeys(each, len(alike)))
    have: Any = held.tolist()  # lists are several times as quick as arrays, a number at a time
    wanted = (shares * np.bincount(classes, minlength=len(shares))[:, None]).tolist()
    allowed = np.flatnonzero(shares.any(axis=0)).tolist()

    def rise(each: _Members, split: int, before: Any = 0) -> Any:
        """In χ², by one more such group after `before` others."""
        return sum(
            count * (2 * (have[place][split] + before * count) + count) / wanted[place][split]
            for place, count in each.items()
        )

    def last_chances(each: _Members, split: int) -> int:
        """The classes that need every group to come, if they are to be in all splits."""
        lacking = (place for place in each if not have[place][split])
        return sum(to_come[place] <= sum(not have[place][s] for s in allowed) for place in lacking)

    def give(each: _Members, some: Rows, split: int) -> None:
        homes[some] = split
        for place, count in each.items():
            have[place][split] += count * len(some)
            to_come[place] -= len(some)

    for each, alike in batches:
        # Only the last few can be a last chance. The others take the least rises, all at once.
        many, few = np.split(alike, [max(len(alike) - len(allowed), 0)])
        if len(many):
            rises = np.concatenate([rise(each, split, np.arange(len(many))) for split in allowed])
            turns = np.argsort(rises, kind="stable")[: len(many)] // len(many)
            for turn, split in enumerate(allowed):
                give(each, many[turns == turn], split)
        for one in few[:, None]:
            give(each, one, min(allowed, key=lambda s: (-last_chances(each, s), rise(each, s))))


def _alike(groups: Rows, classes: Rows) -> list[tuple[_Members, Rows]]:
    """Gather the groups that have the same members, the largest first, and else as they come."""
    if not len(groups):
        return []
    marks = np.random.default_rng(0).integers(2**63, size=classes.max() + 1, dtype=np.uint64)
    sums, firsts = np.zeros(groups.max() + 1, np.uint64), np.full(groups.max() + 1, len(groups))
    np.add.at(sums, groups, marks[classes])
    np.minimum.at(firsts, groups, np.arange(len(groups)))
    each = groups[firsts[groups] == np.arange(len(groups))]
    each = each[np.argsort(sums[each], kind="stable")]
    batches = np.split(each, np.flatnonzero(np.diff(sums[each])) + 1)
    leading = np.isin(groups, [alike[0] for alike in batches])
    members = defaultdict[int, Counter[int]](Counter)
    for group, place in zip(groups[leading].tolist(), classes[leading].tolist(), strict=True):
        members[group][place] += 1
    batches.sort(key=lambda alike: (-members[alike[0]].total(), firsts[alike[0]]))
    return [(members[alike[0]], alike) for alike in batches]
