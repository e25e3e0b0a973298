"""Marking batches, and changing one's mind."""

import re

from playwright.sync_api import expect

from tests.browser.tab import LAPTOP, PHONE
from tests.searching import Search

YES, NO, SKIP = "relevant", "irrelevant", "skip"
PLACES = "tiles => tiles.map((tile) => tile.getBoundingClientRect().toJSON())"


def labels_of(search, images):
    labels = search.labels()
    return [labels.get(image) for image in images]


def test_submitting_does_to_unmarked_pictures_what_the_bar_says(tab, search):
    tab.open(search)
    first = tab.ids()
    tab.press("y", "n", "s")
    expect(tab("#tally-marked")).to_have_text("1 match, 1 no match, 1 skipped.")
    expect(tab("#tally-rest")).to_contain_text("The 5 unmarked will")
    expect(tab("#rest :checked")).to_have_text("count as no match")
    tab.press("Enter")
    tab.wait_for_round(2)
    assert labels_of(search, first) == [YES, NO, SKIP] + [NO] * 5

    second = tab.ids()
    tab("#rest").select_option(label="be skipped")
    tab.look_over()
    tab.button("Submit").dblclick()
    tab.wait_for_round(3)
    assert labels_of(search, second) == [SKIP] * 8
    assert search.state()["round"] == 2


def test_ranges_are_marked_by_keyboard_and_by_shift_click(tab, search):
    tab.open(search)
    tab.press("ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "s")
    assert tab.marks() == ["", SKIP, SKIP, SKIP, "", "", "", ""]
    tab.tile(5).click()
    tab.tile(7).click(modifiers=["Shift"])
    assert tab.marks()[4:] == ["", YES, YES, YES]
    tab.press("a", "Backspace")
    assert tab.marks() == [""] * 8


def test_the_sheet_of_keys_opens_and_keeps_keys_from_the_batch(tab, search):
    tab.open(search)
    tab.press("?")
    expect(tab.page.get_by_role("dialog")).to_contain_text("Submit the batch")
    tab.press("y", "Escape")
    expect(tab.page.get_by_role("dialog")).to_have_count(0)
    assert tab.marks() == [""] * 8


def test_the_full_view_gives_path_and_date_and_zooms_and_marks(tab, search):
    batch = search.batch()
    tab.open(search)
    tab.press("v")
    expect(tab("#viewer-path")).to_have_text(batch[0]["path"])
    day = int(batch[0]["taken_at"][8:10])
    expect(tab("#viewer-facts")).to_contain_text(f"Taken {day} Jan 2020, 12:00")
    expect(tab("#viewer img")).to_have_attribute("src", re.compile("/preview$"))
    width = tab("#viewer img").bounding_box()["width"]
    tab.press("z")
    assert tab("#viewer img").bounding_box()["width"] > 2 * width
    tab.press("y")
    expect(tab("#viewer-path")).to_have_text(batch[1]["path"])
    tab.button("Skip").click()
    tab.press("Escape")
    assert tab.marks()[:3] == [YES, SKIP, ""]
    expect(tab.tile(1).locator(".face")).to_be_focused()


def test_undo_goes_back_round_after_round_with_the_marks_as_they_were(tab, search):
    tab.open(search)
    first = tab.ids()
    tab.press("y", "s", "Enter")
    tab.wait_for_round(2)
    tab.look_over()
    tab.press("Enter")
    tab.wait_for_round(3)
    tab.press("u")
    tab.wait_for_round(2)
    tab.button("Undo the last round").click()
    tab.wait_for_round(1)
    assert tab.ids() == first
    assert tab.marks()[:3] == [YES, SKIP, ""]
    assert len(search.labels()) == 1
    expect(tab("#undo")).to_be_disabled()

    tab.press("Shift+U")
    tab.wait_for_round(2)
    assert labels_of(search, first) == [YES, SKIP] + [NO] * 6
    assert tab.marks() == [""] * 8


def test_a_doubtful_mark_is_pointed_out_and_changed_in_the_history(tab, photos, taught):
    wrong = photos.ids["red/9.jpg"]
    taught.mark({wrong: NO} | {photos.ids[f"red/{n}.jpg"]: YES for n in range(4, 9)})
    tab.open(taught)
    tab("#doubts-link").click()
    expect(tab.tile(wrong)).to_contain_text("Looks like a match")
    tab.use_tool(wrong, YES)
    expect(tab("#history-words")).to_have_text("10 matches, 8 no match, 0 skipped")
    assert taught.labels()[wrong] == YES

    tab.page.get_by_label("No match", exact=True).check()
    expect(tab("#grid .tile")).to_have_count(8)
    oldest = tab.ids()[-1]
    tab.use_tool(oldest, NO)
    tab.until(lambda: oldest not in taught.labels())


def test_a_doubted_mark_that_is_kept_leaves_the_second_look(tab, photos, taught):
    odd = photos.ids["red/9.jpg"]
    taught.mark({odd: NO} | {photos.ids[f"red/{n}.jpg"]: YES for n in range(4, 9)})
    tab.open(taught, "/history?show=doubts")
    tab.tile(odd).get_by_role("button", name="Keep").click()
    expect(tab.tile(odd)).to_contain_text("Checked")
    tab.until(lambda: odd not in [each["id"] for each in photos.items(f"{taught.url}/doubts")])
    assert taught.labels()[odd] == NO
    tab.page.get_by_label("All", exact=True).check()
    expect(tab.button("Keep")).to_have_count(0)


def test_back_closes_the_full_view_and_only_then_leaves_the_page(tab, photos, taught):
    tab.home(photos)
    tab.open(taught, "/results")
    shown = tab.ids()
    tab.press("v", "n")
    expect(tab("#stale")).to_be_visible()
    tab.page.go_back()
    expect(tab("#viewer")).to_be_hidden()
    tab.press("v")
    expect(tab("#viewer")).to_be_visible()
    tab.press("Escape")
    assert tab.ids() == shown
    expect(tab("#stale")).to_be_visible()
    tab.page.evaluate("history.back()")
    expect(tab("#collection")).to_be_visible()


def test_a_default_batch_fits_a_laptop_screen(new_tab, samples):
    tab = new_tab(**LAPTOP)
    for seed in range(3):
        tab.open(Search(samples, seed=seed))
        expect(tab("#tally-rest")).to_contain_text("The 20 unmarked will")


def test_a_burst_takes_one_place_and_is_marked_whole_or_shot_by_shot(tab, photos):
    search = Search(photos, scope={"folder": "burst"})
    tab.open(search)
    expect(tab("#grid .face")).to_have_accessible_name(re.compile("burst of 3"))
    tab.tile(0).click()
    expect(tab("#tally-marked")).to_have_text("3 matches.")
    tab.press("b")
    expect(tab("#burst .tile")).to_have_count(3)
    tab.button("All: skip").click()
    tab.tile(1, "#burst").click()
    shots = tab.ids("#burst")
    tab.press("Escape")
    expect(tab.tile(0)).to_contain_text("Mixed")
    tab.tile(0).click()
    expect(tab("#burst")).to_be_visible()
    tab.press("Escape")
    tab.button("Submit").click()
    expect(tab("#empty")).to_contain_text("Nothing is left")
    assert labels_of(search, shots) == [SKIP, YES, SKIP]


def test_the_page_suggests_collecting_and_one_switch_changes_the_batches(tab, photos, taught):
    for n in range(4, 7):
        taught.mark({photos.ids[f"red/{n}.jpg"]: YES, photos.ids[f"blue/{n}.jpg"]: NO})
    taught.mark({image: NO for path, image in photos.ids.items() if "green" in path})
    taught.change(batch_size=5)
    tab.open(taught)
    tab.button("Start collecting").click()
    expect(tab.page.get_by_label("Collect")).to_be_checked()
    tab.until(lambda: set(tab.paths()) == {f"red/{n}.jpg" for n in range(7, 12)})
    tab.button("Pick all").click()
    tab.press("Enter")
    expect(tab("#finish-link")).to_be_visible()
    assert taught.state()["pools"]["relevant"] == 12
    tab.press("m")
    expect(tab.page.get_by_label("Teach")).to_be_checked()
    assert taught.state()["mode"] == "teach"


def test_nothing_moves_when_thumbnails_arrive(tab, search):
    held = []
    tab.route("**/thumbnail", lambda route: held.append(route))
    tab.page.goto(f"{search.server.url}/searches/{search.id}", wait_until="domcontentloaded")
    expect(tab(".tile")).to_have_count(8 + 15)
    before = tab(".tile").evaluate_all(PLACES)

    def all_loaded():
        while held:
            held.pop().continue_()
        return tab(".tile img").evaluate_all("all => all.every((img) => img.naturalWidth)")

    tab.until(all_loaded)
    assert tab(".tile").evaluate_all(PLACES) == before


def test_the_next_batch_is_fetched_ahead_and_comes_from_the_cache(tab, taught):
    fetched = """() => performance.getEntriesByType("resource")
        .filter(({ name, transferSize }) => name.endsWith("/thumbnail") && transferSize)
        .map(({ name }) => name.split("/").at(-2))"""
    taught.change(mode="collect", batch_size=4)
    tab.open(taught)
    likely = {image["id"] for image in taught.results()[:20]}
    assert likely - set(tab.ids()) - set(tab.ids("#best"))
    tab.until(lambda: likely <= set(tab.page.evaluate(fetched)))
    tab.press("a", "y", "Enter")
    tab.wait_for_round(3)
    from_network = tab.page.evaluate(fetched)
    assert [from_network.count(image) for image in tab.ids()] == [1] * 4


def test_a_phone_marks_by_touch_and_no_page_is_wider_than_its_screen(new_tab, photos, taught):
    tab = new_tab(**PHONE)
    taught.change(name="A name that is far too long to fit " * 3)
    tab.open(taught)
    batch = tab.ids()
    tab.tile(0).tap()
    tab.tile(1).locator("[data-tool=view]").tap()
    tab.button("Skip").tap()
    tab.button("Close").tap()
    tab.button("Submit").tap()
    tab.wait_for_round(3)
    assert labels_of(taught, batch)[:3] == [YES, SKIP, NO]

    def width():
        return tab.page.evaluate("document.documentElement.scrollWidth")

    assert width() == 360
    for view in ("/results", "/progress", "/history"):
        tab.open(taught, view)
        assert width() == 360, view
    for choice in tab("#show label").all():
        expect(choice).to_be_in_viewport(ratio=1)
    tab.home(photos)
    assert width() == 360
