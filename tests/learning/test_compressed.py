import numpy as np
import pytest

from morelike.learning.compressed import CompressedIndex
from morelike.learning.scan import Scan
from morelike.vectors.indexes import Indexes
from tests.learning.worlds import World

COUNT = 12_000


@pytest.fixture(scope="module")
def world():
    return World(COUNT, kinds=12, noise=1)


def opened(folder, world, count=COUNT):
    return Indexes(folder, 1000).open("features", world.vectors, np.arange(COUNT) < count)


@pytest.fixture(scope="module")
def index(world, tmp_path_factory):
    index = opened(tmp_path_factory.mktemp("index"), world)
    assert isinstance(index, CompressedIndex)
    return index


def overlap(world, index, marks, **how):
    ours, exact = (world.round(marks, index=p, **how).ranking(100)[0] for p in (index, world.index))
    return np.isin(ours, exact).mean()


def segments(folder):
    return {path.name for path in folder.rglob("*.segment")}


@pytest.mark.parametrize("family", ["colour", "model"])
@pytest.mark.parametrize("rounds", [0, 3])
def test_the_top_is_that_of_the_exact_scan(world, index, family, rounds):
    marks = world.teach(world.kinds[family] == 3, rounds, index=index)
    assert overlap(world, index, marks) >= 0.95
    assert len(index.survey(world.round(marks).concept, world.everything, 100)[0]) < COUNT / 5


@pytest.mark.parametrize("kinds", [[3], [0, 1, 2, 4, 5]])
def test_nearly_all_above_a_bar_are_found_without_scoring_all(tmp_path, kinds):
    world = World(40_000, kinds=12, noise=1)
    Indexes(tmp_path, 1000).open("features", world.vectors, np.arange(40_000) < 39_700)
    index = Indexes(tmp_path, 1000).open("features", world.vectors, world.everything)
    marks = world.teach(np.isin(world.kinds["model"], kinds), index=index)
    concept, allowed = world.round(marks, index=index).concept, np.arange(40_000) % 10 > 0
    exact = np.flatnonzero(allowed & (index.scores(concept, np.arange(40_000)) > 0))
    rows, scores = index.scan(concept, np.flatnonzero(allowed)).above(0)
    assert len(exact) > 1000 and len(rows) < 0.9 * allowed.sum() and allowed[rows].all()
    assert np.isin(exact, rows[scores > 0]).mean() >= 0.995
    assert np.isin(exact[exact >= 39_700], rows).all()  # those that are in no segment
    narrow = world.round(marks, index=index, kernel_width=0.5).concept
    assert len(index.scan(narrow, np.flatnonzero(allowed)).above(0)[0]) == allowed.sum()


def test_a_scan_scores_each_row_once_and_answers_alike_in_any_order():
    rng, scored = np.random.default_rng(0), []
    scores = rng.normal(size=100_000).astype(np.float32)
    estimates = scores + rng.normal(0, 0.2, len(scores)).astype(np.float32)

    def score(rows):
        scored.extend(rows)
        return scores[rows]

    fresh = Scan(scores.take, np.arange(len(scores)), estimates).above(2)[0]
    scan, order = Scan(score, np.arange(len(scores)), estimates), np.argsort(scores)
    assert np.isin(order[-20_000:], scan.best(20_000)[0]).mean() >= 0.995
    assert np.array_equal(scan.above(2)[0], fresh)
    rows, found = scan.worst(1000)
    assert np.isin(order[:1000], rows).all() and np.array_equal(found, scores[rows])
    assert len(set(scored)) == len(scored) < 0.6 * len(scores)


def test_a_phrase_is_found_through_the_index(world, index):
    assert overlap(world, index, {}, phrase=world.phrase_for(4)) >= 0.95


@pytest.mark.parametrize("share", [0.3, 0.02])
def test_a_scope_is_kept_to(world, index, share):
    allowed = np.random.default_rng(0).random(COUNT) < share
    marks = world.teach(world.kinds["model"] == 3)
    assert overlap(world, index, marks, allowed=allowed) >= 0.95
    allowed[list(marks)] = False
    assert allowed[world.round(marks, index=index, allowed=allowed).batch(allowed)].all()


def test_the_first_batch_reaches_past_a_large_class(world, index):
    truth = world.kinds["model"] == 3
    only_the_model = {"index": index, "learn_weights": False}
    assert -1 in world.teach(truth, 1, **only_the_model).values()


def test_additions_leave_the_index_as_it_is_and_are_found(world, tmp_path):
    opened(tmp_path, world, 9000)
    first = segments(tmp_path)
    marks = world.teach(world.kinds["model"] == 3)
    for count, files in ((9300, 1), (COUNT, 2)):
        grown = opened(tmp_path, world, count)
        assert first <= segments(tmp_path) and len(segments(tmp_path)) == files
        taught = world.round(marks, index=grown, allowed=np.arange(COUNT) < count)
        assert np.isin(taught.ranking(100)[0], taught.ranking(count)[0][:100]).mean() >= 0.95


def test_a_damaged_index_or_one_of_other_vectors_is_made_again(world, tmp_path):
    opened(tmp_path, world)
    (segment,) = tmp_path.rglob("*.segment")
    whole = segment.read_bytes()
    segment.write_bytes(whole[:-100] + bytes(100))
    opened(tmp_path, world)
    assert segment.read_bytes() == whole
    opened(tmp_path, World(COUNT, seed=1))
    assert len(segments(tmp_path)) == 1 and not segment.exists()


def test_a_rewritten_vector_is_found_where_it_now_belongs(tmp_path):
    world = World(COUNT, kinds=12, noise=1)
    opened(tmp_path, world)
    world.raw[77] = world.raw[5]
    Indexes(tmp_path, 1000).forget(np.array([77]))
    assert 77 in world.round({5: 1}, index=opened(tmp_path, world)).ranking(2)[0]
