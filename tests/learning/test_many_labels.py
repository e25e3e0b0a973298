"""Past the number of labels that an SVM takes, more labels must not make a search worse."""

import numpy as np
import pytest

from morelike.arrays import Block
from morelike.learning.learner import MOST_LABELS
from tests.learning.worlds import World

MANY, ALL = 18_000, 24_000
WORLD = World(ALL, kinds=100)
CONCEPTS = {
    "rare": WORLD.kinds["model"] == 0,
    "common": WORLD.kinds["model"] < 40,
    "by colour": WORLD.kinds["colour"] < 3,
}
SLIPPED = np.random.default_rng(1).random(ALL) < 0.05


def taught(world, answers, count=MANY, **how):
    return world.round(dict(enumerate(np.where(answers[:count], 1, -1).tolist())), **how)


def f1(round, truth):
    predicted, truth = round.scores(np.arange(MANY, ALL)) > 0, truth[MANY:]
    return 2 * np.count_nonzero(predicted & truth) / (predicted.sum() + truth.sum())


@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.parametrize("concept", CONCEPTS)
def test_nine_times_the_labels_are_at_least_as_good(concept, slips):
    truth = CONCEPTS[concept]
    answers = truth != (SLIPPED & slips)
    few, many = (f1(taught(WORLD, answers, count), truth) for count in (MOST_LABELS, MANY))
    assert many >= max(few - 0.02, 0.7)


@pytest.mark.parametrize("concept", CONCEPTS)
def test_the_second_look_finds_the_slips_among_them(concept):
    doubted, _ = taught(WORLD, CONCEPTS[concept] != SLIPPED).doubts()
    assert len(set(doubted)) == len(doubted)
    assert SLIPPED[doubted[:100]].mean() >= 0.95
    assert SLIPPED[doubted].sum() >= 0.85 * SLIPPED[:MANY].sum()


def test_a_lone_slip_is_the_most_doubted():
    answers = CONCEPTS["rare"].copy()
    answers[slip := int(answers.argmin())] = True
    assert taught(WORLD, answers).doubts()[0][0] == slip


@pytest.mark.parametrize("kinds", [3, 50])
def test_matches_of_small_kinds_are_not_taken_for_slips(kinds):
    world = World(ALL, (Block("c", "model", 128),), kinds=2000)
    truth = world.kinds["model"] < kinds
    assert f1(taught(world, truth), truth) > 0.9
    assert f1(taught(world, truth != SLIPPED), truth) > 0.7


@pytest.mark.parametrize("matches", [0, 1, 30, 1200, 2399, 2400])
@pytest.mark.parametrize("noise", [0, 0.6])
def test_labels_that_nothing_explains_still_give_a_round(matches, noise):
    world = World(2500, kinds=1, noise=noise)  # without noise, every image is the same
    round = taught(world, np.arange(2400) < matches, 2400)
    assert np.isfinite(round.ranking(100)[1]).all() and np.isfinite(round.doubts()[1]).all()
    assert len(round.batch(np.arange(2500) >= 2400)) == 10
