import numpy as np
import pytest
import scipy
from scipy.linalg import null_space

from morelike.arrays import Block
from morelike.learning import learner, weights
from morelike.learning.strategies import STRATEGIES
from tests.learning.worlds import BLOCKS, World, precision

WORLD = World()


@pytest.mark.parametrize("family", ["colour", "texture", "model"])
def test_the_labels_decide_which_family_counts(family):
    truth = WORLD.kinds[family] == 2
    taught = WORLD.round(WORLD.teach(truth, rounds=4))
    assert max(taught.concept.weights, key=taught.concept.weights.get) == family
    assert precision(taught, truth) > 0.9


def test_weights_stay_fixed_when_asked_to():
    marks = WORLD.teach(WORLD.kinds["colour"] == 2)
    fixed = WORLD.round(marks, learn_weights=False).concept
    assert fixed.weights["model"] == pytest.approx(weights.FIRST_MODEL_SHARE)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_of_the_weights_is_that_of_their_likelihood(seed, monkeypatch):
    minimize, errors = scipy.optimize.minimize, []

    def checked(surprise, start, **how):
        at, step = np.random.default_rng(seed).normal(size=(2, len(start)))
        slope = (surprise(at + 1e-5 * step)[0] - surprise(at - 1e-5 * step)[0]) / 2e-5
        errors.append(slope / (surprise(at)[1] @ step) - 1)
        return minimize(surprise, start, **how)

    monkeypatch.setattr(scipy.optimize, "minimize", checked)
    points = WORLD.index.points(np.arange(30))
    labels = np.where(WORLD.kinds["colour"][:30] < 3, 1.0, -1.0)
    exponents = WORLD.index.space.block_distances(points)
    weights.learn_weights(BLOCKS, exponents, labels, np.full(30, 0.1))
    assert errors == pytest.approx([0, 0], abs=1e-4)


def test_a_phrase_ranks_alone_and_fades_as_matches_are_marked():
    truth, phrase = WORLD.kinds["model"] == 1, WORLD.phrase_for(1)
    first, later = (WORLD.round(m, phrase) for m in ({}, WORLD.teach(truth, 4, {}, phrase=phrase)))
    assert precision(first, truth) > 0.9 and precision(later, truth) > 0.95
    pulls = [np.linalg.norm(each.concept.direction) for each in (first, later)]
    assert pulls[1] < pulls[0] / 2


def test_after_a_batch_without_a_match_the_next_looks_elsewhere():
    kinds, phrase = WORLD.kinds["model"], WORLD.phrase_for(1)
    rejected = dict.fromkeys(WORLD.batch({}, phrase=phrase).tolist(), -1)
    assert set(kinds[list(rejected)]) == {1}
    assert len(set(kinds[WORLD.batch(rejected, phrase=phrase)])) >= 6


def test_labels_rescue_a_misleading_phrase():
    truth, phrase = WORLD.kinds["model"] == 5, WORLD.phrase_for(1)
    assert precision(WORLD.round(WORLD.teach(truth, 6, {}, phrase=phrase), phrase), truth) > 0.9


def test_rejections_alone_predict_no_match():
    assert WORLD.round({1: -1, 2: -1}).ranking(600)[1].max() < 0


def test_an_example_far_from_the_collection_still_finds_its_like():
    world = World(blocks=BLOCKS[2:])
    unlike_any_kind = null_space(world.centres["model"])[:, 0]
    upload = world.centres["model"][3:4] + 14 * unlike_any_kind
    found = world.round({}, examples=upload.astype(np.float32))
    assert precision(found, world.kinds["model"] == 3) > 0.5  # chance is 1 in 8


def test_a_concept_that_fills_half_the_collection_is_not_lost_to_presumed_negatives():
    world = World(blocks=BLOCKS[2:], kinds=2)
    truth = world.kinds["model"] == 0
    predicted = world.round(world.teach(truth)).scores(np.arange(len(truth))) > 0
    assert (predicted == truth).mean() > 0.95


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("count", [0, 1, 2, 7, 25])
def test_every_index_can_be_exhausted(count, strategy):
    for answers in (np.ones(count), -np.ones(count), np.resize([1, -1], count)):
        world, marks = World(count), {}
        while len(marks) < count:
            batch = world.batch(marks, strategy=strategy).tolist()
            assert len(set(batch) - set(marks)) == len(batch) == min(10, count - len(marks))
            marks |= {row: int(answers[row]) for row in batch}
        assert len(world.batch(marks, strategy=strategy)) == 0
        rows, scores = world.round(marks).ranking(100)
        assert sorted(rows) == np.flatnonzero(answers > 0).tolist() and np.isfinite(scores).all()


@pytest.mark.parametrize("presumed", [0, None])
@pytest.mark.parametrize("candidates", [1, "all"])
def test_identical_images_may_be_marked_both_ways(presumed, candidates):
    world = World(40, kinds=2, noise=0, blocks=BLOCKS[:1])
    same = np.flatnonzero(world.kinds["colour"] == 0)
    marks = {same[0]: 1, same[1]: -1}
    how = {"presumed_negatives": presumed, "candidates": candidates, "C": 1000}
    assert len(set(world.batch(marks, **how))) == 10
    assert np.isfinite(world.round(marks, **how).ranking(40)[1]).all()


def test_ties_do_not_follow_the_order_of_the_files():
    rows, _ = WORLD.round({}).ranking(600)
    assert abs(np.corrcoef(rows, np.arange(600))[0, 1]) < 0.15
    assert WORLD.round({}).ranking(50)[0].tolist() == rows[:50].tolist()


def test_a_slip_is_the_most_doubted_label():
    truth = WORLD.kinds["model"] == 2
    marks = {row: 1 if truth[row] else -1 for row in range(80)}
    assert len(WORLD.round(marks).doubts()[0]) == 0
    slip = int(truth.argmax())
    assert WORLD.round(marks | {slip: -1}).doubts()[0].tolist() == [slip]


def test_very_many_labels_train_on_the_ones_that_teach_most(monkeypatch):
    monkeypatch.setattr(learner, "MOST_LABELS", 60)
    world = World(blocks=(Block("c", "model", 24),))
    truth = world.kinds["model"] == 2
    taught = world.round({row: 1 if truth[row] else -1 for row in range(400)}, presumed_negatives=0)
    assert len(taught.concept.support) <= 60
    assert ((taught.scores(np.arange(600)) > 0) == truth).mean() > 0.99
