"""The sorting learner, on made-up collections whose classes are known."""

from dataclasses import replace

import numpy as np
import pytest

from morelike.arrays import Block
from morelike.learning.audit.tally import Marks
from morelike.learning.concept import Concept
from morelike.learning.index import ExactIndex
from morelike.learning.options import Options
from morelike.learning.sorting.accuracy import draw_evenly, estimate_accuracy
from morelike.learning.sorting.learner import ClassEvidence
from morelike.learning.sorting.review import Review
from morelike.learning.sorting.ridge import fit_ridge
from morelike.learning.sorting.round import SortingRound
from morelike.learning.sorting.verdicts import NONE, Sorted
from tests.learning.worlds import BLOCKS, World

KINDS = 20
WORLD = World(1500, kinds=KINDS, noise=1.0)
TRUTH = WORLD.kinds["model"]
NAMES = np.stack([WORLD.phrase_for(kind) for kind in range(KINDS)]) / 80


def taught(rows, said=TRUTH, phrases=None, world=WORLD, **options):
    rows = np.sort(np.array(rows, np.int64))
    evidence = ClassEvidence(rows, said[rows], int(said.max()) + 1, phrases)
    return SortingRound(world.index, evidence, Options(**options), world.everything)


def asked(rounds, said=TRUTH, **how):
    rows = []
    for _ in range(rounds):
        rows += taught(rows, said, **how).batch(~np.isin(np.arange(len(said)), rows)).tolist()
    return rows


def accuracy(round, truth=TRUTH):
    found = Sorted.joined(list(round.samples()))
    return np.mean(found.classes == truth[found.rows])


def test_chosen_batches_find_every_class_and_beat_random_ones():
    chosen, random = asked(3), asked(3, strategy="random")
    assert len(set(chosen)) == 60 and chosen == asked(3) != asked(3, seed=1)
    assert len(set(TRUTH[chosen])) == KINDS
    assert len(set(TRUTH[chosen[:20]])) >= len(set(TRUTH[random[:20]])) + 3
    assert 1 - accuracy(taught(chosen)) < (1 - accuracy(taught(random))) / 2


def test_names_sort_alone_and_misleading_ones_are_dropped():
    assert accuracy(taught([], phrases=NAMES)) > 0.8
    few, misleading = np.arange(25), np.roll(NAMES, 1, axis=0)
    assert accuracy(taught(few, phrases=NAMES)) > accuracy(taught(few)) + 0.2
    rows = np.arange(100)
    assert taught(rows, phrases=misleading).sorter.trust < 0.1
    assert accuracy(taught(rows, phrases=misleading)) > accuracy(taught(rows)) - 0.01


def test_classes_that_go_by_colour_move_the_weights_there():
    colours, rows = WORLD.kinds["colour"] % 4, np.arange(200)
    assert taught(rows, colours).sorter.basis.weights["colour"] > 0.8
    assert taught(rows).sorter.basis.weights["model"] > 0.9
    assert taught(np.unique(TRUTH, return_index=True)[1]).sorter.basis.weights["model"] > 0.9


@pytest.mark.parametrize("labels", [80, 300, 1200])
def test_confidence_is_the_share_that_is_right(labels):
    world = World(4000, BLOCKS[2:], kinds=10, noise=2.0)
    truth = world.kinds["model"]
    found = next(taught(np.arange(labels), truth, world=world).samples())
    right = found.classes == truth[found.rows]
    assert 0.5 < right.mean() < 0.9
    for half in np.array_split(np.argsort(found.confidence), 2):
        assert abs(found.confidence[half].mean() - right[half].mean()) < 0.1


def test_a_hard_task_s_mistakes_do_not_pass_for_slips():
    world = World(2000, BLOCKS[2:], kinds=2, noise=8)
    found = next(taught(np.arange(100), world.kinds["model"], world=world).samples())
    right = np.mean(found.classes == world.kinds["model"][found.rows])
    assert found.confidence.mean() - 0.12 < right < 0.7


def test_classes_without_a_label_lower_the_confidence_in_images_unlike_any_label():
    found = next(taught(np.flatnonzero(TRUTH < KINDS // 2)[:80]).samples())
    is_unseen = TRUTH[found.rows] >= KINDS // 2
    assert found.confidence[is_unseen].mean() < 0.3 < 0.6 < found.confidence[~is_unseen].mean()


@pytest.mark.parametrize("support", [range(30), range(12), range(18, 30)])
def test_a_held_out_prediction_is_that_of_a_fit_without_the_label(support):
    points, targets = WORLD.index.points(np.arange(30)), np.eye(KINDS, dtype="f4")[TRUTH[:30]]
    blank = Concept.blank(WORLD.index.space, np.full(3, 1 / 3, np.float32))

    def fit(count):
        some, own = np.intersect1d(support, range(count)), np.full(count, -1)
        basis, own[some] = replace(blank, support=points[some]), range(len(some))
        return basis, fit_ridge(basis, lambda places: (points[places], targets[places]), own, 0.1)

    basis, without = fit(29)
    expected = basis.kernel(points[29:], basis.support) @ without.coefficients
    assert np.allclose(fit(30)[1].held_out(np.array([29]))[0], expected, atol=1e-4)


@pytest.mark.parametrize("labels", [600, 1500])
def test_wrong_labels_are_listed_with_their_right_class(labels):
    rng = np.random.default_rng(0)
    wrong = rng.random(len(TRUTH)) < 0.05
    said = np.where(wrong, (TRUTH + rng.integers(1, KINDS, len(TRUTH))) % KINDS, TRUTH)
    round = taught(np.arange(labels), said)
    rows, doubts = round.doubts()
    assert wrong[rows].mean() > 0.85 and wrong[rows].sum() > 0.9 * wrong[:labels].sum()
    assert np.mean(round.review.taken_for[rows] == TRUTH[rows]) > 0.8
    assert (np.diff(doubts) <= 0).all()


def test_copies_of_one_image_with_different_labels_break_nothing():
    world = World(1100, BLOCKS[2:], kinds=2, noise=0)
    said = np.where(np.arange(1100) % 50, world.kinds["model"], NONE)
    round = taught(np.arange(1090), said, world=world)
    assert accuracy(round, world.kinds["model"]) == 1
    assert set(said[round.doubts()[0]]) == {NONE}


def test_a_large_collection_is_sorted_in_samples_and_searched_for_a_rare_name():
    world = World(100_000, BLOCKS[2:], kinds=4, noise=0.5)
    truth, rare = world.kinds["model"], 77_777
    truth[truth == 3] = 0
    world.raw[:] = world.centres["model"][truth] + np.random.default_rng(0).normal(
        0, 0.5, (100_000, 24)
    )
    truth[rare], world.raw[rare] = 3, world.centres["model"][3]
    world.index = ExactIndex(world.vectors, world.everything)
    names = np.stack([world.phrase_for(kind) for kind in range(4)]) / 40
    round = taught(np.arange(30), truth, names, world)
    assert len(next(round.samples())) < 10_000 and not round.is_sorted
    assert rare in round.batch(np.arange(100_000) >= 30)
    for surest in (True, False):
        first = next(round.samples_for(3, surest))
        assert rare in first.rows[first.classes == 3] and not round.is_sorted
    for samples in (round.samples(), round.samples_for(3, True), round.samples_for(0, False)):
        rows = Sorted.joined(list(samples)).rows
        assert round.is_sorted and np.array_equal(np.sort(rows), np.arange(30, 100_000))


def test_means_of_many_labels_sort_as_well_and_tell_no_label_its_own_class():
    world = World(22_000, (Block("c", "model", 200),), kinds=10, noise=5)
    truth, rows = world.kinds["model"], np.arange(1200)
    round, again = (taught(rows, truth, world=world) for _ in range(2))
    assert len(round.sorter.basis.support) <= 512
    assert np.array_equal(round.sorter.coefficients, again.sorter.coefficients)
    small = SortingRound(world.index, round.evidence, Options(), np.arange(22_000) < 5000)
    found, plain = (each.sort(np.arange(2000, 5000)) for each in (round, small))
    right = np.mean(found.classes == truth[found.rows])
    assert 0.9 > right > np.mean(plain.classes == truth[found.rows]) - 0.02
    assert abs(found.confidence.mean() - right) < 0.06
    assert abs(np.mean(round.review.taken_for == truth[rows]) - right) < 0.04


@pytest.mark.parametrize(("share", "mended"), [(0.01, 0), (0.1, 0), (0.3, 0), (0.1, 120)])
def test_an_audits_interval_holds_nine_times_in_ten(share, mended):
    rng, everything, none, held = np.random.default_rng(0), np.ones(2000, bool), TRUTH[:0], []
    for _ in range(200):
        wrong, sample = rng.random(2000) < share, draw_evenly(everything, 80, rng)
        found = np.setdiff1d(np.flatnonzero(wrong), sample.drawn)[:mended]  # by later batches
        rows = np.union1d(sample.drawn, found)
        review = Review(rows, 0 * rows, wrong[rows].astype(int), np.zeros(len(rows)))
        interval = estimate_accuracy([sample], Marks(everything, rows, none, none), review).wrong
        held.append(interval.holds(wrong.sum() - wrong[rows].sum()))
        assert interval.width < 450
    assert np.mean(held) >= 0.87


def test_an_audit_does_not_vouch_for_images_that_came_later():
    sample, none = draw_evenly(np.ones(100, bool), 50, np.random.default_rng(0)), TRUTH[:0]
    rows = np.sort(sample.drawn)
    review = Review(rows, 0 * rows, 0 * rows, np.zeros(50))
    found = estimate_accuracy([sample], Marks(np.ones(300, bool), rows, none, none), review)
    assert (found.unsampled, found.wrong.high) == (200, 203)


def test_the_kernel_narrows_in_a_scope_of_like_images():
    world = World(600, BLOCKS[2:], noise=0.2)
    evidence, one_kind = ClassEvidence(TRUTH[:0], TRUTH[:0], 2), world.kinds["model"] == 0
    whole, narrow = (
        SortingRound(world.index, evidence, Options(), scope).sorter.basis.gamma
        for scope in (world.everything, one_kind)
    )
    assert whole == 1 and narrow > 10


def test_an_answer_that_is_its_class_s_only_label_is_no_sure_mistake_after_later_batches():
    everything, none = np.ones(2000, bool), TRUTH[:0]
    sample = draw_evenly(everything, 60, np.random.default_rng(0))

    def least_wrong(rows):
        given = np.where(np.isin(rows, sample.drawn[:10]), rows + 1, 0)
        review = Review(rows, given, 0 * rows, np.zeros(len(rows)))
        return estimate_accuracy([sample], Marks(everything, rows, none, none), review).wrong.low

    assert least_wrong(np.sort(sample.drawn)) > 150
    assert least_wrong(np.union1d(sample.drawn, np.arange(20))) == 0
