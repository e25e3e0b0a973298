"""The pages pass on the server's advice and notices, and add no verdict of their own."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.tab import PHONE
from tests.searching import Search

PROGRESS = "**/api/sessions/*/progress"
OFFER = {"megabytes": 1500, "source": "the hub", "cached": False}


@pytest.fixture
def tab(new_tab):
    return new_tab(reduced_motion="reduce")


def test_a_steady_top_is_not_called_settled(tab, photos, search):
    for n in range(3):
        search.mark({photos.ids[f"blue/{n}.jpg"]: "skip"})
    progress = photos.get(f"{search.url}/progress")
    assert (progress["rounds"][-1]["change"], progress["advice"]) == (0, "mark_more")
    for view in ("", "/results", "/progress"):
        tab.open(search, view)
        expect(tab("#advice")).to_have_text(progress["message"], use_inner_text=True)
        assert "settled" not in tab("main").inner_text()


def test_settled_is_said_of_the_balanced_cut_alone(tab, taught):
    tab.amend(PROGRESS, advice="settled", message="It has settled.")
    tab.open(taught, "/progress")
    expect(tab("#advice-words")).to_have_text("It has settled.")
    tab.page.get_by_role("slider").press("Home")
    expect(tab("#advice-words")).to_have_text("It has settled. That goes for the balanced cut.")


def test_submit_does_not_wait_for_progress(tab, search):
    held = tab.hold(PROGRESS)
    tab.open(search)
    for number in (2, 3):
        tab.press("y", "Enter")
        tab.wait_for_round(number)
    tab.until(lambda: len(held) >= 3)
    with tab.page.expect_response(PROGRESS):
        held[-1].continue_()
    expect(tab("#best-words")).to_contain_text("3 matches marked")
    tab.page.unroute(PROGRESS)


def test_an_absent_subject_is_said_and_its_nearest_pictures_can_be_marked(new_tab, taught):
    tab = new_tab(reduced_motion="reduce", **PHONE)
    held = tab.hold(PROGRESS)
    tab.open(taught)
    batch_at = tab.tile(0).bounding_box()
    absent = {"advice": "absent", "message": "Not here.", "matches": 0, "marked": 0, "above_cut": 0}
    route = tab.until(lambda: held)[0]
    route.fulfill(json=route.fetch().json() | absent)
    expect(tab("#prompt")).to_have_text("Nothing seems to match")
    expect(tab("#best .tile")).to_have_count(15)
    expect(tab.page.get_by_role("link", name="Start another search")).to_be_visible()
    assert tab.tile(0).bounding_box() == batch_at
    assert faults(tab) == []

    tab.page.unroute(PROGRESS)
    tab.tile(0).tap()
    tab.button("Submit").tap()
    expect(tab("#prompt")).to_have_text("Pick the ones that match")

    tab.amend(PROGRESS, **absent)
    tab.amend("**/results?*offset=0*", cut_at=0)
    tab.open(taught, "/results")
    expect(tab("#grid > :first-child")).to_contain_text("Nothing seems to match")
    assert tab.ids() == [image["id"] for image in taught.results()]


def test_forty_marks_in_vain_advise_looking_elsewhere(tab, samples):
    search = Search(samples, seed=1)
    for _ in range(2):
        search.answer_batch(lambda _: False)
    tab.open(search)
    expect(tab("#advice")).to_contain_text("Nothing has matched so far")
    tab.page.get_by_role("link", name="Start another search").click()
    expect(tab("#phrase")).to_be_visible()


def test_the_model_is_offered_only_when_it_is_the_advice(tab, photos, taught):
    model = photos.get("/api/status")["model"]
    tab.amend(PROGRESS, advice="get_model", message="A model would help.")
    tab.open(taught)
    expect(tab("#advice-words")).to_have_text(f"A model would help. {model['message']}")
    expect(tab("#offer")).to_be_hidden()

    tab.amend("**/api/status", model=model | {"offer": OFFER})
    for view in ("/progress", "/results", ""):
        tab.open(taught, view)
        expect(tab("#offer")).to_contain_text("1.5 GB download", use_inner_text=True)
    assert faults(tab) == []
    tab.route("**/api/model", lambda route: route.fulfill(status=204))
    tab.amend("**/api/status", model=model | {"state": "loading"})
    tab.button("Get the model").click()
    expect(tab("#advice")).to_have_text(
        "A model would help. It is on its way.", use_inner_text=True
    )

    tab.page.unroute(PROGRESS)
    tab.amend("**/api/status", model=model | {"offer": OFFER})
    tab.open(taught)
    expect(tab("#advice")).to_be_visible()
    expect(tab("#offer")).to_be_hidden()


def test_a_search_of_part_of_the_collection_says_so_until_it_is_whole(tab, photos, taught):
    notice = "This search covers 20 of the 39 pictures."
    tab.amend(f"**{taught.url}", notice=notice)
    for view in ("/progress", "/results"):
        tab.open(taught, view)
        expect(tab("#notice")).to_have_text(notice)
        expect(tab("#notice")).to_be_in_viewport()
    tab.press("e")
    expect(tab("#export-notice")).to_have_text(notice)
    assert faults(tab) == []

    tab.page.unroute(f"**{taught.url}")
    tab.amend("**/api/status", revision=1_000_000)
    tab.come_back()
    expect(tab("#export-notice")).to_be_hidden()
    tab.press("Escape")
    expect(tab("#notice")).to_be_visible()  # the pictures on show are still that part's
    tab("#stale button").click()
    expect(tab("#notice")).to_be_hidden()


BY_COLOUR = "This goes by colour and texture until the model has seen what it found."
PHRASE_WAITS = "The phrase takes effect as soon as the model has seen some pictures."


@pytest.mark.parametrize(
    ("examples", "notices", "swapped"),
    [
        (1, [BY_COLOUR, "This search covers 20 of the 39 pictures.", None], False),
        (0, [BY_COLOUR, None], False),
        (1, [PHRASE_WAITS, None], False),
        (0, [PHRASE_WAITS, None], True),
    ],
)
def test_only_a_waiting_phrase_swaps_the_batch_when_its_notice_goes(
    tab, photos, examples, notices, swapped
):
    search = Search(photos, examples=[photos.ids["red/0.jpg"]] * examples, batch_size=8, seed=1)
    told = {"notice": notices[0], "phrase_waits": notices[0] == PHRASE_WAITS}
    status = photos.get("/api/status")
    tab.route(f"**{search.url}", lambda route: route.fulfill(json=search.state() | told))
    tab.route("**/api/status", lambda route: route.fulfill(json=status))
    tab.open(search)
    before = tab.ids()
    others = [image for image in photos.items("/api/images") if image["id"] not in before]
    tab.amend("**/batch", items=others[:8])
    for notice in notices[1:]:
        told.update(notice=notice, phrase_waits=False)
        status["revision"] += 1
        # A new batch would be on show before the best results are asked for.
        with tab.page.expect_response("**/results?limit=15"):
            tab.page.evaluate("dispatchEvent(new Event('online'))")
        expect(tab("#notice")).to_have_text(notice or "")
        assert (tab.ids() != before) == swapped
