import itertools

import numpy as np
import pytest

from morelike.arrays import Block
from morelike.learning.chances import Chances, Curve, Outlook
from morelike.learning.cut import Cut
from morelike.learning.index import ExactIndex
from morelike.learning.options import Options
from morelike.learning.round import Evidence, Round
from morelike.vectors.indexes import Indexes
from morelike.vectors.vector_file import SideBySide
from tests.learning.test_regions import Scenes, Source
from tests.learning.worlds import World

MODEL = (Block("model", "model", 48),)
CLEAR, MURKY = World(800, MODEL, kinds=16, noise=0.8), World(800, MODEL, kinds=16, noise=2.6)
FAINT = Scenes(hint=0.1)  # its things hardly show in the whole vectors


def f1(current, truth, cut=None):
    rows, _ = current.matches(Cut(current.calibrated.cut("balanced") if cut is None else cut))
    return 2 * truth[rows].sum() / (len(rows) + truth.sum())


def taught(world, kind, rounds):
    truth = world.kinds["model"] == kind
    return world.round(world.teach(truth, rounds)), truth


@pytest.mark.parametrize(
    ("preference", "cost"), [("balanced", 1), ("few_wrong", 1 / 9), ("few_missed", 9)]
)
@pytest.mark.parametrize("marked", [0, 3])
def test_no_other_set_has_a_better_expected_score(preference, cost, marked):
    scores = np.linspace(1, -1, 10)
    values = np.sort(np.random.default_rng(marked).random(10) ** 2)[::-1]
    chances = Chances(Curve(scores[::-1], values[::-1]), scores, np.ones(10), marked, False)

    def expected(taken):
        listed, wanted = marked + np.sum(taken), marked + values.sum()
        return (marked + values @ taken) / (listed + cost * wanted)

    best = max(map(expected, itertools.product([0, 1], repeat=10)))
    assert expected(scores > chances.cut(preference)) == pytest.approx(best)


def even_chances(gains, good=1.0, chance=0.3, marked=1):
    scores, depths = np.linspace(0, -1, 40), np.array([0, 2, 40])
    curve = Curve(scores[::-1], np.full(40, chance))
    outlook = Outlook(depths, np.array(gains), np.full(3, good))
    return Chances(curve, scores, np.ones(40), marked, False, outlook)


def test_the_cut_rises_where_a_long_list_is_expected_to_lose():
    assert even_chances([0, 0, 0]).best.images == 41
    rare = even_chances([0, 0.3, -3])
    assert rare.best.images == 3
    assert rare.cut("few_wrong") >= rare.cut("balanced") > rare.cut("few_missed")


def test_high_chances_are_not_settled_while_they_may_all_be_wrong_together():
    sure, doubtful = (even_chances([0, 0, 0], good, 0.95, 20) for good in (0.95, 0.4))
    assert sure.is_settled(40) and not doubtful.is_settled(40)


def test_a_phrases_first_batch_reaches_a_look_that_it_fits_less_well():
    world, found = World(1500, MODEL, kinds=50, noise=0.5), []
    for first in range(0, 24, 4):
        phrase = np.array([1, 0.8, 0.6, 0.5]) @ world.centres["model"][first : first + 4]
        phrase = (phrase / np.linalg.norm(phrase)).astype(np.float32)
        kinds = set(world.kinds["model"][world.batch({}, phrase=phrase)])
        found.append(len(kinds))
    assert np.mean(found) >= 6


def test_one_example_finds_its_kind_where_the_boundary_finds_little():
    starts = [taught(CLEAR, kind, 0) for kind in range(8)]
    assert np.mean([f1(*start) for start in starts]) > 0.85
    assert np.mean([f1(*start, cut=0) for start in starts]) < 0.4


def test_chances_add_up_to_about_the_matches_and_follow_the_score():
    expected = real = 0
    for kind in range(12):
        current, truth = taught(MURKY, kind, 4)
        rows, scores = current.ranking(len(truth))
        chances = current.chances(rows, scores)
        unlabelled = chances < 1
        assert (np.diff(chances[unlabelled]) <= 0).all() and chances.min() >= 0
        expected, real = expected + chances[unlabelled].sum(), real + truth[rows[unlabelled]].sum()
    assert 0.65 < expected / real < 2  # with a poor ranking, they overstate what is missed


def test_a_label_is_certain_whatever_its_score():
    worst, best = CLEAR.round({0: 1}).ranking(800)[0][[-1, 1]].tolist()
    current, rows = CLEAR.round({0: 1, worst: 1, best: -1}), np.array([worst, best])
    assert current.chances(rows, current.scores(rows)).tolist() == [1, 0]


def test_only_a_good_set_is_called_settled():
    for world, is_good in ((CLEAR, True), (MURKY, False)):
        for kind in range(5):
            current, truth = taught(world, kind, 3)
            assert (current.calibrated.is_settled(31), f1(current, truth) > 0.9) == (
                is_good,
                is_good,
            )


def test_three_matches_stay_three():
    truth = CLEAR.kinds["model"] == 0
    allowed = ~truth | (np.cumsum(truth) <= 3)
    rejected = np.flatnonzero(~truth)[:25]
    marks = dict.fromkeys(np.flatnonzero(truth)[:3].tolist(), 1) | dict.fromkeys(rejected, -1)
    current = CLEAR.round(marks, allowed=allowed)
    assert f1(current, truth & allowed) == 1
    assert [current.calibrated.is_settled(labels) for labels in (28, 80)] == [False, True]


def test_a_phrase_gives_the_same_matches_whatever_the_seed():
    rounds = [MURKY.round({}, MURKY.phrase_for(2), seed=seed) for seed in range(4)]
    found = {tuple(r.matches(Cut(r.calibrated.cut("balanced")))[0]) for r in rounds}
    assert len(found) == 1 and len(found.pop()) > 5
    assert len({len(r.matches(Cut(0))[0]) for r in rounds}) > 1


@pytest.mark.parametrize(("best_logit", "absent"), [(2, False), (-9, True)])
def test_the_models_own_odds_tell_an_absent_subject(best_logit, absent):
    phrase = MURKY.phrase_for(2)
    cosines = MURKY.raw @ phrase
    scale = 2 / cosines.std()
    logit, nothing = (scale, best_logit - scale * cosines.max()), np.arange(0)
    current = Round(
        MURKY.index, Evidence(nothing, nothing, (), phrase, logit), Options(), MURKY.everything
    )
    for preference in ("balanced", "few_missed"):
        found, _ = current.matches(Cut(current.calibrated.cut(preference)))
        assert (current.calibrated.absent, len(found) == 0) == (absent, absent)


@pytest.mark.parametrize("by_phrase", [False, True])
def test_small_things_that_the_regions_find_are_matches(by_phrase):
    found, chances = [], []
    for thing in range(4):
        truth, phrase = FAINT.holding(thing), FAINT.phrases[thing] if by_phrase else None
        current = FAINT.round({} if by_phrase else FAINT.marks(truth), phrase=phrase)
        ranked = current.ranked
        found.append(f1(current, truth))
        chances.append(current.calibrated.curve(ranked.scores[truth[ranked.rows]]).mean())
    assert np.mean(found) > 0.8 and np.mean(chances) > 0.5


@pytest.mark.parametrize(("best_logit", "least", "most"), [(5, 0, 2), (-9, 6, 6)])
def test_the_odds_of_the_best_regions_tell_an_absent_thing(best_logit, least, most):
    absent = 0
    for phrase in FAINT.phrases[:6]:
        logit = (20, best_logit - 20 * (FAINT.regions @ phrase).max())
        absent += FAINT.round({}, phrase=phrase, phrase_logit=logit).calibrated.absent
    assert least <= absent <= most


def test_images_without_regions_leave_the_profile_finite():
    half = Source(FAINT, np.arange(500) < 250)
    profile = FAINT.round({}, half, phrase=FAINT.phrases[0], phrase_logit=(20, -12)).profile
    assert profile.share and np.isfinite(profile.features).all()


@pytest.mark.parametrize("marks", [{}, {0: -1, 1: -1}])
def test_without_a_match_or_a_phrase_nothing_has_a_chance(marks):
    current = CLEAR.round(marks)
    assert not current.chances(*current.ranking(800)).any()
    assert not len(current.matches(Cut(current.calibrated.cut("few_missed")))[0])


@pytest.mark.parametrize("count", [1, 2, 3, 12])
@pytest.mark.parametrize("alike", [False, True])
def test_a_tiny_or_uniform_collection_has_finite_chances(count, alike):
    raw, everything = CLEAR.raw[[0] * count] if alike else CLEAR.raw[:count], np.ones(count, bool)
    index = ExactIndex(SideBySide(MODEL, (raw,), count), everything)
    for marks, phrase in (({0: 1}, None), ({}, CLEAR.phrase_for(0))):
        current = CLEAR.round(marks, phrase, allowed=everything, index=index)
        chances = current.chances(*current.ranking(count))
        assert ((chances >= 0) & (chances <= 1)).all()
        assert np.isfinite([current.calibrated.cut("balanced"), current.calibrated.best.f1]).all()


@pytest.mark.parametrize("share_in_scope", [1, 0.4])
def test_a_compressed_index_gives_about_the_exact_ones_matches(tmp_path, share_in_scope):
    world = World(12_000, MODEL, kinds=12, noise=1.6)
    index = Indexes(tmp_path, 1000).open("features", world.vectors, world.everything)
    allowed, truth = np.arange(12_000) < 12_000 * share_in_scope, world.kinds["model"] == 3
    marks = world.teach(truth, 4)
    ours, exact = (world.round(marks, allowed=allowed, index=i) for i in (index, world.index))
    assert len(ours.ranked.rows) < 1000
    assert ours.counted.above(0).images == pytest.approx(len(exact.matches(Cut())[0]), rel=0.08)
    assert f1(ours, truth & allowed) > f1(exact, truth & allowed) - 0.05


def test_batches_go_on_to_find_looks_that_have_no_label():
    world, found = World(1200, MODEL, kinds=30, noise=0.5), {None: 0, 30: 0}
    kinds = world.kinds["model"]
    for first, candidates in itertools.product(range(0, 18, 3), found):
        truth = (kinds >= first) & (kinds < first + 3)
        marks = world.teach(truth, 8, candidates=candidates)  # a set number keeps to the boundary
        found[candidates] += len({kinds[row] for row, label in marks.items() if label > 0})
    assert found[None] >= 17 > found[30]
