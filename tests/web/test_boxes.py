"""Boxes on labels, by REST."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.searching import Search
from tests.server import parsed

LEFT = {"x": 0.0, "y": 0.25, "width": 0.5, "height": 0.5, "source": "drawn"}
RIGHT = {"x": 0.7, "y": 0.1, "width": 0.3, "height": 0.2, "source": "confirmed"}


class Boxing(Search):
    """Labels one image, again and again."""

    def __init__(self, server):
        super().__init__(server)
        self.image = server.ids[min(server.ids)]

    def give(self, label="relevant", key=None, **more):
        labels = [{"image": self.image, "label": label, **more}]
        return self.server.post(f"{self.url}/labels", {"labels": labels, "key": key})

    def stored(self, url=None):
        return [(e["label"], e["boxes"]) for e in self.server.items(f"{url or self.url}/labels")]

    def take(self, table):
        return self.server.http.post(
            f"{self.url}/labels/import", content=table, headers={"Content-Type": "text/csv"}
        )


@pytest.fixture
def search(tinted):
    return Boxing(tinted)


def test_a_box_is_a_change_even_when_the_label_stays(search):
    assert search.give()["round"] == 1
    assert search.stored() == [("relevant", [])]
    assert search.give(boxes=[LEFT, RIGHT, LEFT])["round"] == 2
    assert search.give(boxes=[LEFT, RIGHT])["round"] == 2
    assert search.give()["round"] == 2
    assert search.stored() == [("relevant", [LEFT, RIGHT])]
    assert [r["boxes"] for r in search.results() if r["label"]] == [[LEFT, RIGHT]]
    assert search.give(boxes=[])["round"] == 3
    assert search.stored() == [("relevant", [])]


@pytest.mark.parametrize("label", ["irrelevant", "skip", None])
def test_another_label_drops_the_boxes_and_undo_brings_them_back(search, label):
    search.give(boxes=[LEFT])
    search.give(label)
    search.give()
    assert search.stored() == [("relevant", [])]
    search.server.post(f"{search.url}/undo")
    search.server.post(f"{search.url}/undo")
    assert search.stored() == [("relevant", [LEFT])]


def test_boxes_are_undone_redone_and_copied(search):
    search.give(boxes=[LEFT])
    search.give(boxes=[RIGHT], key="once")
    assert search.server.post(f"{search.url}/undo")["undone"][0]["boxes"] == [RIGHT]
    search.give(boxes=[RIGHT], key="once")
    assert search.stored() == [("relevant", [LEFT])]
    assert search.server.post(f"{search.url}/redo")["redone"][0]["boxes"] == [RIGHT]
    copy = search.server.post(f"{search.url}/copy")["id"]
    assert search.stored(f"/api/sessions/{copy}") == [("relevant", [RIGHT])]


@pytest.mark.parametrize("made_at", [1000, 3000])
def test_two_edits_of_one_list_are_both_kept(search, made_at):
    moved, added = LEFT | {"x": 0.1}, LEFT | {"y": 0.0}
    search.give(boxes=[LEFT, RIGHT], made_at=500)
    assert (
        search.give(boxes=[LEFT, added], boxes_before=[LEFT, RIGHT], made_at=2000)["merged"] == []
    )
    for _ in range(2):
        answer = search.give(boxes=[moved, RIGHT], boxes_before=[LEFT, RIGHT], made_at=made_at)
        assert (answer["merged"], answer["superseded"], answer["round"]) == ([search.image], [], 3)
        assert search.stored() == [("relevant", [added, moved])]
    search.give(boxes=[RIGHT])
    assert search.stored() == [("relevant", [RIGHT])]


def test_an_edit_that_overrules_another_mark_is_stored_whole(search):
    search.give("irrelevant")
    search.give(boxes=[LEFT, RIGHT], boxes_before=[LEFT])
    assert search.stored() == [("relevant", [LEFT, RIGHT])]


def test_a_label_that_comes_with_an_edit_waits_for_the_last_box(search):
    search.give(boxes=[LEFT, RIGHT])
    assert search.give("skip", boxes=[], boxes_before=[LEFT])["merged"] == [search.image]
    assert search.stored() == [("relevant", [RIGHT])]
    assert search.give("skip", boxes=[], boxes_before=[RIGHT])["merged"] == []
    assert search.stored() == [("skip", [])]


def test_a_match_regains_the_boxes_that_it_last_had(search):
    search.give(boxes=[LEFT])
    search.give(boxes=[RIGHT])
    search.give("irrelevant")
    search.give(None)
    answer = search.give(boxes=[LEFT], boxes_before=[LEFT], regains_boxes=True)
    assert (answer["merged"], search.stored()) == ([search.image], [("relevant", [RIGHT])])


def test_late_boxes_yield_only_to_what_spoke_of_boxes(search):
    search.give(made_at=5000)
    assert search.give(boxes=[LEFT], made_at=2000)["superseded"] == []
    assert search.give(boxes=[RIGHT], made_at=1000)["superseded"] == [search.image]
    assert search.give("irrelevant", made_at=4000)["superseded"] == [search.image]
    assert search.stored() == [("relevant", [LEFT])]
    search.give("irrelevant", made_at=7000)
    search.give(made_at=8000)
    assert search.give(boxes=[RIGHT], made_at=6000)["superseded"] == [search.image]
    assert search.stored() == [("relevant", [])]


@pytest.mark.parametrize(
    ("label", "boxes", "cause"),
    [
        ("irrelevant", [LEFT], "only a relevant image"),
        ("relevant", [LEFT | {"x": 0.6}], "past the picture's edge"),
        ("relevant", [LEFT | {"width": 0}], "width"),
        ("relevant", [{"x": 0, "y": 20, "width": 100, "height": 50}], "not in pixels"),
        ("relevant", [LEFT] * 501, "500"),
    ],
)
def test_bad_boxes_store_nothing(search, label, boxes, cause):
    body = {"labels": [{"image": search.image, "label": label, "boxes": boxes}]}
    answer = search.server.http.post(f"{search.url}/labels", json=body)
    assert answer.is_client_error
    assert cause in answer.text
    assert search.stored() == []


def test_boxes_drawn_on_another_version_are_left_out(search):
    answer = search.give(boxes=[LEFT], version=1)
    assert answer["superseded"] == answer["turned"] == [search.image]
    assert search.stored() == [("relevant", [])]
    search.give(boxes=[LEFT], version=0)
    assert search.stored() == [("relevant", [LEFT])]


def test_a_crop_has_the_pixels_of_its_box(tinted):
    url = f"/api/images/{tinted.ids['red/0.jpg']}/crop"
    crop = Image.open(io.BytesIO(tinted.http.get(f"{url}?x=0.5&width=0.25&height=0.5").content))
    wanted = Image.open(tinted.folder / "red/0.jpg").crop((48, 0, 72, 32))
    assert np.abs(np.subtract(crop, wanted, dtype=int)).mean() < 3
    for query in ("x=0.5", "width=0", "x=nan", "side=8193"):
        assert tinted.http.get(f"{url}?{query}").status_code == 422


def test_the_table_of_labels_keeps_boxes(search, tinted):
    search.give(boxes=[LEFT, RIGHT])
    table = tinted.http.get(f"{search.url}/export?format=labels").content
    other = Boxing(tinted)
    assert parsed(other.take(table))["changed"] == 1
    assert parsed(other.take(f"path,label,boxes\n{min(tinted.ids)},yes,\n"))["changed"] == 0
    assert "Line 2 has boxes" in other.take(table.replace(b"0.25", b"25")).text
    assert other.stored() == [("relevant", [LEFT, RIGHT])]
    parsed(other.take(table.replace(b",relevant,", b",no,")))
    assert other.stored() == [("irrelevant", [])]
