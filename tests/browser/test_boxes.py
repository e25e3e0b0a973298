"""Outlines, close-ups, and boxes that a person draws."""

import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.drawing import OUTLINE, box_elsewhere, boxes_of, drag, spot, swipe
from tests.browser.tab import PHONE
from tests.searching import Search, ids
from tests.server import Server


def outline_the_batch(tab, search):
    items = [item | {"box": OUTLINE} for item in search.batch() if not item["burst"]]
    tab.route("**/batch", lambda route: route.fulfill(json={"items": items}), times=2)


def test_a_box_is_drawn_corrected_and_undone(tab, taught):
    tab.open(taught, "/history?show=relevant")
    image, rounds = tab.ids()[0], taught.state()["round"]

    def stored(*boxes):
        tab.until(lambda: boxes_of(taught, image) == [(*box, "drawn") for box in boxes])

    tab.press("d")
    drag(tab, (0.5, 0.6), (0.1, 0.2))
    stored((10, 20, 40, 40))
    drag(tab, (0.3, 0.4), (0.5, 0.5))
    stored((30, 30, 40, 40))
    drag(tab, (0.7, 0.7), (0.9, 0.8))
    stored((30, 30, 60, 50))
    assert faults(tab) == []
    tab.press("ArrowLeft", "ArrowLeft", "Shift+ArrowUp", "Shift+ArrowUp", "Escape")
    stored((25, 30, 60, 45))
    assert taught.state()["round"] == rounds + 4

    expect(tab("#viewer")).to_be_hidden()
    tab.press("u")
    stored((30, 30, 60, 50))
    expect(tab.tile(image).locator(".given rect").first).to_have_attribute("x", re.compile(r"^28"))
    tab.tile(image).click()
    tab.press("d", "Tab", "Delete")
    stored()
    tab.press("u")
    stored((30, 30, 60, 50))


def test_a_new_box_loses_neither_to_a_late_list_nor_to_one_from_elsewhere(tab, taught):
    tab.open(taught, "/results")
    image = tab.ids()[0]
    label = {"image": image, "label": "relevant", "boxes": [OUTLINE]}
    taught.server.post(f"{taught.url}/labels", {"labels": [label]})
    tab.come_back()
    expect(tab("#grid .given")).to_have_count(1)

    deliver = tab.delay_next_answer("**/results?*offset=0*")
    tab.press("r", "d")
    deliver.wait()
    drag(tab, (0.1, 0.1), (0.2, 0.2))
    deliver()
    drag(tab, (0.1, 0.6), (0.2, 0.8))
    tab.until(lambda: (10, 60, 10, 20, "drawn") in boxes_of(taught, image))
    assert len(boxes_of(taught, image)) == 3


@pytest.mark.parametrize("heard", [False, True])
def test_a_box_from_elsewhere_outlasts_one_being_drawn(tab, taught, heard):
    tab.open(taught, "/history?show=relevant")
    image = tab.ids()[0]
    tab.press("d")
    tab.page.mouse.move(*spot(tab, 0.1, 0.1))
    tab.page.mouse.down()
    box_elsewhere(taught, image)
    if heard:
        tab.come_back()
        expect(tab("#grid .given")).to_have_count(1)
    tab.page.mouse.move(*spot(tab, 0.2, 0.2))
    tab.page.mouse.up()
    tab.until(lambda: (10, 10, 10, 10, "drawn") in boxes_of(taught, image))
    assert len(boxes_of(taught, image)) == 2
    expect(tab("#viewer .box")).to_have_count(2)
    if not heard:
        expect(tab("#toasts")).to_contain_text("Both changes are kept")


def test_a_batch_joins_its_boxes_to_those_from_elsewhere(tab, search):
    tab.open(search)
    image = tab.ids()[0]
    tab.press("d")
    drag(tab, (0.1, 0.1), (0.2, 0.2))
    box_elsewhere(search, image)
    tab.come_back()
    expect(tab("#viewer .box")).to_have_count(2)
    tab.press("v", "Enter")
    tab.until(lambda: len(boxes_of(search, image)) == 2)


def test_boxes_on_a_file_that_was_turned_are_refused_for_that_reason(tab, taught):
    def on_another_version(route):
        body = route.request.post_data_json
        body["labels"][0]["version"] += 1
        route.continue_(post_data=body)

    tab.open(taught, "/history?show=relevant")
    tab.route("**/labels", on_another_version)
    tab.press("d")
    drag(tab, (0.1, 0.1), (0.2, 0.2))
    expect(tab("#toasts")).to_contain_text("1 file was turned")
    expect(tab("#toasts")).not_to_contain_text("elsewhere")
    expect(tab("#viewer .box")).to_have_count(0)


def test_a_box_is_added_once_and_comes_back_with_its_mark(tab, taught):
    tab.open(taught, "/results")
    image = tab.ids()[tab.marks().index("")]
    tab.tile(image).locator(".face").press("d")
    spot(tab, 0, 0)
    tab.press("a", "a")
    expect(tab("#viewer .box")).to_have_count(1)
    tab("#viewer [data-label=irrelevant]").click()
    tab.until(lambda: taught.labels().get(image) == "irrelevant")
    tab.press("u")
    tab.until(lambda: boxes_of(taught, image) == [(38, 38, 25, 25, "drawn")])


def test_match_does_not_bring_back_a_box_that_was_undone(tab, taught):
    tab.open(taught, "/history?show=relevant")
    image = tab.ids()[0]
    tab.press("d")
    drag(tab, (0.1, 0.1), (0.5, 0.5))
    tab.press("v")
    tab.use_tool(image, "irrelevant")
    for boxes in (1, 0):
        tab.press("u")
        expect(tab("#grid .given")).to_have_count(boxes)
    for tool in ("skip", "relevant"):
        tab.use_tool(image, tool)
        tab.until(lambda tool=tool: taught.labels()[image] == tool)
    assert boxes_of(taught, image) == []


def test_a_batch_keeps_its_boxes_and_confirms_only_accepted_outlines(tab, search):
    outline_the_batch(tab, search)
    tab.open(search)
    marked, accepted, corrected, added = tab.ids()[:4]
    expect(tab("#grid .proposed")).to_have_count(len(tab.ids()))
    tab.press("y", "o", "d")
    drag(tab, (0.75, 0.5), (0.9, 0.5))
    tab.press("y", "a", "v")
    tab.tile(added).click()  # a slip, and its mending
    tab.tile(added).click()
    tab.page.reload()
    expect(tab("#grid .given")).to_have_count(3)
    assert boxes_of(search, accepted) is None

    tab.press("z")
    expect(tab("#close-ups")).to_have_attribute("aria-pressed", "true")
    tab.press("Enter")
    tab.wait_for_round(2)
    expect(tab("#close-ups")).to_have_attribute("aria-pressed", "false")
    assert [boxes_of(search, image) for image in (marked, accepted, corrected, added)] == [
        [],
        [(50, 25, 25, 50, "confirmed")],
        [(50, 25, 40, 50, "drawn")],
        [(38, 38, 25, 25, "drawn")],
    ]
    tab.page.reload()
    tab.wait_for_round(2)
    tab.press("u")
    expect(tab("#grid .given")).to_have_count(3)
    assert boxes_of(search, accepted) is None


def test_a_picture_seen_only_as_a_close_up_is_not_passed_over(new_tab, search):
    tab = new_tab(viewport={"width": 360, "height": 480})
    outline_the_batch(tab, search)
    tab.open(search)
    first, *_, last = tab.ids()
    tab.press("y", "z")
    expect(tab("#tally-unseen")).to_contain_text("not seen whole")
    before = tab("#tally").inner_text()
    tab.press("End")
    expect(tab.tile(last).locator(".close-up")).to_be_in_viewport(ratio=0.9)
    tab.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    assert tab("#tally").inner_text() == before
    tab.press("Enter")
    tab.wait_for_round(2)
    assert search.labels()[first] == "relevant"
    assert last not in search.labels()


def test_a_picture_counts_as_seen_once_it_is_whole_again(new_tab, search):
    tab = new_tab(viewport={"width": 360, "height": 480})
    outline_the_batch(tab, search)
    tab.open(search)
    last = tab.ids()[-1]
    tab.press("y", "z", "End")
    expect(tab.tile(last).locator(".close-up")).to_be_in_viewport(ratio=0.9)
    tab.press("z", "Enter")
    tab.until(lambda: search.labels().get(last) == "irrelevant")


def test_a_zoomed_picture_is_moved_without_drawing(new_tab, taught):
    tab = new_tab(**PHONE | {"viewport": {"width": 740, "height": 360}})
    tab.open(taught, "/history?show=irrelevant")
    image, stage = tab.ids()[0], tab("#viewer-stage")
    tab.press("d")
    assert stage.bounding_box()["height"] > 260  # on its side, a phone leaves room to draw
    x, y = spot(tab, 0.5, 0.5)
    tab.press("+", "+", "+")
    left = stage.evaluate("stage => stage.scrollLeft")
    tab.page.mouse.move(x, y)
    tab.page.mouse.down(button="right")
    tab.page.mouse.move(x + 60, y + 40, steps=2)
    tab.page.mouse.up(button="right")
    assert stage.evaluate("stage => stage.scrollLeft") == pytest.approx(left - 60, abs=2)

    fingers = tab.page.context.new_cdp_session(tab.page)
    for kind, reach in [("touchStart", 20), ("touchMove", 50), ("touchMove", 90), ("touchEnd", 0)]:
        points = [{"x": x + by, "y": y + by / 2} for by in (-reach, reach) if reach]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    tab.until(lambda: tab.page.evaluate("visualViewport.scale") > 1)
    expect(tab("#viewer .box")).to_have_count(0)
    assert boxes_of(taught, image) == []


def test_a_finger_draws_a_box_that_waits_for_the_connection(new_tab, taught):
    tab = new_tab(**PHONE)
    tab.allow_failed_requests()
    tab.open(taught, "/history?show=irrelevant")
    image = tab.ids()[0]
    tab.tile(0).locator(".face").tap(position={"x": 50, "y": 20})
    tab.button("Draw boxes").tap()
    tab.route("**/labels", lambda route: route.abort())
    swipe(tab, (0.2, 0.2), (0.6, 0.7))
    swipe(tab, (0.4, 0.45), (0.6, 0.45))
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    tab.page.unroute("**/labels")
    tab.page.reload()
    tab.until(lambda: boxes_of(taught, image) == [(40, 20, 40, 50, "drawn")])
    assert taught.labels()[image] == "relevant"


@pytest.fixture(scope="module")
def large(browser, tmp_path_factory):
    """Grey strips with a red patch, which is stored sideways in the TIFF."""
    folder = tmp_path_factory.mktemp("large")
    for name, width in [("long.png", 9000), ("turned.tif", 2400)]:
        strip = Image.new("RGB", (width, 600), "grey")
        strip.paste("red", (int(0.8 * width), 120, int(0.85 * width), 240))
        if name == "turned.tif":
            strip.rotate(90, expand=True).save(folder / name, tiffinfo={274: 6})
        else:
            strip.save(folder / name)
    with Server(folder, tmp_path_factory.mktemp("data")) as server:
        search, box = Search(server), {"x": 0.8, "y": 0.2, "width": 0.05, "height": 0.2}
        search.ids = ids(server)
        labels = [{"image": i, "label": "relevant", "boxes": [box]} for i in search.ids.values()]
        server.post(f"{search.url}/labels", {"labels": labels})
        yield search


def red_share(tab, locator):
    """Of the pixels on the screen, inside an element's bounds."""
    shot = Image.open(io.BytesIO(tab.page.screenshot(clip=locator.bounding_box()))).convert("RGB")
    red, green, _ = np.asarray(shot, int).T
    return np.mean(red - green > 100)


def test_a_close_up_shows_the_region_of_a_turned_picture(tab, large):
    tab.open(large, "/history")
    tile = tab.tile(large.ids["turned.tif"])
    expect(tile.locator(".outlines")).to_be_attached()
    assert red_share(tab, tile) < 0.05
    assert red_share(tab, tile.locator(".outlines rect").last) > 0.4
    tab.press("z")
    expect(tile.locator(".close-up image[href*='/crop?']")).to_be_attached()
    assert red_share(tab, tile.locator(".close-up rect").last) > 0.85
    assert red_share(tab, tile) > 0.2
    tab.button("Zoom to the outlines").click()
    expect(tab(".close-up")).to_have_count(0)


def test_the_viewer_zooms_to_every_pixel(tab, large):
    tab.open(large, "/history")
    tab.tile(large.ids["turned.tif"]).click()
    expect(tab("#viewer img")).to_have_js_property("naturalWidth", 2048)
    tab.press("z")
    expect(tab("#viewer img")).to_have_js_property("naturalWidth", 2400)
    assert red_share(tab, tab("#viewer .box")) > 0.9
    tab.press("Escape")
    tab.tile(large.ids["long.png"]).click()
    expect(tab("#viewer img")).to_have_js_property("naturalWidth", 2048)
    tab.press("z")
    expect(tab("#viewer .part")).to_have_js_property("naturalHeight", 600)
    assert red_share(tab, tab("#viewer .box")) > 0.9
