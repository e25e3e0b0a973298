import csv
import io

import pytest

import morelike
from morelike.searches.settings import SearchSettings
from tests.library import AREZZO, write_library
from tests.searching import Search, ids
from tests.server import Server

NEAR = {"latitude": AREZZO[0], "longitude": AREZZO[1]}


def named(tint, numbers=range(6)):
    return {f"{tint}/{n}.jpg" for n in numbers}


RED, GREEN, BLUE = map(named, ("red", "green", "blue"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, data = write_library(tmp_path_factory.mktemp("library")), tmp_path_factory.mktemp("d")
    with Server(folder, data, "--workers", 1) as server:
        server.ids, server.folder, server.data = ids(server), folder, data
        yield server


def paths(search):
    return {each["path"] for each in search.results()}


def matching(server, wanted, **settings):
    """A search whose matches are exactly these."""
    search = Search(server, **settings)
    search.mark({i: "relevant" if p in wanted else "irrelevant" for p, i in server.ids.items()})
    return search


def refusal(server, scope, search=None):
    send = server.http.patch if search else server.http.post
    response = send(search.url if search else "/api/sessions", json={"scope": scope})
    assert response.status_code == 422
    return response.json()["detail"]


@pytest.mark.parametrize(
    ("scope", "left", "no_value"),
    [
        ({"taken_from": "2021-05-06"}, named("green", [5]), 6),
        ({"camera": "kon d7"}, RED, 6),
        ({"camera": "NIKON D70 #n1"}, named("red", [1, 3, 5]), 6),
        ({"min_rating": 4}, named("red", [4, 5]), 12),
        ({"min_rating": 0}, RED | BLUE | named("green", range(5)), 0),
        ({"keyword": "CAFE\u0301"}, named("green", [0]), 14),
        ({"keyword": "birds"}, named("green", [5]), 14),
        ({"keyword": "Birds | owl"}, named("green", [5]), 14),
        ({"taken_from": "2020-05", "taken_to": "2020"}, RED, 6),
        ({"near": NEAR | {"km": 60}}, RED, 6),
        ({"near": NEAR | {"km": 61}}, RED | GREEN, 6),
        ({"near": {"latitude": -90, "longitude": -180, "km": 1e9}}, RED | GREEN, 6),
        ({"folder": "red", "min_rating": 5}, named("red", [5]), 1),
    ],
)
def test_a_limit_leaves_what_it_should_and_says_what_it_drops(server, scope, left, no_value):
    search = Search(server, scope=scope)
    limit = search.state()["limit"]
    assert paths(search) == left == {image["path"] for image in search.batch()}
    assert (limit["images"], limit["of"], limit["no_value"]) == (len(left), 18, no_value)
    assert server.post("/api/limits", scope) == limit


def test_each_condition_is_counted_by_itself(server):
    limit = server.post("/api/limits", {"camera": "canon", "min_rating": 3})
    each = [(c["kind"], c["images"], c["no_value"]) for c in limit["conditions"]]
    assert (limit["images"], each) == (0, [("camera", 6, 6), ("rating", 3, 12)])
    offered = server.get("/api/limits")
    assert offered["with_value"] == {
        "taken": 12,
        "camera": 12,
        "rating": 6,
        "keyword": 4,
        "near": 12,
    }
    for name, values in (("camera", offered["cameras"]), ("keyword", offered["keywords"])):
        counts = [server.post("/api/limits", {name: each["name"]})["images"] for each in values]
        assert len(values) > 3 and counts == [each["images"] for each in values]


def test_a_limit_that_leaves_nothing_is_refused_with_a_hint(server):
    assert "Did you mean 'Owl'?" in refusal(server, {"keyword": "Owls"})
    assert "camera with '%'" in refusal(server, {"camera": "%"})
    assert "within 1 km" in refusal(server, {"near": {"latitude": 0, "longitude": 0}})
    assert "taken_to" in refusal(server, {"taken_to": "2020-13"})
    assert "near.latitude" in refusal(server, {"near": {"latitude": 91, "longitude": 0}})
    assert "no search called 'nobody'" in refusal(server, {"within": "nobody"})


def test_a_limit_follows_the_other_search_and_outlasts_it(server):
    warm = matching(server, RED | GREEN, name="Warm")
    inside, outside = (Search(server, scope={kind: "warm"}) for kind in ("within", "not_within"))
    assert inside.state()["scope"]["within"] == [{"search": warm.id, "class": None}]
    assert (paths(inside), paths(outside)) == (RED | GREEN, BLUE)
    inside.mark(dict.fromkeys(server.ids.values(), "relevant"))
    further = Search(server, scope={"within": inside.id, "camera": "canon"})
    assert paths(further) == GREEN

    moved = {"green/0.jpg"}
    warm.mark({server.ids["green/0.jpg"]: "irrelevant"})
    assert (paths(further), paths(outside)) == (GREEN - moved, BLUE | moved)

    for search in (warm, Search(server)):
        server.http.delete(search.url).raise_for_status()
    assert (paths(further), paths(outside)) == (GREEN - moved, BLUE | moved)
    state = outside.change(scope=outside.state()["scope"] | {"folder": "green"})
    assert [(c["name"], c["gone"]) for c in state["limit"]["conditions"]][1:] == [("Warm", True)]
    assert paths(outside) == moved


def test_an_edit_of_a_scope_leaves_the_limits_from_elsewhere(server):
    first, second = (Search(server, examples=[ids(server)["red/3.jpg"]]).id for _ in range(2))
    search = Search(server, scope={"camera": "nikon", "within": first, "taken_to": "2020"})
    edit = {"scope": {"within": second}, "scope_before": {"camera": "canon"}}
    for changed in (server.post(f"{search.url}/copy", edit), search.change(**edit)):
        assert (changed["scope"]["camera"], changed["scope"]["taken_to"]) == (None, "2020-12-31")
        assert [other["search"] for other in changed["scope"]["within"]] == [first, second]

    for wrong, said in (({"scope": {"taken_from": "2021"}}, "is after"), ({}, "needs scope")):
        answer = server.http.patch(search.url, json=wrong | {"scope_before": None})
        assert answer.status_code == 422 and said in answer.text
    assert search.change(scope=None, scope_before=search.state()["scope"])["scope"] is None


def test_searches_cannot_limit_each_other_in_a_circle(server):
    first = matching(server, RED)
    second = matching(server, RED, scope={"within": first.id})
    third = matching(server, named("red", [0]), scope={"within": second.id})
    for other in (first, third):
        assert "limited by itself" in refusal(server, {"not_within": other.id}, first)
    assert first.state()["scope"] is None
    copy = server.post(f"{first.url}/copy", {"scope": {"not_within": third.id}})
    assert copy["limit"]["images"] == 17


def test_within_a_class_through_its_renaming_and_removal(server):
    sorting = Search(server, from_folders="", name="By: tint")
    assert "name one of its classes" in refusal(server, {"within": sorting.id})
    search = Search(server, scope={"within": "by: tint:Green"})
    server.post(f"{sorting.url}/classes", {"rename": {"green": "lime"}})
    assert paths(search) == GREEN
    assert search.state()["limit"]["conditions"][0]["name"] == "By: tint: lime"
    taken = server.http.post(f"{sorting.url}/classes", json={"add": ["green"]})
    assert taken.status_code == 409 and paths(search) == GREEN
    server.post(f"{sorting.url}/classes", {"remove": ["lime"]})
    assert paths(search) == set() and search.state()["limit"]["conditions"][0]["gone"]
    server.post(f"{sorting.url}/undo")
    server.http.delete(sorting.url).raise_for_status()
    assert paths(search) == GREEN


def test_tables_hold_the_details_and_no_formula(server):
    search = matching(server, {"green/0.jpg", "red/3.jpg"})
    text = server.http.get(f"{search.url}/export").content.decode("utf-8-sig")
    columns = ("camera", "camera_serial", "rating", "keywords", "latitude", "longitude")
    rows = {row["path"]: [row[c] for c in columns] for row in csv.DictReader(io.StringIO(text))}
    assert rows == {
        "red/3.jpg": ["NIKON D70", "N1", "3", "", "43.4675", "11.885"],
        "green/0.jpg": ["Canon EOS R5", "", "", "Café|=1+1", "43.7696", "11.2558"],
    }
    for item in server.get(f"{search.url}/export", format="json")["items"]:
        image = server.get(f"/api/images/{item['id']}")
        assert all(item[name] == image[name] for name in ("camera", "rating", "keywords", "place"))


def test_the_command_takes_every_limit(server, command, tmp_path):
    def found(*limits):
        folder, like = server.folder, server.folder / "red/0.jpg"
        ran = command(
            "search", folder, "--data-dir", server.data, "--like", like, "--relative", *limits
        )
        return set(ran.out.decode().split()), " ".join(ran.err.split())

    left, said = found("--taken-from", "2020-05-02", "--taken-to", "2020-12-31", "--min-rating", 4)
    assert (
        left == named("red", [4, 5]) and "leaves 5 of 18 images, and drops 6 with no date" in said
    )
    assert found("--near", "green/1.jpg", "--has-keyword", "owl")[0] == {"green/5.jpg"}
    assert found("--near", "43.5,11.9", "--km", 10, "--camera", "#N0")[0] == named("red", [0, 2, 4])
    matching(server, named("blue", [0, 1]), name="Seen")
    (tmp_path / "list").write_text("blue/1.jpg\r\nblue/2.jpg\r\nred/1.jpg", encoding="utf-8-sig")
    limits = ("--not-within", "seen", "--in-folder", "blue", "--in-list", tmp_path / "list")
    assert found(*limits)[0] == {"blue/2.jpg"}
    assert "does not say where" in found("--near", server.folder / "blue/1.jpg")[1]
    assert "limit to what 'Seen' does not match leaves 16 of" in found(*limits)[1]
    backwards = found("--taken-from", 2021, "--taken-to", 2020)[1]
    assert backwards == "morelike: taken_from is after taken_to."


def test_python_limits_by_a_picture_and_by_a_search(server):
    with morelike.open(server.folder, server.data, "none", progress=False) as images:
        image = images["red/4.jpg"]
        assert (image.camera, image.rating, image.place.latitude) == ("NIKON D70", 4, AREZZO[0])
        seen = images.resume(matching(server, named("red", [0, 1])).id)
        scope = {"near": image.near(km=5), "not_within": seen}
        assert {each.path for each in images.search(scope=scope).batch()} == named(
            "red", range(2, 6)
        )
        assert images.count(**scope).images == 4
        assert images.limits().cameras[0].images == 6


@pytest.mark.parametrize(
    ("settings", "phrases"),
    [
        ({"text": "a beach, Without people"}, ("a beach", "people")),
        ({"text": "without a doubt"}, ("without a doubt", None)),
        ({"text": "a room with no view", "avoid": "beds"}, ("a room with no view", "beds")),
    ],
)
def test_a_phrase_can_say_what_to_avoid(settings, phrases):
    assert SearchSettings(**settings).phrases == phrases
