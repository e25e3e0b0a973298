"""Every change can be sent twice, and says what it acts on."""

from tests.searching import Search
from tests.server import parsed

YES, NO = "relevant", "irrelevant"


def import_table(search, table):
    return parsed(search.server.http.post(f"{search.url}/labels/import", content=table))


def test_a_key_starts_one_search_one_copy_and_one_audit(tinted):
    start = {"examples": [tinted.ids["red/0.jpg"]], "key": "started once"}
    search = Search(tinted, **start)
    assert Search(tinted, **start).id == search.id
    first, second = (tinted.post(f"{search.url}/copy", {"key": "k", "batch_size": 3}) for _ in "12")
    assert first["id"] == second["id"] != search.id
    assert (first["batch_size"], search.state()["batch_size"]) == (3, 20)
    first, second = (tinted.post(f"{search.url}/audit", {"key": "k", "size": 9}) for _ in "12")
    assert first["items"] == second["items"] == tinted.get(f"{search.url}/audit")["items"]


def test_round_ids_are_never_used_again_in_a_search_or_its_copy(tinted):
    search, image = Search(tinted), tinted.ids["red/0.jpg"]
    first = search.mark({image: YES})
    tinted.post(f"{search.url}/undo")
    second = search.mark({image: NO})
    assert first["round"] == second["round"] == 1
    stale = tinted.http.post(f"{search.url}/undo", json={"round_id": first["round_id"]})
    assert stale.status_code == 409 and search.labels() == {image: NO}
    copy = f"/api/sessions/{tinted.post(f'{search.url}/copy')['id']}"
    third = tinted.post(f"{copy}/labels", {"labels": [{"image": image, "label": YES}]})
    assert third["round_id"] > second["round_id"]


def test_a_bare_undo_after_an_import_that_changed_nothing_takes_nothing_back(tinted):
    search, image = Search(tinted), tinted.ids["red/0.jpg"]
    search.mark({image: NO})
    assert import_table(search, "path,label\nred/0.jpg,No match")["changed"] == 0
    assert search.state()["round"] == 1
    assert tinted.post(f"{search.url}/undo")["undone"] == []
    assert search.labels() == {image: NO}
    assert len(tinted.post(f"{search.url}/undo")["undone"]) == 1
    assert tinted.post(f"{search.url}/redo")["session"]["round"] == 1
    assert search.labels() == {image: NO}


def test_an_older_mark_is_reported_and_not_stored(tinted):
    search, image = Search(tinted), tinted.ids["red/0.jpg"]
    before = float(tinted.http.get(search.url).headers["Morelike-Time"])
    search.mark({image: NO})
    late = {"labels": [{"image": image, "label": YES, "made_at": before}], "key": "k"}
    reply = tinted.post(f"{search.url}/labels", late)
    assert (reply["superseded"], reply["made_round"]) == ([image], None)
    assert search.labels() == {image: NO}


def test_a_confirmed_label_leaves_the_doubts_until_that_is_undone(tinted):
    search, odd = Search(tinted, seed=1), tinted.ids["red/9.jpg"]
    search.mark({i: YES if path.startswith("red") else NO for path, i in tinted.ids.items()})
    search.mark({odd: NO})

    def doubted():
        return [image["id"] for image in tinted.items(f"{search.url}/doubts")]

    assert doubted() == [odd]
    tinted.post(f"{search.url}/labels", {"labels": [{"image": odd, "label": NO, "confirm": True}]})
    assert doubted() == [] and search.labels()[odd] == NO
    tinted.post(f"{search.url}/undo")
    assert doubted() == [odd]
