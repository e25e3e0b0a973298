"""A picture gets a label only if it was on the screen, or was marked in so many words."""

import pytest
from PIL import ImageEnhance
from playwright.sync_api import expect

from tests.browser.tab import LAPTOP
from tests.pictures import picture, save, write_photos
from tests.searching import Search
from tests.server import Server

YES, NO, SKIP = "relevant", "irrelevant", "skip"
SCREENS = {"phone": {"viewport": {"width": 390, "height": 720}}, "laptop": LAPTOP}
# The tiles that a pointer could hit at each of these heights, as fractions of their own.
SHOWING = """(tiles, heights) => tiles.filter((tile) => heights.every((down) => {
  const { x, y, width, height } = tile.getBoundingClientRect();
  return tile.contains(document.elementFromPoint(x + width / 2, y + down * height));
})).map((tile) => tile.dataset.id)"""


@pytest.fixture(scope="module")
def crowd(browser, tmp_path_factory):
    """More pictures than a screen holds, and a burst of more shots than a tile holds."""
    folder = tmp_path_factory.mktemp("crowd")
    write_photos(folder / "single", each=20)
    for n in range(7):
        shot = ImageEnhance.Brightness(picture(99, "green")).enhance(1 + n / 150)
        save(folder / "burst" / f"{n}.jpg", shot, f"2021:06:01 12:00:0{n}")
    with Server(folder, tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(params=[f"{name}-{s}" for name in ("chromium", "firefox") for s in SCREENS])
def tab(request, new_tab):
    name, screen = request.param.split("-")
    browser = request.getfixturevalue("firefox" if name == "firefox" else "browser")
    return new_tab(browser, **SCREENS[screen])


def singles(crowd, batch_size):
    return Search(crowd, scope={"folder": "single"}, batch_size=batch_size, seed=1)


def showing(tab):
    """The tiles that show whole, and those that show by more than half."""
    return [set(tab("#grid .tile").evaluate_all(SHOWING, at)) for at in ([0.02, 0.98], [0.3, 0.7])]


def submit(tab, search):
    before = search.state()["round"]
    # Playwright's own click would scroll the page first, in Firefox.
    box = tab("#submit:enabled").bounding_box()
    tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.until(lambda: search.state()["round"] > before)
    return search.labels()


def count_unseen(tab):
    expect(tab("#tally-unseen")).to_contain_text("unseen stay unmarked")
    return int(tab("#tally-unseen").inner_text().split()[0])


def test_tiles_never_scrolled_to_stay_unmarked_as_the_bar_says(tab, crowd):
    search = singles(crowd, 60)
    tab.open(search)
    tab.press("y")
    whole, mostly = showing(tab)
    unseen = count_unseen(tab)
    labelled = set(submit(tab, search))
    assert whole <= labelled <= mostly
    assert len(labelled) == 60 - unseen


def test_tiles_count_once_scrolled_to_or_shown_at_full_size(tab, crowd):
    search = singles(crowd, 60)
    tab.open(search)
    tab.press("y")
    whole_at_top, mostly_at_top = showing(tab)
    unseen = count_unseen(tab)
    tab.tile(-1).locator("[data-tool=view]").dispatch_event("click")
    tab.until(lambda: count_unseen(tab) == unseen - 1)
    tab.press("Escape")
    expect(tab.tile(-1)).to_be_in_viewport()
    whole, mostly = showing(tab)
    labelled = set(submit(tab, search))
    assert whole_at_top | whole <= labelled <= mostly_at_top | mostly


def test_an_audit_too_labels_only_what_was_on_the_screen(tab, crowd):
    search = singles(crowd, 8)
    search.answer_batch(lambda path: "red" in path)
    before = set(search.labels())
    drawn = [image["id"] for image in crowd.post(f"{search.url}/audit", {"size": 20})["items"]]
    tab.allow_failed_requests()
    tab.route(f"**/{drawn[1]}/thumbnail", lambda route: route.abort())
    tab.open(search, "/audit")
    whole, mostly = (tiles - {drawn[1]} for tiles in showing(tab))
    tab.press("n")
    labelled = set(submit(tab, search)) - before
    assert whole <= labelled <= mostly
    waiting = [image for image in drawn if image not in labelled]
    tab.until(lambda: tab.ids() == waiting)


def test_a_picture_that_failed_or_is_still_loading_stays_unmarked(tab, crowd):
    search = singles(crowd, 4)
    batch = [image["id"] for image in search.batch()]
    held = []
    tab.allow_failed_requests()
    tab.route(f"**/{batch[1]}/thumbnail", lambda route: route.abort())
    tab.route(f"**/{batch[2]}/thumbnail", lambda route: held.append(route))
    tab.page.goto(f"{crowd.url}/searches/{search.id}", wait_until="domcontentloaded")
    expect(tab("#tally-unseen")).to_have_text("2 unseen stay unmarked.")
    tab.press("y")
    assert submit(tab, search) == {batch[0]: YES, batch[3]: NO}
    for route in held:
        route.abort()


@pytest.mark.parametrize("cover", ["dialog", "hidden tab"])
def test_pictures_that_passed_by_under_cover_stay_unmarked(tab, crowd, cover):
    search = singles(crowd, 60)
    put_on, take_off = {
        "dialog": ("keys.showModal()", "keys.close()"),
        "hidden tab": (
            "Object.defineProperty(document, 'hidden', { value: true, configurable: true })",
            "delete document.hidden",
        ),
    }[cover]
    tab.page.add_init_script(f"addEventListener('DOMContentLoaded', () => {{ {put_on} }})")
    tab.open(search)
    expect(tab("#submit")).to_be_disabled()
    tab.tile(-1).evaluate("(tile) => tile.scrollIntoView({ block: 'end' })")
    tab.page.evaluate(take_off)
    tab.come_back()
    _, mostly = showing(tab)
    assert tab.ids()[0] not in mostly
    tab.tile(-1).locator(".face").dispatch_event("click")
    assert set(submit(tab, search)) <= mostly


def test_a_second_press_does_not_submit_the_next_batch(tab, crowd):
    search = singles(crowd, 4)
    # Stands still, so that a slow machine's second press is as early as a person's.
    tab.page.add_init_script("window.now = 0; performance.now = () => now")
    tab.open(search)
    tab.press("y", "Enter")
    tab.wait_for_round(2)
    expect(tab("#tally-rest")).to_contain_text("The 4 unmarked")
    tab.page.evaluate("now += 900")
    tab.press("Enter")
    expect(tab("#toasts")).to_contain_text("only just appeared")
    tab.button("Submit").click()
    expect(tab("#grid")).to_have_attribute("aria-busy", "false")
    assert search.state()["round"] == 1

    tab.page.evaluate("now += 200")
    tab("#submit").focus()
    tab.page.keyboard.down("Enter")
    tab.wait_for_round(3)
    tab("#submit").focus()
    tab.page.evaluate("now += 2000")
    tab.page.keyboard.down("Enter")
    tab.page.keyboard.up("Enter")
    expect(tab("#grid")).to_have_attribute("aria-busy", "false")
    assert search.state()["round"] == 2


def burst(crowd):
    search = Search(crowd, scope={"folder": "burst"})
    (tile,) = search.batch()
    return search, [shot["id"] for shot in (tile, *tile["burst"])]


def test_passing_over_a_burst_labels_only_the_shots_on_its_tile(tab, crowd):
    search, shots = burst(crowd)
    tab.open(search)
    expect(tab("#grid .burst")).to_have_text("5 of 7")
    expect(tab("#grid img")).to_have_count(5)
    tab.press("v", "ArrowRight", "y", "Escape")
    expect(tab("#tally-unseen")).to_have_text("2 unseen stay unmarked.")
    assert submit(tab, search) == dict.fromkeys(shots[:5], NO) | {shots[1]: YES}


def test_a_mark_on_a_bursts_tile_spares_shots_that_are_unloaded_hidden_or_marked(tab, crowd):
    search, shots = burst(crowd)
    tab.allow_failed_requests()
    tab.route(f"**/{shots[4]}/thumbnail", lambda route: route.abort())
    tab.open(search)
    tab.press("b", "ArrowRight", "s", "End", "n", "Escape")
    tab.tile(0).click()
    expect(tab("#tally-marked")).to_have_text("3 matches, 1 no match, 1 skipped.")
    tab.page.unroute(f"**/{shots[4]}/thumbnail")
    tab.page.reload()
    tab.wait_until_shown()
    labels = submit(tab, search)
    assert [labels.get(shot) for shot in shots] == [YES, SKIP, YES, YES, None, None, NO]


@pytest.mark.parametrize("width", [360, 390])
def test_on_a_phone_the_bar_stays_low_and_says_everything(new_tab, crowd, width):
    tab = new_tab(viewport={"width": width, "height": 720}, has_touch=True, is_mobile=True)
    tab.open(singles(crowd, 60))
    tab.press("y", "y", "n")
    assert count_unseen(tab) > 0
    assert tab("#submit-bar").bounding_box()["height"] <= 75
    assert tab("#tally > *").evaluate_all("all => all.every((e) => e.scrollWidth <= e.clientWidth)")
