import pytest

from tests.searching import Search


def is_red(path):
    return path.startswith("red/")


def paths(images):
    return [image["path"] for image in images]


@pytest.mark.parametrize("from_example", [True, False])
def test_a_few_rounds_put_the_matches_above_the_boundary(tinted, from_example):
    examples = [tinted.ids["red/0.jpg"]] * from_example
    search = Search(tinted, examples=examples, batch_size=5, seed=1)
    for _ in range(3):
        search.answer_batch(is_red)
    results = search.results()
    scores = [result["score"] for result in results]
    assert all(map(is_red, paths(results[:12])))
    assert scores == sorted(scores, reverse=True)
    assert scores[0] > 0 > scores[12]
    assert len(results) == 36 - search.state()["pools"]["irrelevant"]


def test_the_first_batch_is_twenty_images_that_follow_the_seed(tinted):
    first, again, other = (paths(Search(tinted, seed=seed).batch()) for seed in (1, 1, 2))
    assert len(set(first)) == 20
    assert first == again != other


def test_every_strategy_can_be_chosen(tinted):
    strategies = [strategy["name"] for strategy in tinted.items("/api/strategies")]
    assert len(strategies) == 9
    for strategy in strategies:
        search = Search(tinted, strategy=strategy, batch_size=4)
        search.mark({tinted.ids["red/0.jpg"]: "relevant", tinted.ids["blue/0.jpg"]: "irrelevant"})
        assert len(set(paths(search.batch())) - {"red/0.jpg", "blue/0.jpg"}) == 4, strategy


def test_a_batch_stays_until_something_changes(tinted):
    search = Search(tinted, examples=[tinted.ids["red/0.jpg"]], batch_size=4)
    batch = search.batch()
    search.results()
    for _ in range(17):  # pushes it out of memory
        Search(tinted)
    assert search.batch() == batch
    search.change(batch_size=6)
    assert len(search.batch()) == 6


@pytest.mark.parametrize("label", ["relevant", "irrelevant", "skip"])
def test_one_kind_of_label_exhausts_the_pool(tinted, label):
    search, sizes = Search(tinted), []
    while batch := search.batch():
        sizes.append(len(batch))
        search.mark({image["id"]: label for image in batch})
        search.server.get(f"{search.url}/progress")
    assert sizes == [20, 16]
    assert search.state()["pools"]["unlabelled"] == 0
    assert len(search.results()) == (0 if label == "irrelevant" else 36)


def test_searches_keep_their_own_pools(tinted):
    first, second = Search(tinted, examples=[tinted.ids["red/0.jpg"]]), Search(tinted)
    second.mark({tinted.ids["red/0.jpg"]: "irrelevant", tinted.ids["red/1.jpg"]: "skip"})
    assert list(first.state()["pools"].values()) == [1, 0, 0, 35]
    assert list(second.state()["pools"].values()) == [0, 1, 1, 34]


def test_result_pages_join_up(tinted):
    search = Search(tinted, examples=[tinted.ids["red/0.jpg"]])
    pages = [tinted.get(f"{search.url}/results", limit=7, offset=n) for n in range(0, 49, 7)]
    assert [image for page in pages for image in page["items"]] == search.results()


def test_labels_are_all_or_nothing(tinted):
    search = Search(tinted)
    good = {"image": tinted.ids["red/0.jpg"], "label": "relevant"}
    for bad in ({"image": "nowhere", "label": "skip"}, good | {"label": "irrelevant"}):
        answer = tinted.http.post(f"{search.url}/labels", json={"labels": [good, bad]})
        assert answer.is_client_error
        assert bad["image"] in answer.json()["detail"]
    assert search.labels() == {}


def test_sending_labels_again_changes_nothing(tinted):
    search, labels = Search(tinted), {tinted.ids["red/0.jpg"]: "relevant"}
    assert search.mark(labels) == search.mark(labels)


def test_a_late_retry_with_a_key_does_not_undo_a_correction(tinted):
    search, image = Search(tinted), tinted.ids["red/0.jpg"]
    search.mark({image: "relevant"}, key="first")
    search.mark({image: "irrelevant"}, key="second")
    search.mark({image: "relevant"}, key="first")
    assert search.labels() == {image: "irrelevant"}


def test_a_stale_tab_does_not_overwrite_with_marks_that_it_only_presumed(tinted):
    search, seen, unseen = Search(tinted), tinted.ids["red/0.jpg"], tinted.ids["blue/0.jpg"]
    search.mark({seen: "relevant"})
    presumed = [{"image": i, "label": "irrelevant", "if_unmarked": True} for i in (seen, unseen)]
    tinted.post(f"{search.url}/labels", {"labels": presumed})
    assert search.labels() == {seen: "relevant", unseen: "irrelevant"}


def test_undo_walks_back_through_rounds_and_corrections(tinted):
    example = tinted.ids["red/0.jpg"]
    search, history = Search(tinted, examples=[example], batch_size=3), []
    for step in (
        lambda: search.answer_batch(is_red),
        lambda: search.mark({example: "irrelevant"}),
        lambda: search.mark({example: None}),
    ):
        history.append((search.labels(), search.batch()))
        step()
    assert tinted.http.post(f"{search.url}/undo", json={"round": 2}).status_code == 409
    for before in reversed(history):
        tinted.post(f"{search.url}/undo")
        assert (search.labels(), search.batch()) == before
    assert tinted.http.post(f"{search.url}/undo").status_code == 409


def test_a_copy_outlives_its_original(tinted):
    search = Search(tinted, name="Reds", batch_size=4)
    search.answer_batch(is_red)
    labels, batch = search.labels(), search.batch()
    copy = tinted.post(f"{search.url}/copy")
    assert tinted.http.delete(search.url).status_code == 204
    assert tinted.http.get(search.url).status_code == 404
    assert search.id not in [each["id"] for each in tinted.items("/api/sessions")]
    search.url = f"/api/sessions/{copy['id']}"
    assert (copy["name"], search.labels(), search.batch()) == ("Reds (copy)", labels, batch)


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"folder": "blue"}, {f"blue/{n}.jpg" for n in range(12)}),
        ({"paths": ["red/1.jpg", "blue/2.jpg"]}, {"red/1.jpg", "blue/2.jpg"}),
        (
            {"folder": "red", "taken_from": "2020-01-02", "taken_to": "2020-01-03"},
            {"red/1.jpg", "red/2.jpg"},
        ),
    ],
)
def test_a_scope_limits_batches_and_results_but_not_labels(tinted, scope, expected):
    search = Search(tinted, examples=[tinted.ids["red/0.jpg"]], scope=scope)
    assert set(paths(search.batch())) == set(paths(search.results())) == expected
    search.change(scope=None)
    assert paths(search.results())[0] == "red/0.jpg"
    assert len(search.results()) == 36


def test_collecting_asks_about_the_best_results(tinted):
    search = Search(tinted, examples=[tinted.ids["red/0.jpg"]], batch_size=4)
    search.mark({tinted.ids["blue/0.jpg"]: "irrelevant", tinted.ids["green/0.jpg"]: "irrelevant"})
    search.change(mode="collect")
    best = [result for result in search.results() if result["label"] is None][:4]
    assert set(paths(search.batch())) == set(paths(best))


def test_a_wrong_label_is_doubted_first(tinted):
    search = Search(tinted)
    labels = {i: "relevant" if is_red(path) else "irrelevant" for path, i in tinted.ids.items()}
    search.mark(labels | {tinted.ids["blue/5.jpg"]: "relevant"})
    assert paths(tinted.items(f"{search.url}/doubts"))[0] == "blue/5.jpg"


def test_progress_counts_matches_against_labels(tinted):
    search, found = Search(tinted, batch_size=6, seed=1), [0]
    for _ in range(3):
        found.append(found[-1] + sum(map(is_red, paths(search.answer_batch(is_red)))))
    progress = tinted.get(f"{search.url}/progress")
    assert [r["labels"] for r in progress["rounds"]] == [0, 6, 12, 18]
    assert [r["relevant"] for r in progress["rounds"]] == found
    assert sum(progress["histogram"]["counts"]) == 18
    above = [r for r in search.results() if r["label"] is None and r["score"] > 0]
    assert progress["above_cut"] == len(above)
    assert sum(progress["weights"].values()) == pytest.approx(1, abs=1e-3)
