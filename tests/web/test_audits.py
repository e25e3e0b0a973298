import pytest

from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server


class Audited(Search):
    """A search for red pictures, from one of them."""

    def __init__(self, server, **start):
        super().__init__(server, examples=[ids(server)["red/0.jpg"]], seed=1, **start)

    def draw(self, size, **more):
        return self.server.post(f"{self.url}/audit", {"size": size, **more})["items"]

    def plan(self, **wanted):
        return self.server.get(f"{self.url}/audit/plan", **wanted)

    def cancel(self):
        assert self.server.http.delete(f"{self.url}/audit").status_code == 204

    def backed(self):
        said = {
            self.server.get(f"{self.url}/{route}")["backed"] for route in ("counts", "progress")
        }
        (backed,) = said
        return backed

    def export(self):
        return set(self.server.http.get(f"{self.url}/export?format=paths").text.splitlines())

    def mistakes(self):
        """Return the export's true missed and wrong ones, after checking the estimate of them."""
        export, found = self.export(), self.estimate()
        right = sum("/red/" in f"/{path}" for path in export)
        missed, wrong = 12 - right, len(export) - right
        assert found["matches"] == len(export)
        truths = {
            "missed": missed,
            "wrong": wrong,
            "recall": right / 12,
            "precision": right / len(export),
        }
        for name, truth in truths.items():
            assert found[name]["low"] - 1e-9 <= truth <= found[name]["high"] + 1e-9, name
        return missed, wrong

    def audit(self):
        return self.server.get(f"{self.url}/audit")

    def answer(self, items):
        self.mark({i["id"]: "relevant" if is_red(i["path"]) else "irrelevant" for i in items})

    def estimate(self):
        return self.server.get(f"{self.url}/estimate")

    def range(self):
        remaining = self.estimate()["remaining"]
        assert remaining["low"] <= remaining["best"] <= remaining["high"]
        return remaining["low"], remaining["high"]

    def missed(self):
        marks = self.labels()
        red = [image for path, image in ids(self.server).items() if is_red(path)]
        return sum(marks.get(image) != "relevant" for image in red)

    def holds_the_truth(self):
        low, high = self.range()
        return low <= self.missed() <= high

    def has_no_estimate(self):
        return self.server.http.get(f"{self.url}/estimate").status_code == 409


def is_red(path):
    return path.startswith("red/")


@pytest.fixture
def search(tinted):
    return Audited(tinted, batch_size=4)


def test_batches_never_pass_for_a_sample(search):
    search.answer_batch(is_red)
    assert search.audit() == {"items": [], "audited": 0}
    assert search.has_no_estimate()
    search.draw(10)
    assert search.has_no_estimate()


def test_an_audit_draws_distinct_unlabelled_images_and_leaves_the_batch_alone(search):
    search.answer_batch(is_red)
    search.mark({search.batch()[0]["id"]: "skip"})
    batch = search.batch()
    items = search.draw(20)
    assert len({item["id"] for item in items} - set(search.labels())) == 20
    assert search.audit()["items"] == items
    assert search.batch() == batch


def test_an_audit_can_be_answered_in_parts_and_audits_add_up(search):
    items = search.draw(12)
    search.answer(items[:8])
    assert search.audit() == {"items": items[8:], "audited": 8}
    search.answer(items[8:])
    assert search.holds_the_truth()
    search.answer(search.draw(12))
    assert search.estimate()["audited"] == 24
    assert search.holds_the_truth()


def test_a_new_audit_replaces_the_unanswered_rest(search):
    search.answer(search.draw(12)[:5])
    items = search.draw(3)
    assert search.audit() == {"items": items, "audited": 5}


def test_an_extension_follows_the_images_that_still_wait(search):
    items = search.draw(10)
    search.answer(items[:4])
    more = search.draw(8, extend=True)
    assert search.audit() == {"items": items[4:] + more, "audited": 4}
    search.answer(items[4:] + more)
    assert search.estimate()["audited"] == 18
    assert "no audit speaks for" not in search.estimate()["message"]
    search.mistakes()


def test_extending_an_audit_of_everything_draws_nothing(search):
    items = search.draw(1000)
    assert search.draw(5, extend=True) == []
    assert search.audit()["items"] == items


def test_cancelling_keeps_the_answers_and_drops_the_rest(search):
    search.cancel()
    items = search.draw(20)
    search.cancel()
    assert search.audit() == {"items": [], "audited": 0}
    search.answer(search.draw(len(items))[:12])
    before = search.estimate()
    search.cancel()
    assert search.audit() == {"items": [], "audited": 12}
    assert search.estimate() == before


def test_the_estimate_is_of_the_export_wherever_the_cut_moves(search):
    search.answer_batch(is_red)
    search.answer(search.draw(8))
    unmarked = search.missed()
    assert unmarked > 0 and search.mistakes() == (0, 0)
    remaining = search.estimate()["remaining"]

    search.change(cut=9)
    assert search.mistakes() == (unmarked, 0)
    assert search.estimate()["missed"] == remaining
    assert search.estimate()["wrong"]["high"] == 0

    search.server.post(f"{search.url}/line", {"cut": -9})
    assert search.mistakes()[1] > 5
    assert search.estimate()["wrong"]["low"] > 0
    assert search.estimate()["missed"]["high"] == 0
    assert search.estimate()["remaining"] == remaining


def test_a_held_line_is_audited_as_it_was_drawn(search):
    search.answer_batch(is_red)
    results = search.server.get(f"{search.url}/results")["items"]
    search.server.post(f"{search.url}/line", {"after": results[19]["id"]})
    labels = [
        {"image": i["id"], "label": "relevant" if is_red(i["path"]) else "irrelevant"}
        for i in search.draw(12)
    ]
    search.server.post(f"{search.url}/labels", {"labels": labels, "source": "audit"})
    assert search.mistakes()[1] > 0


def test_the_chances_are_backed_only_while_a_large_enough_audit_agrees(search):
    search.answer_batch(is_red)
    assert not search.backed()
    search.answer(search.draw(2))
    assert not search.backed()
    assert "too wide" in search.estimate()["message"]
    search.answer(search.draw(25))
    assert search.backed() and search.estimate()["backed"]
    search.server.post(f"{search.url}/undo")
    assert not search.backed()


def test_a_plan_tells_the_size_for_a_width_and_draws_nothing(search):
    search.answer_batch(is_red)
    wide, narrow = search.plan(width=6), search.plan(width=2)
    assert 0 < wide["size"] < narrow["size"]
    assert search.plan(size=narrow["size"]) == narrow
    assert search.plan(size=5000) == {"size": 31, "missed_width": 0, "wrong_width": 0}
    assert search.audit()["items"] == []
    search.answer(search.draw(narrow["size"]))
    now = search.estimate()["missed"]["high"]
    assert search.plan(width=now)["size"] == 0 < search.plan(width=now - 1)["size"]
    search.answer(search.draw(1000))
    assert search.plan() == {"size": 0, "missed_width": 0, "wrong_width": 0}


@pytest.mark.parametrize("query", ["width=-1", "size=0", "width=few", "width=5&size=5"])
def test_a_bad_plan_is_refused(search, query):
    assert search.server.http.get(f"{search.url}/audit/plan?{query}").status_code == 422


def test_picking_the_matches_out_of_an_audit_is_no_sample(search):
    items = search.draw(20)
    search.answer([item for item in items[2:] if is_red(item["path"])])
    assert search.has_no_estimate()


def test_skipping_all_but_the_matches_is_said_to_widen_the_range(search):
    items = search.draw(20)
    search.mark({i["id"]: "relevant" if is_red(i["path"]) else "skip" for i in items})
    assert search.holds_the_truth()
    assert not search.estimate()["conclusive"]
    assert "skipped" in search.estimate()["message"]


def test_an_audit_of_everything_leaves_nothing_until_a_label_is_taken_off(search):
    items = search.draw(1000)
    assert len(items) == 35
    search.answer(items)
    assert search.range() == (0, 0)
    assert search.estimate()["conclusive"]
    assert search.draw(5) == []
    search.mark({search.server.ids["red/0.jpg"]: None})
    assert search.range() == (0, 1)


def test_the_estimate_follows_later_rounds_and_their_undoing(search):
    search.answer(search.draw(10))
    before = search.estimate()
    search.change(mode="collect")
    search.answer_batch(is_red)
    assert search.estimate()["audited"] == 10
    assert search.range()[1] < before["remaining"]["high"]
    assert search.holds_the_truth()
    search.server.post(f"{search.url}/undo")
    assert search.estimate() == before


def test_undoing_the_answers_brings_the_audit_back(search):
    items = search.draw(10)
    search.answer(items)
    search.server.post(f"{search.url}/undo")
    assert search.audit() == {"items": items, "audited": 0}
    assert search.has_no_estimate()


def test_a_changed_answer_changes_the_estimate(search):
    items = search.draw(10)
    search.mark({item["id"]: "irrelevant" for item in items})
    assert search.range()[0] == 0
    search.mark({item["id"]: "relevant" for item in items})
    assert search.range()[0] > 10


def test_an_audit_of_one_folder_does_not_speak_for_the_others(tinted):
    search = Audited(tinted, scope={"folder": "blue"})
    items = search.draw(12)
    assert all(item["path"].startswith("blue/") for item in items)
    search.answer(items)
    assert search.range() == (0, 0)
    search.change(scope=None)
    assert search.range() == (0, 23)
    assert not search.estimate()["conclusive"]
    search.change(scope={"folder": "green"})
    assert search.has_no_estimate()


def test_a_copy_keeps_the_audits(search):
    search.answer(search.draw(10))
    copy = search.server.post(f"{search.url}/copy")["id"]
    assert search.server.get(f"/api/sessions/{copy}/estimate") == search.estimate()


def test_a_search_with_nothing_to_go_on_can_be_audited(tinted):
    url = Search(tinted).url
    assert tinted.get(f"{url}/audit/plan", width=0)["size"] > 30
    assert len(tinted.post(f"{url}/audit")["items"]) == 36


@pytest.mark.parametrize("size", [0, 1001, "many"])
def test_a_bad_size_is_refused(search, size):
    response = search.server.http.post(f"{search.url}/audit", json={"size": size})
    assert response.status_code == 422
    assert "size" in response.json()["detail"]


def test_audits_outlive_a_restart_and_follow_the_files(tmp_path):
    photos = write_photos(tmp_path / "photos")
    with Server(photos, tmp_path / "data") as server:
        search = Audited(server)
        items = search.draw(20)
        search.answer(items[:15])
        before = search.estimate()
    with Server(photos, tmp_path / "data") as server:
        assert search.on(server).estimate() == before
        for item in items[14:16]:
            (photos / item["path"]).unlink()
        rescan(server)
        assert search.audit() == {"items": items[16:], "audited": 14}
        assert search.holds_the_truth()
        for n in range(100, 110):
            save(photos / "red" / f"{n}.jpg", picture(n))
        rescan(server)
        assert search.holds_the_truth()
        assert "no audit speaks for" in search.estimate()["message"]


def test_an_audit_that_finds_many_missed_withholds_settled(tmp_path):
    """A drawn line leaves out half of the red ones."""
    photos = write_photos(tmp_path / "photos", each=100)
    with Server(photos, tmp_path / "data") as server:
        search, known = Audited(server, bursts=False), ids(server)
        taught = [f"{tint}/{n}.jpg" for tint in ("red", "green", "blue") for n in range(40)]
        search.mark({known[p]: "relevant" if is_red(p) else "irrelevant" for p in taught})
        server.post(f"{search.url}/line", {"after": search.results()[44]["id"]})
        assert server.get(f"{search.url}/progress")["advice"] == "settled"

        drawn = search.draw(25)
        labels = [
            {"image": each["id"], "label": "relevant" if is_red(each["path"]) else "irrelevant"}
            for each in drawn
        ]
        server.post(f"{search.url}/labels", {"labels": labels, "source": "audit"})
        assert search.estimate()["missed"]["low"] > 10
        assert server.get(f"{search.url}/progress")["advice"] == "mark_more"
