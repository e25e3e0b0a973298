"""Learning from regions, in a made-up collection where one region of some images is the thing."""

from dataclasses import replace

import numpy as np
import pytest

from morelike.arrays import Block
from morelike.learning.evidence import Example
from morelike.learning.index import ExactIndex
from morelike.learning.options import Options
from morelike.learning.regions.boxes import outlines
from morelike.learning.regions.sample import RegionSample
from morelike.learning.regions.source import Regions
from morelike.learning.regions.term import RegionTerm, pooled
from morelike.learning.round import Evidence, Round
from morelike.vectors import region_codes
from morelike.vectors.vector_file import SideBySide
from tests.learning.worlds import precision

SIZE, COUNT = 48, 16
BOXES = np.array([[x / 4, y / 4, 0.25, 0.25] for x in range(4) for y in range(4)], np.float32)


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


class Scenes:
    """Each image has a setting, which fills it, and two things that its whole vector hints at."""

    def __init__(self, images=500, hint=0.3):
        rng = np.random.default_rng(0)
        self.phrases, settings = unit(rng.normal(size=(30, SIZE))), unit(rng.normal(size=(8, SIZE)))
        self.settings, self.things = (
            rng.integers(8, size=images),
            rng.integers(30, size=(images, 2)),
        )
        self.places = rng.permuted(np.tile(np.arange(COUNT), (images, 1)), axis=1)[:, :2]
        regions = 0.6 * settings[self.settings, None] + 0.1 * rng.normal(size=(images, COUNT, SIZE))
        regions[np.arange(images)[:, None], self.places] += self.phrases[self.things]
        whole = settings[self.settings] + hint * self.phrases[self.things].sum(axis=1)
        self.regions, self.whole = unit(regions), unit(whole + 0.1 * rng.normal(size=whole.shape))
        self.everything = np.ones(images, bool)
        blocks = (Block("model", "model", SIZE),)
        self.index = ExactIndex(SideBySide(blocks, (self.whole,), images), self.everything)
        self.source = Source(self, self.everything)

    def holding(self, thing):
        return (self.things == thing).any(axis=1)

    def box_of(self, row, thing):
        return BOXES[self.places[row][self.things[row] == thing]]

    def marks(self, truth, matches=5, others=15):
        rows = [*np.flatnonzero(truth)[:matches], *np.flatnonzero(~truth)[:others]]
        return {int(row): 1 if truth[row] else -1 for row in rows}

    def round(self, marks, source=..., seed=0, **evidence):
        rows = np.array(sorted(marks), np.int64)
        given = Evidence(rows, np.array([marks[row] for row in rows], np.int64), **evidence)
        source = self.source if source is ... else source
        return Round(self.index, given, Options(batch_size=10, seed=seed), self.everything, source)


class Source:
    def __init__(self, scenes, has, always_scored=True):
        self._scenes, self.counts, self.images_read = scenes, COUNT * has, 0
        self.always_scored = np.full(len(has), always_scored)
        self.sample = RegionSample.of(self, np.arange(len(has)))

    def read(self, rows, direction=None):
        at = np.flatnonzero(self.counts[rows])
        self.images_read += len(at)
        vectors = self._scenes.regions[rows[at]].reshape(-1, SIZE)
        values = vectors if direction is None else vectors @ direction
        boxes = np.tile(BOXES, (len(at), 1))
        return Regions(np.repeat(at, COUNT), values, boxes, np.zeros(len(boxes), bool))


SCENES = Scenes()
THINGS = range(4)


def mean_precision(round_for):
    return np.mean([precision(round_for(thing), SCENES.holding(thing)) for thing in THINGS])


def test_labels_on_whole_images_teach_which_region_is_meant():
    def taught(thing, **how):
        return SCENES.round(SCENES.marks(SCENES.holding(thing)), **how)

    assert mean_precision(taught) > mean_precision(lambda t: taught(t, source=None)) + 0.25
    rows = np.flatnonzero(SCENES.holding(0))
    proposed = taught(0).proposed(rows)
    right = [
        (box == SCENES.box_of(row, 0)).all(axis=1).any()
        for row, box in zip(rows, proposed, strict=True)
    ]
    assert np.mean(right) > 0.9


def test_a_phrase_finds_a_region():
    def asked(thing, **how):
        return SCENES.round({}, phrase=SCENES.phrases[thing], **how)

    assert mean_precision(asked) > mean_precision(lambda t: asked(t, source=None)) + 0.2


def test_a_box_says_which_of_an_images_things_is_meant():
    row = int(np.flatnonzero(SCENES.things[:, 0] != SCENES.things[:, 1])[0])
    regions = SCENES.source.read(np.array([row]))
    for thing in SCENES.things[row]:
        box = SCENES.box_of(row, thing)
        on_a_label = SCENES.round({row: 1}, boxes={row: box})
        as_a_start = SCENES.round({}, examples=[Example(SCENES.whole[row], regions, box)])
        for each in (on_a_label, as_a_start):
            assert np.argmax(SCENES.phrases @ each.region_term.direction) == thing


def test_every_box_on_an_image_counts():
    row = int(np.flatnonzero(SCENES.things[:, 0] != SCENES.things[:, 1])[0])
    taught = SCENES.round({row: 1}, boxes={row: BOXES[SCENES.places[row]]})
    responses = SCENES.phrases @ taught.region_term.direction
    assert set(np.argsort(-responses)[:2]) == set(SCENES.things[row])


def test_the_share_is_learnt():
    thing = SCENES.round(SCENES.marks(SCENES.holding(0), 12)).region_term.share
    setting = SCENES.round(SCENES.marks(SCENES.settings == 0, 12))
    assert thing > 0.6 > 0.3 > setting.region_term.share
    assert precision(setting, SCENES.settings == 0) > 0.97


def test_one_whole_example_is_ranked_and_shown_whole():
    with_regions, without = SCENES.round({3: 1}), SCENES.round({3: 1}, source=None)
    assert np.array_equal(with_regions.ranking(50), without.ranking(50))
    assert np.isnan(with_regions.proposed(np.arange(5))).all()


def test_images_without_regions_keep_their_place_among_those_with():
    has, truth = np.arange(500) % 2 == 0, SCENES.holding(0)
    marks, rows = SCENES.marks(truth, 10), np.arange(500)
    mixed, plain = SCENES.round(marks, Source(SCENES, has)), SCENES.round(marks, None)
    scores = mixed.scores(rows)
    assert scores[~has] == pytest.approx(plain.scores(rows)[~has])
    assert abs(scores[has].mean() - scores[~has].mean()) < 0.25 * scores.std()
    assert precision(mixed, truth) >= precision(plain, truth)
    assert np.isnan(mixed.proposed(rows[truth])[:, 0]).tolist() == (~has[truth]).tolist()


def test_a_shortlist_is_scored_exactly_and_holds_the_best():
    large = Scenes(9000, hint=0.5)
    source = Source(large, large.everything, always_scored=False)
    marks = large.marks(large.holding(0), 10)
    rows, scores = large.round(marks, source).ranking(100)
    assert source.images_read < 2500
    exact = large.round(marks)
    assert scores == pytest.approx(exact.scores(rows), abs=1e-5)
    assert np.isin(exact.ranking(100)[0], rows).mean() > 0.9


def test_matches_with_a_small_thing_are_not_doubted_but_a_slip_is():
    truth = SCENES.holding(1)
    marks, slip = SCENES.marks(truth, 12, 60), int(np.flatnonzero(~truth)[-1])
    doubted, without = (SCENES.round(marks | {slip: 1}, s).doubts()[0] for s in (..., None))
    assert doubted[0] == slip
    assert len(doubted) <= min(len(without), 2)


def test_a_term_survives_as_arrays():
    term = replace(SCENES.round({}, phrase=SCENES.phrases[0]).region_term, only_detected=True)
    again = RegionTerm.from_arrays(term.to_arrays(), SIZE)
    for name, value in vars(term).items():
        assert getattr(again, name) == pytest.approx(value, rel=1e-6)


def test_pooling_gives_no_edge_to_more_of_the_same_regions():
    responses = np.array([0, 3, 0, 3, 0, 3], np.float32)
    few, none, many = pooled(responses, np.array([0, 0, 2, 2, 2, 2]), 3)
    assert few == pytest.approx(many)
    assert 2.5 < few < 3
    assert np.isnan(none)


@pytest.mark.parametrize("size", [768, 7])
def test_responses_from_codes_are_those_of_the_vectors(size):
    rng = np.random.default_rng(0)
    codes = region_codes.encode(
        unit(rng.normal(size=(11, 5, size))), np.tile(BOXES[:5], (11, 1, 1))
    )
    records, direction = (
        codes.view(region_codes.record_type(5, size)).ravel(),
        unit(rng.normal(size=size)),
    )
    expected = region_codes.vectors_of(records) @ direction
    assert region_codes.responses_of(records, direction) == pytest.approx(expected, abs=1e-5)


def outline(responses, more=(), detected=False):
    values = np.array([responses.get(n, 0) for n in range(COUNT + len(more))], np.float32)
    boxes = np.vstack([BOXES, *more]).astype(np.float32)
    flags = (np.arange(len(values)) >= COUNT) & detected
    found = outlines(Regions(np.ones(len(values), np.int64), values, boxes, flags), 2)[1]
    return None if np.isnan(found).all() else found.tolist()


def test_an_outline_joins_neighbours_that_respond_and_keeps_a_detectors_box():
    assert outline({0: 4, 1: 3.5, 15: 3.5, 4: 1}) == [0, 0, 0.25, 0.5]
    assert outline({0: 3, COUNT: 4}, [[0, 0, 0.6, 0.6]]) == [0, 0, 0.25, 0.25]
    assert outline({0: 4, COUNT: 3.5}, [[0, 0, 0.75, 1]], detected=True) == [0, 0, 0.75, 1]


def test_regions_that_respond_together_outrank_a_stray_one():
    assert outline({0: 4.2, 10: 4, 11: 4, 14: 4, 15: 4}) == [0.5, 0.5, 0.5, 0.5]


def test_there_is_no_outline_where_no_region_stands_out_but_for_a_detectors_box():
    assert outline({0: 1.5}) is None
    assert outline(dict.fromkeys(range(COUNT), 5) | {0: 6}) is None
    assert outline({}, [[0, 0, 0.5, 0.5]], detected=True) == [0, 0, 0.5, 0.5]


def test_blank_patches_that_know_of_the_thing_are_not_outlined():
    scenes, corners = Scenes(200), [0, 15]
    blank = unit(np.random.default_rng(1).normal(size=SIZE))
    scenes.regions[:, corners] = 0.55 * blank + 0.85 * scenes.phrases[scenes.things[:, :1]]
    source, right, fooled = Source(scenes, scenes.everything), [], []
    for row in np.flatnonzero(~np.isin(scenes.places[:, 0], [0, 1, 4, 5, 10, 11, 14, 15]))[:30]:
        direction = source.sample.standardised(scenes.phrases[scenes.things[row, 0]])
        [box] = RegionTerm(direction, 0.5, 1, 1, 0, False).proposed(source, np.array([row]))
        right.append((box == BOXES[scenes.places[row, 0]]).all())
        fooled.append(np.argmax(scenes.regions[row] @ direction) in corners)
    assert min(np.mean(fooled), np.mean(right)) > 0.7
