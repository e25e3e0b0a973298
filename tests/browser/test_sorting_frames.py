"""How a sorting's batch lays out and counts the frames of triggers."""

import pytest
from playwright.sync_api import expect

from tests.browser.sorting import Sorting
from tests.browser.tab import PHONE
from tests.pictures import picture, save
from tests.searching import ids
from tests.server import Server

DESKTOP = {"viewport": {"width": 1440, "height": 900}}


@pytest.fixture(scope="module")
def traps(browser, tmp_path_factory):
    """Six red triggers of three frames, of which the last starts upright, and single pictures."""
    folder = tmp_path_factory.mktemp("traps")
    for n in range(18):
        frame = picture(n, "red", (64, 96) if n == 15 else (96, 64))
        save(folder / "red" / f"{n}.jpg", frame, f"2024:05:0{1 + n // 3} 10:00:0{n % 3}")
    for tint in ("red", "blue"):
        save(folder / f"{tint}.jpg", picture(99, tint))
    with Server(folder, tmp_path_factory.mktemp("data"), "--workers", 1) as server:
        server.ids = ids(server)
        sorting = Sorting(server, classes=["red", "blue"], seed=1)
        sorting.give({"red.jpg": "red", "blue.jpg": "blue"})
        yield sorting


def test_a_heading_counts_the_pictures_under_it(tab, traps):
    tab.open(traps)
    expect(tab("#grid .shot")).to_have_count(18)
    expect(tab(".group-name")).to_have_text(["red?18"])


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_triggers_fill_their_rows_and_each_frame_has_its_own_shape(new_tab, traps, screen):
    tab = new_tab(**screen)
    tab.open(traps)
    width = tab("#grid").bounding_box()["width"]
    assert tab.tile(traps.server.ids["red/0.jpg"]).bounding_box()["width"] > 0.9 * width
    mixed = tab.tile(traps.server.ids["red/15.jpg"]).locator(".shot")
    frames = [frame.bounding_box() for frame in mixed.all()]
    shapes = [frame["width"] / frame["height"] for frame in frames]
    assert shapes == pytest.approx([2 / 3, 1.5, 1.5], rel=0.02)
