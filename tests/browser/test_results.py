"""Looking through the results, knowing when to stop, and taking them away."""

import pytest
from playwright.sync_api import expect

from tests.browser.downloads import download, exported_matches, rows_of
from tests.browser.tab import PHONE
from tests.searching import Search

ABOVE_THE_CUT = "#grid ul:has(+ .divider) .tile"


def test_results_take_k_and_page_onward_in_the_address(tab, taught):
    ranking = [image["id"] for image in taught.results()]
    tab.open(taught, "/results")
    tab("#k").fill("0.5e1")
    tab.press("Enter")
    tab.until(lambda: tab.ids() == ranking[:5])
    tab.button("Next").click()
    tab.until(lambda: tab.ids() == ranking[5:10])
    tab.press("]")
    tab.until(lambda: tab.ids() == ranking[10:15])
    tab.page.go_back()
    tab.page.reload()
    expect(tab("#range")).to_have_text(f"6–10 of {len(ranking)}, best first")
    tab.button("Show the pictures at the cut").click()
    first_below = next(image["id"] for image in taught.results() if not image["above_cut"])
    expect(tab(".divider + ul .tile").first).to_have_attribute("data-id", first_below)


def test_marked_results_stay_in_place_until_ranked_again(tab, taught):
    tab.open(taught, "/results")
    before = tab.ids()
    tab.use_tool(before[-1], "irrelevant")
    expect(tab("#stale")).to_be_visible()
    assert tab.ids() == before
    assert taught.labels()[before[-1]] == "irrelevant"
    tab.press("r")
    expect(tab.tile(before[-1])).to_have_count(0)
    tab.press("u")
    expect(tab.tile(before[-1])).to_have_attribute("data-mark", "")


def test_results_can_show_one_of_each_burst(tab, taught):
    shots = tab('#grid .face[aria-label^="burst/"]')
    tab.open(taught, "/results")
    expect(shots).to_have_count(3)
    tab.page.get_by_label("One of each burst").check()
    expect(shots).to_have_count(1)


def test_a_cut_keeps_its_pictures_until_another_batch_and_then_says_so(tab, photos, taught):
    tab.open(taught, "/results")
    before = tab.ids()
    tab.use_tool(before[16], "irrelevant")
    tab.use_tool(before[14], "cut")
    expect(tab(".divider")).to_contain_text("Your cut")
    expect(tab(ABOVE_THE_CUT)).to_have_count(15)
    assert tab.ids() == before
    expect(tab(".line-words")).to_contain_text("Your cut is held")
    assert exported_matches(tab) == set(before[:15])

    tab.use_tool(before[13], "irrelevant")
    expect(tab("#match-count")).to_have_text("14 matches")
    tab.press("r")
    expect(tab(ABOVE_THE_CUT)).to_have_count(14)
    assert set(tab.ids()[:14]) == exported_matches(tab) == set(before[:15]) - {before[13]}

    tab.open(taught)
    tab.press(*"n" * len(tab.ids()), "Enter")
    expect(tab("#toasts")).to_contain_text("no longer held")
    now = len(exported_matches(tab))
    assert now != 15
    expect(tab("#best-line")).to_contain_text(
        f"gave 15 matches when you drew it, and now gives {now}."
    )
    tab.press("u")
    expect(tab("#best-line")).to_contain_text("Your cut is held")


def test_a_cut_after_a_burst_takes_all_its_shots(tab, photos, taught):
    tab.open(taught, "/results?bursts=one")
    tab.use_tool(next(n for n, path in enumerate(tab.paths()) if "burst/" in path), "cut")
    expect(tab(".divider")).to_contain_text("Your cut")
    tiles = tab(ABOVE_THE_CUT).count()
    exported = exported_matches(tab)
    assert {photos.ids[f"burst/{n}.jpg"] for n in range(3)} < exported
    assert len(exported) == tiles + 2
    expect(tab("#match-count")).to_have_text(f"{len(exported)} matches")


@pytest.mark.parametrize(("k", "words"), [(20, "from here on"), (50, "every result is above it")])
def test_a_cut_on_the_last_tile_draws_its_line(tab, taught, k, words):
    tab.open(taught, f"/results?k={k}")
    tab.press("ArrowRight", "End", "c")
    for _ in range(2):
        expect(tab("#grid > :last-child")).to_contain_text(f"Your cut: {words}")
        assert exported_matches(tab) == set(tab.ids())
        tab.page.reload()


def test_a_cut_that_was_not_saved_is_drawn_back(tab, taught):
    tab.allow_failed_requests()
    tab.open(taught, "/results")
    slider = tab.page.get_by_role("slider", name="The cut")
    before = slider.input_value(), tab("#cut").get_attribute("style")
    tab.route("**/line", lambda route: route.abort())
    slider.press("Home")
    expect(tab("#toasts")).to_contain_text("The cut was not moved")
    assert (slider.input_value(), tab("#cut").get_attribute("style")) == before
    expect(tab(".divider")).to_contain_text("The cut (balanced)")

    tab.page.unroute("**/line")
    tab.lose_next_answer("**/line")
    tab.use_tool(19, "cut")
    expect(tab(ABOVE_THE_CUT)).to_have_count(20)
    expect(tab("#match-count")).to_have_text("20 matches")


def test_a_phone_can_cut_undo_and_redo(new_tab, taught):
    tab = new_tab(**PHONE)
    tab.open(taught, "/results")
    before = tab.ids()
    for control in ("#undo", "#redo", "#choose-cut", "#one-per-burst", "#k"):
        expect(tab(control)).to_be_in_viewport(ratio=1)
    tab.button("Cut").tap()
    tab.tile(17).tap()
    expect(tab(ABOVE_THE_CUT)).to_have_count(18)
    assert exported_matches(tab) == set(before[:18])
    tab.tile(17).locator("[data-tool=irrelevant]").tap()
    expect(tab("#match-count")).to_have_text("17 matches")
    tab("#undo").tap()
    expect(tab("#match-count")).to_have_text("18 matches")
    tab("#redo").tap()
    expect(tab("#match-count")).to_have_text("17 matches")


def test_the_scores_show_when_every_picture_is_marked(tab, photos, search):
    search.mark({i: "relevant" if "red" in p else "irrelevant" for p, i in photos.ids.items()})
    tab.open(search, "/progress")
    expect(tab(".cut-words")).to_contain_text("12 matches: 12 marked")
    expect(tab(".cut-chart .preferred")).to_be_visible()
    expect(tab("#estimate-words")).to_contain_text("No picture is left unmarked")
    expect(tab("#start-audit")).to_be_hidden()


def test_an_audit_whose_reply_was_lost_is_not_drawn_twice(tab, photos, taught):
    tab.allow_failed_requests()
    tab.open(taught, "/progress")
    tab("#start-audit [name=size]").fill("5")
    tab.lose_next_answer("**/audit")
    tab.button("Start an audit").click()
    expect(tab("#toasts")).to_contain_text("cannot be reached")
    drawn = [image["id"] for image in photos.get(f"{taught.url}/audit")["items"]]
    tab.button("Start an audit").click()
    expect(tab("#grid .tile")).to_have_count(5)
    assert tab.ids() == drawn


def test_progress_draws_the_curves_the_scores_and_the_weights(tab, taught):
    tab.open(taught, "/progress")
    expect(tab("#found-words")).to_contain_text("4 matches from 12 marks")
    expect(tab("#found circle")).to_have_count(3)
    expect(tab("#change circle")).to_have_count(1)
    expect(tab(".cut-chart .preferred")).to_be_visible()
    assert tab(".cut-chart .below rect").count() > 10
    expect(tab("#weights p > :first-child")).to_have_text(["Colour", "Texture"])
    shares = tab("#weights p > :last-child").all_inner_texts()
    assert sum(int(share.rstrip("%")) for share in shares) == 100


def answer_audit(tab, folder, screens):
    for screen in screens:
        expect(tab("#round")).to_contain_text(f"{screen} pictures to go")
        tab.wait_until_shown()
        tab.press(*("y" if path.startswith(folder) else "n" for path in tab.paths()), "Enter")
    expect(tab("#estimate")).to_be_visible()


def test_audits_add_up_to_an_estimate_of_what_was_missed(tab, photos, taught):
    tab.open(taught, "/progress")
    expect(tab("#estimate")).to_be_hidden()
    tab("#start-audit [name=size]").fill("22")
    tab.button("Start an audit").click()
    expect(tab("#grid .tile")).to_have_count(20)
    expect(tab("#undo")).to_be_disabled()
    answer_audit(tab, "red/", [22, 2])
    expect(tab("#estimate-words")).to_have_text(photos.get(f"{taught.url}/estimate")["message"])
    tab.button("Extend the audit").click()
    answer_audit(tab, "red/", [5])
    expect(tab("#estimate .figure")).to_have_text(["None", "None"])
    assert taught.state()["pools"]["relevant"] == 12


def test_a_sample_too_small_to_tell_says_so(tab, samples):
    example = samples.get("/api/images", folder="planets")["items"][0]["id"]
    search = Search(samples, examples=[example], seed=1)
    tab.open(search, "/progress")
    tab("#start-audit [name=size]").fill("3")
    tab.button("Start an audit").click()
    answer_audit(tab, "no such folder/", [3])
    expect(tab("#estimate-words")).to_contain_text("too wide to go by")
    missed = samples.get(f"{search.url}/estimate")["missed"]
    expect(tab("#missed")).to_have_text(f"{missed['low']} to {missed['high']}")


def test_the_size_of_an_audit_follows_the_wanted_width(tab, photos, taught):
    tab.open(taught, "/progress")
    size, width = tab("#start-audit [name=size]"), tab("#start-audit [name=width]")
    expect(width).to_have_value("0")
    needed = photos.get(f"{taught.url}/audit/plan", width=4)["size"]
    width.fill("4")
    expect(size).to_have_value(str(needed))
    width.fill("500")
    expect(tab("#plan-words")).to_contain_text("that narrow already")


def test_an_audit_is_extended_and_cancelled(tab, photos, taught):
    photos.post(f"{taught.url}/audit", {"size": 3})
    tab.open(taught, "/audit")
    tab.button("Add 20 more").click()
    expect(tab("#round")).to_contain_text("23 pictures to go")
    tab.button("Cancel the rest").click()
    expect(tab.button("Start an audit")).to_be_visible()
    photos.post(f"{taught.url}/audit", {"size": 3})
    tab.page.reload()
    expect(tab("#resume-audit")).to_contain_text("3 to go")
    tab.button("Cancel the rest").click()
    expect(tab.button("Start an audit")).to_be_visible()
    assert photos.get(f"{taught.url}/audit")["items"] == []


def test_exported_labels_import_again_with_a_report(tab, photos, taught, tmp_path):
    tab.allow_failed_requests()
    tab.open(taught)
    tab.press("e")
    rows = rows_of(download(tab, tab.page.get_by_role("link", name="Labels 12 marks")))
    lines = ["path,label", *(f"{row['path']},{row['label']}" for row in rows), "lost.jpg,relevant"]
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (tmp_path / "other.csv").write_text("name,price\nboat,3")
    fresh = Search(photos)
    tab.open(fresh, "/history")

    tab("#import-file").set_input_files(tmp_path / "other.csv")
    expect(tab("#import-words")).to_contain_text("Nothing was imported.")
    tab.press("Escape")
    tab("#import-file").set_input_files(tmp_path / "labels.csv")
    expect(tab("#import-words")).to_contain_text("Imported 12 labels")
    expect(tab("#import-report tbody tr")).to_contain_text(["lost.jpg"])
    expect(tab("#grid .tile")).to_have_count(12)
    assert fresh.labels() == taught.labels()


def test_undo_just_after_a_cut_asks_before_it_takes_back_marks(tab, taught):
    tab.open(taught, "/results")
    tab.tile(14).locator(".face").focus()  # as a screen reader does
    tab.press("c")
    expect(tab(ABOVE_THE_CUT)).to_have_count(15)
    expect(tab(".line-words")).to_contain_text("Your cut is held")
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("Undo takes back marks, not the cut")
    assert len(taught.labels()) == 12
    tab.press("u")
    tab.until(lambda: len(taught.labels()) == 1)
