"""Properties of dealing groups into splits, as a collection grows."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from morelike.exports.splitting import NO_SPLIT, TEST, TRAIN, deal

SHARES = st.sampled_from([(70, 15, 15), (80, 0, 20), (34, 33, 33), (90, 10, 0)])
quick = settings(max_examples=120, deadline=None, derandomize=True, database=None)


@quick
@given(st.integers(0, 10**6), st.integers(1, 60), SHARES, st.booleans())
def test_no_group_straddles_and_no_image_moves(seed, count, shares, held):
    """Between exports, images come and go, change class, and tie old groups together."""
    rng = np.random.default_rng(seed)
    ties, stored = np.zeros((0, 2), int), np.full(count, NO_SPLIT)
    for _ in range(4):
        ties = np.vstack([ties, rng.integers(count, size=(count // 6, 2))])
        graph = coo_array((np.ones(len(ties)), ties.T), shape=(count, count))
        groups = connected_components(graph, directed=False)[1]
        rows = rng.permutation(count)[: rng.integers(count + 1)]
        classes, by_person = rng.integers(4, size=len(rows)), rng.random(len(rows)) < 0.5
        splits, left_out = deal(groups, stored, rows, classes, shares, by_person if held else None)

        old = stored[rows] != NO_SPLIT
        assert (splits[old] == stored[rows][old]).all() and all(shares[s] for s in splits)
        stored[rows] = splits
        for at, row in enumerate(rows):
            in_group = groups[rows] == groups[row]
            assert len(set(splits[in_group & ~left_out])) <= 1
            leaks = splits[at] > min(set(stored[groups == groups[row]]) - {NO_SPLIT})
            assert left_out[at] == (leaks or (held and splits[at] == TEST and not by_person[at]))


@quick
@given(st.lists(st.integers(1, 80), min_size=1, max_size=5), SHARES)
def test_each_class_is_split_in_the_shares_as_it_grows(sizes, shares):
    classes = np.random.default_rng(0).permutation(np.repeat(range(len(sizes)), sizes))
    everyone, stored = np.arange(len(classes)), np.full(len(classes), NO_SPLIT)
    for rows in (everyone[::2], everyone):
        stored[rows] = deal(everyone, stored, rows, classes[rows], shares)[0]
        for place in set(classes[rows]):
            counts = np.bincount(stored[rows][classes[rows] == place], minlength=3)
            assert np.abs(counts - counts.sum() * np.divide(shares, 100)).max() < 2
            assert counts[TRAIN] and np.count_nonzero(counts) == min(
                counts.sum(), np.count_nonzero(shares)
            )


def test_a_held_test_split_takes_its_share_but_leaves_labels_to_train_on():
    rows = np.arange(400)
    classes, by_person = rows % 2, (rows < 20) | ((rows % 2 == 1) & (rows < 200))
    splits, left_out = deal(rows, np.full(400, NO_SPLIT), rows, classes, (70, 15, 15), by_person)
    assert np.bincount(classes[splits == TEST]).tolist() == [5, 30] and not left_out.any()
