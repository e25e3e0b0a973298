"""Chances, the choice of cut, and the advice. The pages are held to the server's own numbers."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.downloads import export, exported_matches, rows_of
from tests.browser.figures import says
from tests.browser.tab import PHONE
from tests.searching import Search

CHOICES = {"few_missed": "Few missed", "few_wrong": "Few wrong", "balanced": "Balanced"}


@pytest.fixture
def tab(new_tab):
    return new_tab(reduced_motion="reduce")


@pytest.fixture
def unsure(samples):
    """A search of real photographs after one round, with many chances between 0 and 1."""
    example = samples.get("/api/images", folder="tools")["items"][0]["id"]
    search = Search(samples, examples=[example], seed=1)
    search.answer_batch(lambda path: path.startswith("tools/"))
    return search


def progress_of(search):
    return search.server.get(f"{search.url}/progress")


def figures(tab):
    return tab("#cut dd").all_inner_texts()


def check_cut_is_the_servers(tab, search):
    now = progress_of(search)
    expect(tab(".cut-words")).to_have_text(
        f"{now['matches']} matches: {now['marked']} marked, "
        f"and {now['above_cut'] or 'no'} more above the cut."
    )
    wrong, missed = figures(tab)
    assert says(wrong, now["expected_wrong"]) and says(missed, now["expected_missed"])
    return now


def test_tiles_and_the_viewer_show_the_chance_that_is_exported(tab, unsure):
    tab.open(unsure)
    tab.press("e")
    tab.page.get_by_label("How many").fill("50")
    listed = {row["id"]: row for row in rows_of(export(tab, "csv"))}
    tab.press("Escape")
    expect(tab("#best .tile")).to_have_count(15)
    expect(tab("#grid .chance")).to_have_count(0)  # it would sway the marks
    for view, grid in [(None, "#best"), ("/results", "#grid")]:
        if view:
            tab.open(unsure, view)
        shown = zip(tab.ids(grid), tab(f"{grid} .chance").all_text_contents(), strict=True)
        for image, words in shown:
            row = listed[image]
            assert words == "" if row["label"] else says(words, 100 * float(row["chance"]))

    tile = tab.tile(tab.marks().index(""))
    chance = tile.locator(".chance").inner_text()
    tile.click()
    expect(tab("#viewer-facts")).to_contain_text(f"{chance} estimated chance of a match")
    tab.press("y", "Escape")
    expect(tile.locator(".chance")).to_be_hidden()


def test_chances_are_estimates_until_an_audit_backs_them(tab, taught):
    for backed, word in [(False, "Estimated"), (True, "Expected")]:
        if backed:
            tab.amend("**/progress", backed=True)
            tab.amend("**/counts*", backed=True)
        tab.open(taught, "/results")
        tab.press("e")
        expect(tab("#cut dt")).to_have_text([f"{word} wrong", f"{word} missed"])
        expect(tab("#export-whose")).to_contain_text(f"{word} missed")
        assert ("estimate" in tab("body").aria_snapshot().lower()) != backed


def test_an_audit_is_quoted_by_its_ranges_and_only_for_what_it_judged(tab, samples, unsure):
    drawn = samples.post(f"{unsure.url}/audit", {"size": 20})["items"]
    labels = {
        i["id"]: "relevant" if i["path"].startswith("tools/") else "irrelevant" for i in drawn
    }
    unsure.mark(labels, source="audit")
    estimate = samples.get(f"{unsure.url}/estimate")
    wrong, missed = ("{low} to {high}".format(**estimate[name]) for name in ("wrong", "missed"))
    quoted = f"An audit says {wrong} wrong, {missed} missed."
    tab.amend("**/counts*", backed=True)
    for view in ("/progress", "/results"):
        tab.open(unsure, view)
        expect(tab("#cut .audit-words")).to_have_text(quoted)

    tab.press("e")
    expect(tab("#export-audit")).to_have_text(quoted)
    for choice, words in [("The best", "do not check"), ("Only those you", "Your own marks")]:
        tab.page.get_by_role("radio", name=choice).check()
        expect(tab("#export-audit")).to_contain_text(words)
        expect(tab("#export-whose dt").last).to_have_text("Estimated wrong")
    tab.press("Escape")

    tab.hold("**/line")
    tab.page.get_by_role("slider").press("PageDown")
    expect(tab("#cut .audit-words")).to_be_hidden()


def test_a_phone_has_the_same_figures_in_its_bar_and_the_slider_a_tap_away(new_tab, unsure):
    tab = new_tab(**PHONE)
    tab.open(unsure, "/results")
    expect(tab("#open-keys")).to_be_hidden()
    expect(tab("#match-errors")).to_have_text("{} wrong, {} missed".format(*figures(tab)))
    tab("#match-errors").tap()
    for part in (tab.page.get_by_role("slider"), tab.tile(0)):
        expect(part).to_be_in_viewport(ratio=1)


def test_each_preference_is_stored_counted_and_exported(tab, unsure):
    tab.open(unsure, "/results?k=400")
    sizes = {}
    for prefer, words in CHOICES.items():
        tab.page.get_by_label(words).check()
        expect(tab(".divider")).to_contain_text(f"The cut ({words.lower()})")
        assert unsure.state()["prefer"] == prefer
        sizes[prefer] = check_cut_is_the_servers(tab, unsure)["matches"]
        assert len(exported_matches(tab)) == sizes[prefer]
    assert sizes["few_wrong"] < sizes["balanced"] < sizes["few_missed"]


def test_a_moved_cut_goes_back_to_the_preference(tab, unsure):
    unsure.change(prefer="few_wrong")
    before = progress_of(unsure)["matches"]
    tab.open(unsure, "/results")
    expect(tab("#cut button")).to_be_hidden()
    tab.page.get_by_role("slider").press("PageDown")
    expect(tab(".line-words")).to_contain_text("Your cut is held")
    expect(tab("#cut :checked")).to_have_count(0)
    assert check_cut_is_the_servers(tab, unsure)["matches"] > before
    assert faults(tab) == []

    tab.button("Put the cut back to few wrong").press("Enter")
    expect(tab(".divider")).to_contain_text("The cut (few wrong)")
    expect(tab.page.get_by_label("Few wrong")).to_be_focused()
    state = unsure.state()
    assert (state["prefer"], state["cut_moved"], state["line"]) == ("few_wrong", False, None)
    assert check_cut_is_the_servers(tab, unsure)["matches"] == before


def test_a_cut_at_zero_is_the_persons_own(tab, taught):
    taught.change(cut=0)
    tab.open(taught, "/results")
    expect(tab(".divider")).to_contain_text("Your cut")
    tab.page.get_by_label("Balanced").check()
    expect(tab(".divider")).to_contain_text("The cut (balanced)")


@pytest.mark.parametrize("touch", [False, True])
def test_the_figures_follow_the_line_before_it_is_let_go(new_tab, unsure, touch):
    tab = new_tab(**PHONE) if touch else new_tab()
    tab.open(unsure, "/results" if touch else "/progress")
    slider, device = tab.page.get_by_role("slider"), tab.page.context.new_cdp_session(tab.page)
    if touch:
        tab.button("Cut").tap()
        expect(slider).to_be_in_viewport()
    slider.scroll_into_view_if_needed()
    box = slider.bounding_box()

    def point(phase, share):
        at = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
        if touch:
            points = [] if phase == "End" else [at]
            device.send(
                "Input.dispatchTouchEvent", {"type": f"touch{phase}", "touchPoints": points}
            )
        else:
            tab.page.mouse.move(**at)
            {"Start": tab.page.mouse.down, "End": tab.page.mouse.up}.get(phase, lambda: None)()

    point("Start", 0.6)
    seen = [figures(tab)]
    for share in (0.4, 0.2):
        point("Move", share)
        tab.until(lambda: figures(tab) != seen[-1])
        seen.append(figures(tab))
    assert not unsure.state()["cut_moved"]

    # News from elsewhere does not pull the line from under the hand.
    unsure.change(name="Renamed")
    with tab.page.expect_response("**/api/sessions/*/progress"):
        tab.come_back()
    expect(tab("#search-name")).to_have_text("Renamed")
    assert figures(tab) == seen[-1]
    point("End", 0.2)
    expect(tab(".line-words")).to_contain_text("Your cut is held")
    wrong = check_cut_is_the_servers(tab, unsure)["expected_wrong"]
    assert int(seen[-1][0].removeprefix("about ")) == pytest.approx(wrong, rel=0.1)


def test_of_two_quick_choices_the_last_stands_and_another_tab_follows(tab, unsure):
    other = tab.another()
    other.open(unsure, "/progress")
    tab.open(unsure, "/progress")
    held = tab.hold(f"**{unsure.url}")
    tab.page.get_by_label("Few wrong").check()
    tab.page.get_by_label("Few missed").check()
    assert len(tab.until(lambda: held)) == 1
    tab.page.unroute(f"**{unsure.url}")
    expect(other.page.get_by_label("Few missed")).to_be_checked()
    assert unsure.state()["prefer"] == "few_missed"
    for each in (tab, other):
        check_cut_is_the_servers(each, unsure)


def test_a_choice_that_was_not_saved_is_drawn_back(tab, unsure):
    tab.allow_failed_requests()
    tab.open(unsure, "/progress")
    tab.route(f"**{unsure.url}", lambda route: route.abort())
    tab.page.get_by_label("Few missed").click()
    expect(tab("#toasts")).to_contain_text("The cut was not moved")
    expect(tab.page.get_by_label("Balanced")).to_be_checked()
    check_cut_is_the_servers(tab, unsure)

    tab.page.unroute(f"**{unsure.url}")
    tab.lose_next_answer(f"**{unsure.url}")
    tab.page.get_by_label("Few missed").check()
    expect(tab(".preferred")).to_have_text("few missed")
    check_cut_is_the_servers(tab, unsure)


def test_undo_asks_about_a_chosen_cut_but_not_one_that_moved_by_itself(tab, taught):
    tab.open(taught, "/results")
    tab.use_tool(tab.ids()[-1], "relevant")
    expect(tab(".cut-words")).to_contain_text("5 marked")
    with tab.page.expect_response(f"**{taught.url}"):
        tab.come_back()
    tab.press("u")
    expect(tab("#toasts")).to_contain_text("Took back 1 mark")
    expect(tab("#stale")).to_be_hidden()
    with tab.page.expect_response(f"**{taught.url}"):
        tab.come_back()
    expect(tab("#stale")).to_be_hidden()

    tab.page.get_by_label("Few wrong").check()
    expect(tab(".divider")).to_contain_text("few wrong")
    tab("#undo").click()
    expect(tab("#toasts")).to_contain_text("Undo takes back marks, not the cut")
    assert len(taught.labels()) == 12
