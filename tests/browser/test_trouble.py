"""Collections that are empty, busy, broken or out of reach."""

import pytest
from playwright.sync_api import expect

from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server


def test_pages_follow_a_folder_that_fills_goes_away_and_returns(tab, tmp_path):
    tab.allow_failed_requests()
    folder = tmp_path / "photos"
    folder.mkdir()

    def rescan_and_look():
        rescan(server)
        tab.page.evaluate("dispatchEvent(new Event('online'))")

    with Server(folder, tmp_path / "data") as server:
        tab.home(server)
        expect(tab("#empty")).to_contain_text("No pictures in this folder")
        expect(tab("#start-random")).to_be_disabled()
        save(folder / "only.jpg", picture(1))
        rescan_and_look()
        tab.button("Start from a random batch").click()
        tab.wait_for_round(1)
        tab.press("y", "Enter")
        expect(tab("#empty")).to_contain_text("You have seen every picture")
        expect(tab("#submit")).to_be_disabled()

        folder.rename(tmp_path / "elsewhere")
        rescan_and_look()
        expect(tab("#trouble")).to_have_text(server.get("/api/status")["message"])
        expect(tab("#empty")).to_contain_text("Your marks are safe")

        save(tmp_path / "elsewhere" / "new.jpg", picture(2))
        (tmp_path / "elsewhere").rename(folder)
        rescan_and_look()
        expect(tab("#trouble")).to_be_hidden()
        expect(tab("#grid .face")).to_have_accessible_name("new.jpg")
        expect(tab("#best-words")).to_contain_text("1 match marked")


def test_a_model_that_fails_leaves_a_working_page_and_the_remedy(tab, tmp_path):
    save(tmp_path / "photos" / "only.jpg", picture(1))
    (tmp_path / "model").mkdir()
    with Server(tmp_path / "photos", tmp_path / "data", "--model", tmp_path / "model") as server:
        tab.home(server)
        expect(tab("#trouble")).to_contain_text(server.get("/api/status")["model"]["message"])
        tab.button("Start from a random batch").click()
        expect(tab("#grid .tile")).to_have_count(1)
        tab.page.close()


@pytest.mark.parametrize(
    ("stage", "words"),
    [
        ("reading", "Reading pictures: 300 of 1,200, about 3 minutes left"),
        ("downloading", "Downloading the model: 300 of 1,200 MB, about 3 minutes left"),
    ],
)
def test_indexing_shows_its_progress_and_the_time_left(tab, photos, stage, words):
    progress = {"stage": stage, "done": 300, "total": 1200, "seconds_left": 170}
    busy = photos.get("/api/status") | {"state": "indexing", "progress": progress}
    tab.route("**/api/status", lambda route: route.fulfill(json=busy))
    tab.home(photos)
    expect(tab.page.get_by_role("progressbar")).to_have_accessible_name(words)
    expect(tab.page.get_by_role("progressbar")).to_have_js_property("value", 0.25)
    tab.page.unroute("**/api/status")
    expect(tab("#indexing")).to_be_hidden()


def test_indexing_covers_no_control_and_moves_no_batch(tab, photos, search):
    progress = {"stage": "model", "done": 300, "total": 1200, "seconds_left": 170}
    tab.amend("**/api/status", state="indexing", progress=progress)
    tab.open(search)
    words, place = tab("#indexing-words").bounding_box(), tab.tile(0).bounding_box()
    assert words["y"] + words["height"] <= tab("#mode").bounding_box()["y"]
    tab.page.unroute("**/api/status")
    expect(tab("#indexing")).to_be_hidden()
    assert tab.tile(0).bounding_box() == place
    tab.press("y", "Enter")
    expect(tab("#indexing-words")).to_be_hidden()


def test_skipped_files_are_listed_with_their_reasons_and_videos_counted(tab, photos):
    tab.home(photos)
    tab.page.get_by_role("link", name="1 file skipped, 1 video passed over").click()
    (skipped,) = photos.items("/api/skipped")
    expect(tab("#skipped td")).to_have_text(["broken.jpg", skipped["reason"]])


def test_missing_thumbnails_show_their_names_and_load_when_they_can(tab, search):
    tab.allow_failed_requests()
    tab.route("**/thumbnail", lambda route: route.abort())
    tab.open(search)
    expect(tab("#grid .absent")).to_have_count(8)
    expect(tab("#grid .absent").first).to_have_attribute("data-name", tab.paths()[0].split("/")[1])
    tab.page.context.set_offline(True)
    tab.page.evaluate("dispatchEvent(new Event('online'))")
    expect(tab("#toasts")).to_contain_text("cannot be reached")
    tab.page.unroute("**/thumbnail")
    tab.page.context.set_offline(False)
    expect(tab(".absent")).to_have_count(0)


def test_a_lost_connection_has_one_notice(tab, taught):
    tab.allow_failed_requests()
    tab.open(taught, "/history")
    tab.page.context.set_offline(True)
    tab.come_back()
    expect(tab("#toasts")).to_contain_text("Trying again")
    tab.press("s")
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    assert tab(".toast:visible").all_inner_texts() == [
        "The server cannot be reached. Your marks are kept here and will be sent by themselves."
    ]
    tab.page.context.set_offline(False)
    expect(tab(".toast:visible")).to_have_count(0)


def test_the_home_page_sends_marks_that_were_left_waiting(tab, photos, taught):
    tab.allow_failed_requests()
    taught.change(name="Left waiting")
    tab.open(taught, "/results")
    tab.route("**/labels", lambda route: route.abort())
    marked = tab.ids()[-1]
    tab.use_tool(marked, "relevant")
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    tab.page.goto("about:blank")
    tab.page.unroute("**/labels")
    assert marked not in taught.labels()
    tab.home(photos)
    expect(tab.page.get_by_role("link", name="Left waiting")).to_contain_text("5 matches")
    assert taught.labels()[marked] == "relevant"


def test_an_empty_page_under_a_limit_names_its_cause(tab, tmp_path):
    tab.allow_failed_requests()
    folder = write_photos(tmp_path / "photos", each=1)
    with Server(folder, tmp_path / "data") as server:
        search = Search(server, examples=[ids(server)["red/0.jpg"]], scope={"folder": "blue"})
        search.mark({ids(server)["blue/0.jpg"]: "irrelevant"})
        tab.open(search, "/results")
        expect(tab("#empty")).to_contain_text("Every picture within the limit is marked")
        (folder / "blue" / "0.jpg").unlink()
        rescan(server)
        tab.page.evaluate("dispatchEvent(new Event('online'))")
        expect(tab("#limit")).to_contain_text("0 of 2 pictures")
        expect(tab("#empty h2")).to_have_text("No pictures lie within the limit")
        tab.open(search)
        expect(tab("#empty h2")).to_have_text("No pictures lie within the limit")
        tab.page.close()


def test_exclusions_are_shown_and_their_marks_are_not_called_missing(tab, tmp_path):
    folder, data = write_photos(tmp_path / "photos", each=2), tmp_path / "data"
    with Server(folder, data) as server:
        search = Search(server, examples=list(ids(server).values()))
    with Server(folder, data, "--exclude", "red") as server:
        tab.home(server)
        expect(tab("#excluded")).to_contain_text("Excluded: “red”.")
        counts = server.get(f"{search.url}/counts")
        assert (counts["marked"], counts["missing"]) == (4, 0)
        tab.page.close()
