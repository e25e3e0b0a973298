"""A limit is understood as people type it, or refused by name."""

import pytest

from tests.searching import Search

SPELLINGS = ["red", "Red", "red ", " red/", "./red", "/red", ".\\RED", "{root}/red", "{root}/Red/ "]


@pytest.mark.parametrize("typed", SPELLINGS)
def test_a_folder_is_forgiven_its_spelling(tinted, typed):
    state = Search(tinted, scope={"folder": typed.format(root=tinted.folder)}).state()
    assert (state["scope"]["folder"], state["limit"]["images"]) == ("red", 12)


@pytest.mark.parametrize("typed", ["", ".", "/", "./", " ", "{root}"])
def test_the_collections_own_folder_is_no_limit(tinted, typed):
    state = Search(tinted, scope={"folder": typed.format(root=tinted.folder)}).state()
    assert (state["scope"], state["limit"]) == (None, None)


@pytest.mark.parametrize(
    ("scope", "words"),
    [
        ({"folder": "grean"}, "'grean' with pictures in it. Did you mean 'green'?"),
        ({"folder": "/elsewhere/red"}, "/elsewhere/red"),
        ({"taken_from": "2999-01-01"}, "on or after 2999-01-01"),
        ({"paths": ["/elsewhere/1.png", "2.png"]}, "/elsewhere/1.png"),
        ({"paths": []}, "empty"),
        ({"folder": "red", "paths": ["blue/1.jpg"]}, "all of these limits"),
    ],
)
def test_a_scope_that_names_nothing_is_refused_by_name(tinted, scope, words):
    search, body = Search(tinted), {"scope": scope}
    for reply in (
        tinted.http.post("/api/sessions", json=body),
        tinted.http.patch(search.url, json=body),
        tinted.http.post(f"{search.url}/copy", json=body),
    ):
        assert reply.status_code == 422 and words in reply.json()["detail"]
    assert search.state()["scope"] is None


def test_a_mere_list_of_images_stays_empty(tinted):
    assert tinted.get("/api/images", folder="grean") == {"items": [], "total": 0}


def test_a_list_of_paths_says_what_it_leaves_and_which_lines_matched_nothing(tinted):
    paths = [
        f"{tinted.folder}/red/1.jpg",
        f" {tinted.folder}/red/2.jpg\r",
        "./Blue/3.JPG ",
        "",
        "x",
    ]
    examples = [tinted.ids["red/0.jpg"], tinted.ids["red/1.jpg"]]
    state = Search(tinted, examples=examples, scope={"paths": paths}).state()
    assert state["marked"] == 1
    assert state["limit"] == {
        "images": 3,
        "of": 36,
        "no_value": 0,
        "conditions": [{"kind": "paths", "images": 3, "no_value": 0, "name": None, "gone": False}],
        "outside": 1,
        "unmatched_total": 1,
        "unmatched": ["x"],
    }
