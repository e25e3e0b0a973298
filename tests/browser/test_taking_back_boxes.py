"""Taking a box back touches nothing but that box, and the mark that it alone made."""

import pytest
from playwright.sync_api import expect

from tests.browser.drawing import box_elsewhere, boxes_of, drag, spot

THEIRS = [(50, 25, 25, 50, "drawn")]


def draw(tab):
    drag(tab, (0.1, 0.1), (0.2, 0.2))


def open_to_draw(tab, search, view):
    """Open the view's first picture for drawing, and return its id."""
    tab.open(search, view)
    image = tab.ids()[0]
    tab.press("d")
    return image


def in_a_round(tab, search, *keys):
    """Press these keys, and wait until the server has the change."""
    before = search.state()["round"]
    tab.press(*keys)
    tab.until(lambda: search.state()["round"] > before)


@pytest.mark.parametrize("mark", ["relevant", "irrelevant"])
def test_take_back_leaves_the_box_that_was_merged_in(tab, taught, mark):
    image = open_to_draw(tab, taught, f"/history?show={mark}")
    box_elsewhere(taught, image)
    draw(tab)
    expect(tab("#viewer .box")).to_have_count(2)
    in_a_round(tab, taught, "u")
    assert boxes_of(taught, image) == THEIRS
    expect(tab("#box-undo")).to_have_attribute("aria-disabled", "true")


def test_the_chosen_box_stays_chosen_when_another_is_merged_in(tab, taught):
    image = open_to_draw(tab, taught, "/history?show=relevant")
    box_elsewhere(taught, image)
    draw(tab)
    expect(tab("#viewer .box")).to_have_count(2)
    in_a_round(tab, taught, "Delete")
    assert boxes_of(taught, image) == THEIRS


@pytest.mark.parametrize("key", ["u", "Delete"])
def test_a_box_not_yet_heard_of_keeps_its_picture_a_match(tab, taught, key):
    image = open_to_draw(tab, taught, "/history?show=irrelevant")
    draw(tab)
    tab.until(lambda: boxes_of(taught, image))
    box_elsewhere(taught, image)
    in_a_round(tab, taught, key)
    assert boxes_of(taught, image) == THEIRS
    expect(tab("#viewer [data-label=relevant]")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("key", ["u", " "])
def test_a_slip_gives_back_boxes_that_it_never_saw(tab, taught, key):
    image = open_to_draw(tab, taught, "/history?show=relevant")
    box_elsewhere(taught, image)
    in_a_round(tab, taught, " ")
    in_a_round(tab, taught, key)
    assert boxes_of(taught, image) == THEIRS
    expect(tab("#viewer .box")).to_have_count(1)


def test_take_back_leaves_a_newer_mark_from_elsewhere(tab, taught):
    image = open_to_draw(tab, taught, "/results")
    draw(tab)
    tab.until(lambda: boxes_of(taught, image))
    taught.mark({image: "skip"})
    tab.come_back()
    expect(tab("#viewer .box")).to_have_count(0)
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("marked elsewhere")
    assert taught.labels()[image] == "skip"


@pytest.mark.parametrize("slip", [False, True])
def test_a_batch_takes_back_only_its_own_box(tab, search, slip):
    tab.open(search)
    image, other = tab.ids()[:2]
    tab.press("d")
    draw(tab)
    box_elsewhere(search, image)
    search.mark({other: "skip"})
    if slip:
        tab("#viewer [data-label=irrelevant]").click()
    tab.come_back()
    expect(tab.tile(other)).to_have_attribute("data-mark", "skip")
    if slip:
        tab.press("u")
    expect(tab("#viewer .box")).to_have_count(2)
    tab.press("u", "v", "End", "y")
    in_a_round(tab, search, "Enter")
    assert boxes_of(search, image) == THEIRS


def test_removing_the_last_box_puts_back_the_mark_that_drawing_replaced(tab, search):
    def at_full_size(place, *keys):
        tab.tile(place).locator(".face").press("d")
        spot(tab, 0, 0)
        tab.press(*keys, "v")
        expect(tab("#viewer")).to_be_hidden()

    tab.route("**/batch", lambda route: route.fulfill(json={"items": singles}))
    singles = [item | {"burst": []} for item in search.batch()]
    tab.open(search)
    images = tab.ids()[:6]
    tab.press("y", "s")
    for place in range(3):
        at_full_size(place, "a", "Delete")
    at_full_size(3, "a", "y")
    at_full_size(4, "a")
    at_full_size(5, "a", "Delete", "u")
    tab.open(search)
    for image in images[3:]:
        at_full_size(image, "Tab", "Delete")
    marks = [tab.tile(image).get_attribute("data-mark") for image in images]
    assert marks == ["relevant", "skip", "", "relevant", "", ""]
    in_a_round(tab, search, "Enter")
    matches = [search.labels().get(image) == "relevant" for image in images]
    assert matches == [mark == "relevant" for mark in marks]


def test_a_stray_box_in_the_results_leaves_no_label(tab, taught):
    tab.open(taught, "/results")
    image = tab.ids()[tab.marks().index("")]
    tab.tile(image).locator(".face").press("d")
    draw(tab)
    tab.until(lambda: boxes_of(taught, image))
    in_a_round(tab, taught, "Delete")
    assert image not in taught.labels()
