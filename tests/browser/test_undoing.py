"""Undo takes back the one round that was meant, and Redo returns it."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE

YES, NO = "relevant", "irrelevant"


@pytest.fixture
def three_rounds(photos, taught):
    for n in (4, 5):
        taught.mark({photos.ids[f"red/{n}.jpg"]: YES})
    return taught


def wait_until_undone(tab):
    """The second half of a press does most harm when the first has been answered."""
    expect(tab("#grid .tile")).to_have_count(13)


def double_click(tab):
    tab("#undo").click()
    wait_until_undone(tab)
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)


def double_tap(tab):
    box, began = tab("#undo").bounding_box(), time.time()
    finger = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    screen = tab.page.context.new_cdp_session(tab.page)
    for at in (began, began + 0.45):
        for kind, fingers in (("touchStart", [finger]), ("touchEnd", [])):
            touch = {"type": kind, "touchPoints": fingers, "timestamp": at}
            screen.send("Input.dispatchTouchEvent", touch)
        wait_until_undone(tab)


def hold(key):
    def held(tab):
        tab("#undo").focus()
        tab.page.keyboard.down(key)
        wait_until_undone(tab)
        tab.page.keyboard.down(key)
        tab.page.keyboard.up(key)

    return held


@pytest.mark.parametrize(
    "press",
    [double_click, double_tap, hold("Enter"), hold("u")],
    ids=["click", "tap", "Enter", "U"],
)
def test_a_doubled_or_held_press_takes_back_one_round(new_tab, three_rounds, press):
    tab = new_tab(**PHONE) if press is double_tap else new_tab()
    before = three_rounds.labels()
    tab.open(three_rounds, "/history")
    press(tab)
    expect(tab("#redo")).to_be_enabled()
    tab.page.wait_for_timeout(300)
    assert three_rounds.state()["round"] == 2
    tab("#redo").click()
    expect(tab("#toasts")).to_contain_text("Put back 1 mark")
    assert three_rounds.labels() == before


def test_undo_after_a_lost_answer_repeats_the_same_request(tab, three_rounds):
    tab.allow_failed_requests()
    tab.open(three_rounds, "/history")
    tab.lose_next_answer("**/undo")
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("safe to undo again")
    tab.come_back()
    expect(tab("#history-words")).to_contain_text("5 matches")
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("Took back 1 mark")
    assert three_rounds.state()["round"] == 2


@pytest.mark.parametrize("noticed", [False, True])
def test_undo_asks_again_before_it_takes_a_round_made_elsewhere(tab, photos, three_rounds, noticed):
    tab.allow_failed_requests()
    tab.open(three_rounds, "/history")
    photos.post(f"{three_rounds.url}/undo")
    theirs = photos.ids["blue/9.jpg"]
    three_rounds.mark({theirs: NO})
    if noticed:
        tab.come_back()
        expect(tab.tile(theirs)).to_be_visible()
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("another tab or on another device")
    assert theirs in three_rounds.labels()
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("Took back 1 mark")
    assert theirs not in three_rounds.labels()


def test_undo_after_an_import_that_changed_nothing_takes_no_mark(tab, taught, tmp_path):
    before = taught.labels()
    tab.open(taught, "/history")
    tab.import_labels(tmp_path, "path,label\nred/1.jpg,relevant")
    expect(tab("#import-report")).to_be_visible()
    tab.press("Escape", "u")
    expect(tab("#toasts")).to_contain_text("an import that changed nothing")
    assert taught.labels() == before


def test_undo_after_a_switch_to_collect_puts_back_the_batch_and_its_picks(tab, taught):
    tab.open(taught)
    tab.press("y", "n", "s")
    before = dict(zip(tab.ids(), tab.marks(), strict=True))
    tab.press("Enter")
    tab.wait_for_round(3)
    tab.press("m")
    expect(tab("#pick-all")).to_be_visible()
    tab.press("u")
    tab.wait_for_round(2)
    tab.until(lambda: set(tab.ids()) == set(before))
    assert dict(zip(tab.ids(), tab.marks(), strict=True)) == before
    assert set(before) != {image["id"] for image in taught.batch()}
