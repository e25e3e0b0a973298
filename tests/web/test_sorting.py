"""A search that sorts, through the ordinary routes."""

import pytest

from tests.pictures import TINTS
from tests.searching import Search
from tests.server import parsed


class Sorting(Search):
    def give(self, classes, **more):
        """Map each path to a class's name, or to the label's fields."""
        body = [
            {"image": self.server.ids[path]} | (said if isinstance(said, dict) else {"class": said})
            for path, said in classes.items()
        ]
        return self.server.http.post(f"{self.url}/labels", json={"labels": body, **more})

    def given(self, **query):
        items = self.server.items(f"{self.url}/labels", **query)
        return {each["path"]: each["class"] or (each["label"],) for each in items}

    def get(self, route, **query):
        return self.server.get(f"{self.url}/{route}", **query)

    def post(self, route, **body):
        return self.server.http.post(f"{self.url}/{route}", json=body)

    def take_in(self, table):
        return self.server.http.post(f"{self.url}/labels/import", content=table.encode())

    def answer(self, items, **more):
        return parsed(self.give({each["path"]: tint(each) for each in items}, **more))


def tint(image):
    return image["path"].partition("/")[0]


def some(count, tints=TINTS):
    return {f"{each}/{n}.jpg": each for each in tints for n in range(count)}


def refusal(response, status=422):
    assert response.status_code == status, response.text
    return response.json()["detail"]


@pytest.fixture
def sorting(tinted):
    return Sorting(tinted, classes=list(TINTS), batch_size=6, seed=0)


def test_two_batches_put_every_image_in_its_class(sorting):
    first = sorting.batch()
    assert {(each["suggestion"], each["suggests_none"]) for each in first} == {(None, False)}
    assert {(each["class"], each["by"]) for each in sorting.results()} == {(None, None)}
    assert sorting.get("classes")["unsorted"] == 36
    assert set(map(tint, first)) == set(TINTS), "the first batch covers the collection"
    sorting.answer(first)
    second = sorting.batch()
    suggestions = [each["suggestion"] for each in second]
    assert suggestions == sorted(suggestions, key=list(TINTS).index)
    assert len(sorting.given()) == 6, "a suggestion is no label"
    sorting.answer(second)

    results = sorting.results()
    assert len(results) == 36 and all(each["class"] == tint(each) for each in results)
    assert [each["by"] for each in results] == ["person"] * 12 + ["model"] * 24
    confidences = [each["confidence"] for each in results]
    assert confidences == sorted(confidences, reverse=True) and 1 / 3 < confidences[-1] < 1
    assert [each["total"] for each in sorting.get("classes")["items"]] == [12] * 3
    unsure = sorting.results(order="least_sure", **{"class": "RED"})
    assert [each["confidence"] for each in unsure] == sorted(
        each["confidence"] for each in results if each["class"] == "red"
    )
    assert sorting.get("results", limit=5, offset=10)["items"] == results[10:15]
    assert sorting.get("results", by="model", limit=0)["total"] == 24


def test_none_of_these_is_learnt_and_neither_it_nor_skip_is_a_name(tinted):
    sorting = Sorting(tinted, classes=["skip", "irrelevant"])
    none = {path: {"label": "irrelevant"} for path in some(3, ["blue"])}
    named = dict.fromkeys(some(3, ["red"]), "skip") | dict.fromkeys(
        some(3, ["green"]), "irrelevant"
    )
    state = parsed(sorting.give(named | none | {"red/9.jpg": {"label": "skip"}}))
    assert state["pools"] == {"relevant": 6, "irrelevant": 3, "skipped": 1, "unlabelled": 26}
    assert {(tint(each), each["class"]) for each in sorting.results()} == {
        ("red", "skip"),
        ("green", "irrelevant"),
        ("blue", None),
    }
    assert set(map(tint, sorting.results(none=True))) == {"blue"}
    assert sorting.get("classes")["none"]["total"] == 12
    assert "red/9.jpg" not in [each["path"] for each in sorting.batch()]


def test_changes_of_classes_move_their_labels_and_are_undone(sorting):
    parsed(sorting.give(some(2)))
    before = sorting.given()
    parsed(sorting.post("classes", add=["pink"]))
    parsed(sorting.post("classes", rename={"red": "warm"}))
    merged = parsed(sorting.post("classes", merge={"green": "blue"}, remove=["pink"], key="k"))
    assert merged["classes"] == ["warm", "blue"]
    assert merged["renamed"] == {"red": "warm", "green": "blue"}
    assert parsed(sorting.post("classes", merge={"warm": "blue"}, key="k")) == merged
    after = sorting.given()
    assert sorted(after.values()) == ["blue"] * 4 + ["warm"] * 2
    assert [each["total"] for each in sorting.get("classes")["items"]] == [12, 24]
    copy = sorting.server.post(f"{sorting.url}/copy")
    assert (
        sorting.server.post(f"/api/sessions/{copy['id']}/undo")["session"]["classes"][1] == "green"
    )

    undone = [parsed(sorting.post("undo")) for _ in range(3)]
    assert undone[1]["message"] == "Took back the renaming of “red” to “warm”."
    assert (sorting.state()["classes"], sorting.given()) == (list(TINTS), before)
    for _ in range(3):
        parsed(sorting.post("redo"))
    assert (sorting.state()["classes"], sorting.given()) == (["warm", "blue"], after)

    parsed(sorting.give({"green/5.jpg": "green"}))  # sent late, by a page that missed the merging
    assert sorting.given()["green/5.jpg"] == "blue"
    parsed(sorting.post("classes", rename={"warm": "blue", "blue": "warm"}, remove=["warm"]))
    assert sorting.given() == dict.fromkeys(some(2, ["red"]), "blue")


def test_a_late_label_does_not_overrule_a_newer_class(sorting):
    parsed(sorting.give({"red/0.jpg": "red"}))
    late = parsed(sorting.give({"red/0.jpg": {"class": "blue", "made_at": 1}}))
    assert late["superseded"] == [sorting.server.ids["red/0.jpg"]]
    assert sorting.given() == {"red/0.jpg": "red"}


def test_it_starts_from_examples_subfolders_and_other_searches(tinted):
    ids = tinted.ids
    examples = Sorting(tinted, class_examples={each: [ids[f"{each}/0.jpg"]] for each in TINTS})
    assert examples.given() == some(1)
    assert Sorting(tinted, from_folders="").given() == some(12)
    assert Sorting(tinted, from_folders="", scope={"folder": "red"}).state()["classes"] == ["red"]
    reds = Search(tinted, name="Red", examples=[ids["red/1.jpg"], ids["blue/0.jpg"]])
    reds.mark({ids["green/3.jpg"]: "irrelevant"})
    joined = Sorting(tinted, from_searches=[examples.id, reds.id])
    assert joined.given() == some(2, ["red"]) | {"green/0.jpg": "green"}


def test_an_import_adds_its_classes_in_the_same_round(tinted):
    sorting = Sorting(tinted, classes=[])
    table = "\ufeffFile;Label\r\nred\\0.jpg;Rot\r\nred/1.jpg; rot \r\n"
    table += "blue/0.jpg;skip\r\nblue/1.jpg;\r\nblue/2.jpg;NA\r\n"
    assert parsed(sorting.take_in(table))["blank"] == 2
    assert sorting.given() == {"red/0.jpg": "Rot", "red/1.jpg": "Rot", "blue/0.jpg": "skip"}
    assert parsed(sorting.post("undo"))["session"]["classes"] == []
    parsed(sorting.take_in("path,label,class\nred/0.jpg,relevant,a\nred/1.jpg,irrelevant,\n"))
    parsed(sorting.take_in("path,class,by\nred/2.jpg,a,model\nred/3.jpg,a,person\n"))
    for joined in ("answer,answer_confidence,answer_by", "class,birds_confidence,birds_by"):
        assert parsed(sorting.take_in(f"path,{joined}\nred/4.jpg,a,0.6,model\n"))["imported"] == 0
    two = "path,class,a_confidence,a_by,b_confidence,b_by\nred/4.jpg,a,0.6,model,1,person\n"
    assert "could say who gave" in refusal(sorting.take_in(two))
    assert sorting.given() == {"red/0.jpg": "a", "red/1.jpg": ("irrelevant",), "red/3.jpg": "a"}
    assert "Line 2 says 'a'" in refusal(sorting.take_in("path,class\nred/0.jpg,a\nred/0.jpg,b\n"))


def test_a_wrong_label_is_doubted_until_it_is_confirmed(tinted):
    sorting = Sorting(tinted, from_folders="")
    assert sorting.get("doubts")["total"] == 0
    parsed(sorting.give({"red/4.jpg": "blue"}))
    [doubted] = sorting.get("doubts")["items"]
    assert [doubted[name] for name in ("path", "class", "suggestion")] == [
        "red/4.jpg",
        "blue",
        "red",
    ]
    table = {(e["class"], e["taken_for"]): e["count"] for e in sorting.get("confusion")["items"]}
    assert table == {("blue",) * 2: 12, ("blue", "red"): 1, ("green",) * 2: 12, ("red",) * 2: 11}
    assert list(sorting.given(taken_for="red", **{"class": "blue"})) == ["red/4.jpg"]
    parsed(sorting.give({"red/4.jpg": {"class": "blue", "confirm": True}}))
    assert sorting.get("doubts")["total"] == 0


def test_an_audit_bounds_the_accuracy(sorting):
    parsed(sorting.give(some(2)))
    assert "No audit" in refusal(sorting.server.http.get(f"{sorting.url}/estimate"), 409)
    assert sorting.get("audit/plan", width=5)["size"] > sorting.get("audit/plan", width=15)["size"]
    drawn = parsed(sorting.post("audit", size=15))["items"]
    assert "suggestion" not in drawn[0]
    sorting.answer(drawn[:10], source="audit")
    assert sorting.get("audit")["items"] == drawn[10:]
    found = sorting.get("estimate")
    assert (found["audited"], found["disagreed"], found["images"]) == (10, 0, 36)
    assert found["wrong"] == {"low": 0, "best": 0, "high": 6}  # 26% of the 20 that are left
    assert found["accuracy"] == {"low": 1 - 6 / 36, "best": 1, "high": 1}
    assert sorting.get("progress")["classes_without_label"] == []


def test_what_makes_no_sense_is_refused_and_changes_nothing(sorting, tinted):
    http, finding = tinted.http, Sorting(tinted)
    parsed(sorting.give(some(1)))
    before = sorting.state()
    assert "Did you mean 'green'" in refusal(
        sorting.give({"red/2.jpg": "red", "red/3.jpg": "gren"})
    )
    assert "its class" in refusal(sorting.give({"red/2.jpg": {"label": "relevant"}}))
    assert "not both" in refusal(sorting.give({"red/2.jpg": {"label": "skip", "class": "red"}}))
    assert "Merge" in refusal(sorting.post("classes", rename={"red": "Blue"}))
    assert "twice" in refusal(sorting.post("classes", merge={"red": "blue", "blue": "green"}))
    assert "needs a name" in refusal(sorting.post("classes", add=[" "]))
    assert "sorts" in refusal(sorting.post("line", cut=0), 409)
    assert "sorts" in refusal(http.patch(sorting.url, json={"cut": 0}))
    assert sorting.state() == before
    assert "no classes" in refusal(finding.give({"red/2.jpg": "red"}))
    assert "no classes" in refusal(finding.post("classes", add=["a"]), 409)
    assert "no classes" in refusal(http.get(f"{finding.url}/results?class=a"), 409)
    for start in ({"text": "a"}, {"examples": [tinted.ids["red/0.jpg"]]}, {"from_folders": "red"}):
        refusal(http.post("/api/sessions", json={"classes": ["a"]} | start))


@pytest.mark.parametrize("classes", [[], ["red"], list(TINTS)])
def test_no_route_fails_for_a_search_that_sorts(tinted, classes):
    sorting, paths = Sorting(tinted, classes=classes), tinted.get("/openapi.json")["paths"]
    routes = [
        path.replace("{search_id}", sorting.id)
        for path, methods in paths.items()
        if "get" in methods and path.count("{") == 1 and "{search_id}" in path
    ]
    for labels in ({}, {"blue/0.jpg": {"label": "irrelevant"}}, some(12, classes)):
        parsed(sorting.give(labels))
        answers = {route: tinted.http.get(route).status_code for route in routes}
        assert len(answers) > 10 and max(answers.values()) < 500, answers


def test_a_label_that_waited_for_a_removed_class_leaves_the_others_alone(sorting):
    parsed(sorting.post("classes", remove=["red"]))
    waited = {path: {"class": name, "made_at": 5} for path, name in some(1).items()}
    assert parsed(sorting.give(waited))["superseded"] == [sorting.server.ids["red/0.jpg"]]
    assert sorting.given() == some(1, ["green", "blue"])
    refusal(sorting.give({"red/0.jpg": {"class": "pink", "made_at": 5}}))


def test_a_saved_sorter_is_applied_by_rest(sorting, tinted):
    assert "learnt nothing" in refusal(tinted.http.get(f"{sorting.url}/concept"), 409)
    parsed(sorting.give(some(2)))
    saved = tinted.http.get(f"{sorting.url}/concept").content
    rows = parsed(tinted.http.post("/api/apply?format=json", content=saved))["items"]
    assert {row["path"]: row["class"] for row in rows} == some(12)
    assert "not a concept" in refusal(tinted.http.post("/api/apply", content=saved[:100]))


def test_none_of_these_as_a_name_means_just_that_and_na_is_never_guessed(tinted):
    examples = {"None of these": [tinted.ids["blue/0.jpg"]]}
    sorting = Sorting(tinted, classes=["red", "none of these"], class_examples=examples)
    assert parsed(sorting.give({"blue/1.jpg": "(None of these)"}))["classes"] == ["red"]
    assert sorting.given() == dict.fromkeys(some(2, ["blue"]), ("irrelevant",))
    assert "always there" in refusal(sorting.post("classes", rename={"red": "None of these"}))
    assert "add it first" in refusal(sorting.take_in("path,class,by\nred/0.jpg,NA,person\n"))
    parsed(sorting.take_in("path,label,class\nred/0.jpg,relevant,NA\n"))
    parsed(sorting.take_in("path,label,class\nred/1.jpg,skip,NA\n"))
    assert [sorting.given()[path] for path in some(2, ["red"])] == ["NA", ("skip",)]


def test_subfolders_label_only_the_images_that_have_no_label(sorting):
    parsed(sorting.give({"red/0.jpg": "blue"}))
    parsed(sorting.post("classes", merge={"green": "red"}))
    parsed(sorting.post("labels/folders"))
    merged = dict.fromkeys(some(12, ["green"]), "red")
    assert sorting.given() == some(12) | merged | {"red/0.jpg": "blue"}
