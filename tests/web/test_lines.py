"""A line that a person draws keeps its pictures until they teach the search more."""

import pytest

from tests.searching import Search

YES, NO = "relevant", "irrelevant"


@pytest.fixture
def search(tinted):
    search = Search(tinted, seed=1)
    search.mark({tinted.ids["red/0.jpg"]: YES, tinted.ids["blue/0.jpg"]: NO})
    return search


def exported(search):
    return {
        item["id"] for item in search.server.get(f"{search.url}/export", format="json")["items"]
    }


def draw(search, **line):
    return search.server.post(f"{search.url}/line", line)


def test_reviews_keep_the_set_a_batch_releases_it_and_undo_holds_it_again(search):
    ranking = [image["id"] for image in search.results()]
    assert draw(search, after=ranking[19])["line"] == {"held": True, "images": 20}
    search.mark(dict.fromkeys(ranking[14:18], NO), source="review")
    kept = {*ranking[:14], *ranking[18:20]}
    assert exported(search) == kept
    results = search.results()
    assert [image["id"] in kept for image in results] == [at < 16 for at in range(len(results))]
    assert [image["above_cut"] for image in results] == [image["id"] in kept for image in results]

    state = search.mark({ranking[1]: YES})
    by_score = {i["id"] for i in search.results() if i["score"] > state["cut"] or i["label"] == YES}
    assert not state["line"]["held"] and exported(search) == by_score != kept
    search.server.post(f"{search.url}/undo")
    assert exported(search) == kept
    assert search.change(cut=0)["line"] is None


def test_lines_fall_in_the_results_as_they_were_shown(search):
    shown = search.server.get(f"{search.url}/results")
    ranking, then = [image["id"] for image in shown["items"]], {"revision": shown["revision"]}
    search.mark({ranking[-1]: YES, ranking[-2]: YES}, source="review")
    for last in (5, 17):
        draw(search, after=ranking[last], **then)
        assert exported(search) == {*ranking[: last + 1], *ranking[-2:]}
    search.server.post(f"{search.url}/undo")
    stale = search.server.http.post(f"{search.url}/line", json={"after": ranking[3], **then})
    assert stale.status_code == 409


def test_pictures_that_a_limit_hid_from_the_line_go_by_their_score(search):
    search.change(scope={"folder": "green"})
    greens = [image["id"] for image in search.results()]
    cut = draw(search, after=greens[2])["cut"]
    search.change(scope=None)
    others = {i["id"] for i in search.results() if i["id"] not in greens and i["score"] > cut}
    assert len(others) >= 12 and exported(search) == {*greens[:3], *others}


def test_each_page_says_where_the_line_falls(search):
    draw(search, after=search.results()[9]["id"])
    pages = [
        search.server.get(f"{search.url}/results", offset=n, limit=5) for n in (0, 5, 8, 10, 15)
    ]
    assert [page["cut_at"] for page in pages] == [None, 5, 2, 0, None]


def test_a_search_that_has_learnt_nothing_has_no_best_and_no_line(tinted):
    search = Search(tinted, cut=-1)
    assert exported(search) == set()
    assert tinted.http.get(f"{search.url}/export", params={"k": 5}).status_code == 409
    assert tinted.http.post(f"{search.url}/line", json={"cut": 0}).status_code == 409
