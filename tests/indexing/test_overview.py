"""The main groups and the timeline, as a collection changes."""

import numpy as np
import pytest

import morelike
from morelike.arrays import Block
from morelike.indexing.overview import keeping
from morelike.indexing.overview.groups import find_groups, follow_changes
from morelike.indexing.overview.timeline import ABSENT, Timeline
from morelike.service.overview import _main_folder
from morelike.vectors.vector_file import SideBySide
from tests.pictures import picture, save, write_photos


def vectors_of(array):
    return SideBySide((Block("model", "model", array.shape[1]),), (array,), len(array))


def clusters(kinds):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(20, 32))
    return vectors_of((centres[kinds] + 0.2 * rng.normal(size=(len(kinds), 32))).astype("f4"))


def test_groups_stay_as_images_come_and_go_and_a_new_kind_gets_its_own():
    kinds = np.append(np.repeat(np.arange(6), [90, 70, 50, 40, 30, 20]), [5] * 30 + [6] * 100)
    vectors, rows = clusters(kinds), np.arange(len(kinds))
    first = find_groups(vectors, rows < 300, None, lambda: None)
    assert (first.places[:300] == kinds[:300]).all()

    gone = first.covers[0, 0]
    second = follow_changes(first, vectors, (rows < 330) & (rows != gone), lambda: None)
    assert (second.ids.tolist(), second.sizes.tolist()) == ([*first.ids], [89, 70, 50, 40, 30, 50])
    assert (second.covers[1:] == first.covers[1:]).all()
    assert second.covers[0, :2].tolist() == first.covers[0, 1:].tolist()
    assert kinds[second.covers[0, 2]] == 0 and gone not in second.members(0)

    third = follow_changes(second, vectors, rows >= 0, lambda: None)
    pairs = set(zip(kinds.tolist(), third.ids[third.places].tolist(), strict=True))
    assert len(dict(pairs)) == 7 and dict(pairs)[6] not in first.ids
    assert set(enumerate(first.ids.tolist())) <= pairs


@pytest.mark.parametrize("count", [1, 2, 25])
def test_few_or_identical_images_make_a_group(count):
    vectors = vectors_of(np.ones((count, 4), np.float32))
    groups = find_groups(vectors, np.ones(count, bool), None, lambda: None)
    assert groups.sizes.tolist() == [count]


def test_every_count_of_the_timeline_is_that_of_its_list():
    rng = np.random.default_rng(0)
    days = 10_000 * rng.choice([1, 1999, 2000, 2024], 300) + rng.choice([101, 131, 229, 1231], 300)
    timeline = Timeline(np.append(days, [0, 0, ABSENT]).astype(np.int32))
    periods = timeline.periods()
    assert list(periods) == ["0001", "1999", "2000", "2024"]
    for _ in range(3):
        assert sum(periods.values()) == 300
        assert periods == {name: len(timeline.rows(name)) for name in periods}
        periods = {k: v for name in periods for k, v in timeline.periods(name).items()}
    assert (timeline.undated, timeline.rows("undated").tolist()) == (2, [300, 301])
    assert len(timeline.rows("0000")) == 0


def test_it_is_kept_follows_the_folder_and_outlives_damage(tmp_path, monkeypatch, command):
    root, data = write_photos(tmp_path / "photos", each=14), tmp_path / "data"
    with morelike.open(root, data, "none", progress=False, workers=1) as images:
        first = images.overview()
        assert {group.folder for group in first.groups} == {"red", "green", "blue"}
        assert sorted(i.path for g in first.groups for i in g.images()) == [i.path for i in images]
        assert first.timeline == {f"2020-01-{day:02}": 3 for day in range(1, 15)}

        save(root / "more.jpg", picture(99, "blue"))
        images.index()
        with monkeypatch.context() as patch:
            patch.delattr(keeping, "find_groups")
            second = images.overview()
        assert [g.covers for g in second.groups] == [g.covers for g in first.groups]
        [group] = [each for each in second.groups if images["more.jpg"] in each.images()]
        assert (group.folder, second.taken("undated")) == ("blue", [images["more.jpg"]])

    place = ("overview", root, "--data-dir", data)
    listed = command(*place, "--group", group.id, "--relative").out.decode().splitlines()
    assert len(listed) == len(group) and "more.jpg" in listed
    (data / "overview.npz").write_bytes((data / "overview.npz").read_bytes()[:500])
    assert command(*place).out.decode().splitlines()[-1].split() == ["undated", "1"]
    assert "A period is such as" in command(*place, "--period", "May").err


@pytest.mark.parametrize(("inside", "named"), [(16, "trip/red"), (12, "trip/red"), (11, "trip")])
def test_a_group_names_the_deepest_folder_that_holds_most_of_it(inside, named):
    paths = [f"trip/{'red' if n < inside else n}/{n}.jpg" for n in range(23)]
    assert _main_folder(paths) == named
