"""Audits of made-up rankings, whose mistakes are known."""

from dataclasses import replace

import numpy as np
import pytest

from morelike.learning.audit import frame as frames
from morelike.learning.audit.design import lay_out
from morelike.learning.audit.estimate import estimate
from morelike.learning.audit.frame import Export, Frame, frame_of
from morelike.learning.audit.plan import Planner
from morelike.learning.audit.sample import draw_sample
from morelike.learning.audit.tally import Marks, tally
from morelike.learning.chances import Expected
from morelike.learning.cut import Cut, Side
from tests.learning.worlds import BLOCKS, World

COUNT, EXPORTED, MARKED, AUDITS = 500, 40, 10, 60
ROWS = np.arange(COUNT)
TOP = ROWS < EXPORTED
SURE = Frame(ROWS, np.where(TOP, 0.999, 0.0001), EXPORTED, COUNT, MARKED)


@pytest.fixture(scope="module")
def world():
    return World(COUNT, BLOCKS[2:], kinds=25, noise=0.3)


def draw(world, size=60, seed=0, frame=SURE, unlabelled=None):
    unlabelled = world.everything if unlabelled is None else unlabelled
    return draw_sample(world.index, frame, unlabelled, size, np.random.default_rng(seed))


def answered(samples, truth, export, count=None):
    """Return the estimate, and the true numbers of missed and wrong images."""
    drawn = np.concatenate([sample.drawn for sample in samples])
    marks = Marks(np.ones_like(truth), drawn[truth[drawn]], drawn[~truth[drawn]], drawn[:0])
    tallies = [tally(s, marks, count or (lambda rows: export[rows].sum())) for s in samples]
    left = marks.unmarked()
    found = estimate(tallies, MARKED + len(marks.relevant))
    return found, (left & truth & ~export).sum(), (left & ~truth & export).sum()


def coverage(world, truth, export):
    held = []
    for seed in range(AUDITS):
        found, missed, wrong = answered([draw(world, seed=seed)], truth, export)
        right = found.size - wrong
        held.append(
            [
                found.missed.holds(missed),
                found.wrong.holds(wrong),
                found.recall.holds(1 - missed / (right + missed)),
                found.precision.holds(1 - wrong / found.size),
            ]
        )
    return np.mean(held, axis=0).min()


@pytest.mark.parametrize(
    "truth",
    [TOP, ROWS >= COUNT - EXPORTED, np.random.default_rng(0).random(COUNT) < 0.1],
    ids=["right", "upside down", "noise"],
)
def test_the_intervals_hold_whatever_the_chances_are_worth(world, truth):
    assert coverage(world, truth, TOP) >= 0.88


@pytest.mark.parametrize("gained", [(40, 70), (300, 330)], ids=["wrong ones", "matches"])
def test_the_intervals_hold_for_an_export_that_has_changed_since(world, gained):
    truth = TOP | ((ROWS >= 300) & (ROWS < 330))
    export = (TOP & (ROWS >= 10)) | ((gained[0] <= ROWS) & (gained[1] > ROWS))
    assert coverage(world, truth, export) >= 0.88


def test_a_second_audit_clears_up_what_a_moved_cut_left_open(world):
    truth = TOP | ((ROWS >= 300) & (ROWS < 360))
    first = draw(world)
    left = ~np.isin(ROWS, first.drawn)
    rows = np.concatenate([ROWS[left & truth], ROWS[left & ~truth]])
    frame = Frame(rows, truth[rows] * 0.99, int((left & truth).sum()), len(rows), MARKED)
    alone, *_ = answered([first], truth, truth)
    both, *_ = answered([first, draw(world, frame=frame, unlabelled=left)], truth, truth)
    assert alone.wrong.low == both.wrong.low == 0
    assert both.wrong.high < alone.wrong.high / 3
    assert both.missed.high < alone.missed.high / 2


def test_a_missed_look_seldom_slips_between_the_draws(world):
    kinds = world.kinds["model"]
    looks = [kind for kind in range(25) if 11 <= np.count_nonzero(kinds[~TOP] == kind) <= 18]
    tails = [
        kinds[drawn[drawn >= EXPORTED]] for drawn in (draw(world, seed=s).drawn for s in range(20))
    ]
    assert np.mean([np.isin(looks, tail) for tail in tails]) > 0.98  # by lot, about 0.8


def test_every_image_of_a_stratum_is_as_likely_to_be_drawn(world):
    drawn = np.concatenate([draw(world, 10, seed).drawn for seed in range(300)])
    kinds = world.kinds["model"]
    seen, all_ = np.bincount(kinds[drawn[drawn >= EXPORTED]]), np.bincount(kinds[~TOP])
    assert seen / seen.sum() == pytest.approx(all_ / all_.sum(), rel=0.25)


@pytest.mark.parametrize("exported", [0, 1, 3, 40, 97, 100])
def test_any_size_is_drawn_in_full_and_no_stratum_is_left_out(exported):
    for chances in (
        np.empty(0),
        np.linspace(1, 0, 100) ** 6,
        np.ones(100),
        np.repeat([0.5, 0], 50),
    ):
        for size in range(1, 103):
            design = lay_out(Frame(np.arange(100), chances, exported, 100, 0), size)
            assert design.quotas.sum() == min(size, 100)
            assert (design.quotas >= 1).all() and (design.quotas <= np.diff(design.edges)).all()
            assert size == 1 or exported in design.edges


def test_the_sample_is_dense_where_the_chances_are_unsure(world):
    unsure = (ROWS >= EXPORTED) & (ROWS < 2 * EXPORTED)
    frame = replace(SURE, chances=np.where(unsure, 0.4, SURE.chances))
    assert unsure[draw(world, frame=frame).drawn].sum() >= 2 * unsure[draw(world).drawn].sum()


def test_a_plan_gives_the_width_that_it_foresaw(world):
    planner = Planner(SURE, [], 0, 0)
    plans = [planner.for_width(width) for width in (COUNT, 30, 8, 0)]
    assert plans[0].size == 0 < plans[1].size < plans[2].size < plans[3].size <= COUNT
    for plan in plans[1:]:
        found, *_ = answered([draw(world, plan.size)], TOP, TOP)
        assert max(found.missed.width, found.wrong.width) == pytest.approx(plan.width, abs=2)
    assert planner.for_size(plans[2].size * 3 // 4).width > 8


def test_a_plan_owns_up_to_what_skipped_images_leave_open():
    assert Planner(SURE, [], 7, 0).for_width(3).missed_width == 7


def test_an_audit_backs_only_chances_that_it_agrees_with_and_is_large_enough_for(world):
    found, *_ = answered([draw(world, 100)], TOP, TOP)
    assert found.backs(Expected(50, 0.2, 0.4))
    assert not found.backs(Expected(50, 20, 0))
    assert not answered([draw(world, 5)], TOP, TOP)[0].backs(Expected(50, 0, 0))
    assert not answered([draw(world, 300)], ROWS < 60, TOP)[0].backs(Expected(50, 0, 0))


class TestWhenTheExportIsTooLargeToRank:
    @pytest.fixture(autouse=True)
    def small_limits(self, monkeypatch):
        monkeypatch.setattr(frames, "RANKED", 600)
        monkeypatch.setattr(frames, "_PROBES", 300)

    @pytest.fixture
    def large(self):
        world = World(6000, BLOCKS[2:], kinds=4)
        truth = world.kinds["model"] == 0
        marks = world.teach(truth)
        return world, truth, world.round(marks), ~np.isin(np.arange(6000), list(marks))

    def test_a_random_subset_stands_for_the_rest(self, large):
        world, truth, round, unlabelled = large
        scores = round.scores(np.arange(6000))
        cut = Cut(float(np.quantile(scores, 0.7)))
        export, held = Export(round, cut, world.everything), []
        assert export.mask is None
        for seed in range(20):
            frame = frame_of(export, unlabelled, MARKED, np.random.default_rng(seed))
            assert len(frame.rows) == 600
            sample = draw(world, 100, seed, frame, unlabelled)
            found, missed, wrong = answered([sample], truth, scores > cut.score, export.count)
            held.append([found.missed.holds(missed), found.wrong.holds(wrong)])
            assert found.wrong.width < 2 * wrong
        assert np.mean(held, axis=0).min() >= 0.85

    def test_a_small_export_is_listed_exactly_from_the_head(self, large):
        world, _, round, unlabelled = large
        scores = round.scores(np.arange(6000))
        export = Export(round, Cut(float(np.sort(scores)[-80])), world.everything)
        assert (export.mask == (scores > export.cut.score))[unlabelled].all()
        frame = frame_of(export, unlabelled, MARKED, np.random.default_rng(0))
        assert sorted(frame.rows) == np.flatnonzero(unlabelled).tolist()
        assert export.mask[frame.rows[: frame.exported]].all() and len(frame.chances) <= 600

    def test_a_drawn_line_needs_no_ranking(self, large):
        world, truth, round, _ = large
        cut = Cut(0, np.where(truth, Side.BELOW, Side.ABOVE).astype(np.uint8))
        assert (Export(round, cut, world.everything).mask == ~truth).all()
