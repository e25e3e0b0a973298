"""Naming, resuming, limiting, copying and deleting searches."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.tab import PHONE


def edit_settings(tab, fields):
    tab.button("Settings").click()
    for name, value in fields.items():
        tab.page.get_by_role("dialog").get_by_label(name).fill(value)


def save_settings(tab, fields):
    edit_settings(tab, fields)
    tab.button("Save").click()


def test_a_search_is_named_resumed_copied_and_deleted(tab, photos, taught):
    tab.allow_failed_requests()
    tab.open(taught)
    save_settings(tab, {"Name": "Poppies"})
    expect(tab("#search-name")).to_have_text("Poppies")
    tab.page.get_by_role("link", name="morelike home").click()
    tab.page.get_by_role("link", name="Poppies 4 matches").click()
    tab.wait_for_round(2)
    assert tab.search_url == taught.url

    tab.press(",")
    tab.button("Make a copy").click()
    tab.page.wait_for_url(lambda url: taught.id not in url)
    tab.wait_for_round(2)
    address, copy = tab.page.url, tab.search_url
    assert photos.get(copy)["pools"] == taught.state()["pools"]

    tab.press(",")
    tab.button("Delete").click()
    expect(tab("#confirm-delete")).to_contain_text("12 marks")
    tab.lose_next_answer(f"**{copy}")
    tab.button("Delete the search").click()
    expect(tab("#toasts")).to_contain_text("cannot be reached")
    tab.button("Delete the search").click()
    tab.page.wait_for_url(f"{photos.url}/")
    tab.page.goto(address)
    expect(tab("#gone")).to_be_visible()
    assert len(taught.labels()) == 12


def test_a_search_is_limited_by_folder_dates_and_paths(tab, search):
    def batch_becomes(paths):
        tab.until(lambda: sorted(tab.paths()) == paths)

    tab.allow_failed_requests()
    tab.open(search)
    save_settings(tab, {"Folder": "blue", "Taken from": "2020-01-03", "Taken until": "2020-01-05"})
    batch_becomes(["blue/2.jpg", "blue/3.jpg", "blue/4.jpg"])
    save_settings(tab, {"Folder": "", "These paths": "green/2.jpg\nred/3.jpg\nred/9.jpg\n"})
    batch_becomes(["green/2.jpg", "red/3.jpg"])
    save_settings(tab, {"Taken from": "2020-02-01"})
    expect(tab("#settings-error")).to_have_text("“Taken from” is after “Taken until”.")
    assert search.state()["scope"]["taken_from"] == "2020-01-03"


def test_expert_settings_are_folded_away_and_take_effect(tab, search):
    tab.open(search)
    tab.press(",")
    expect(tab("#settings")).to_be_visible()
    expect(tab.page.get_by_label("Strategy")).to_be_hidden()
    tab.page.get_by_text("Expert settings").click()
    tab.page.get_by_label("Strategy").select_option("simple-margin")
    tab.page.get_by_label("Candidates").fill("all")
    tab.page.get_by_label("Pictures in a batch").fill("3")
    tab.press("Enter")
    expect(tab("#grid .tile")).to_have_count(3)
    state = search.state()
    assert (state["strategy"], state["candidates"], state["C"]) == ("simple-margin", "all", None)


def test_a_copy_takes_unsaved_edits_and_is_made_once(tab, photos, taught):
    tab.allow_failed_requests()
    before = photos.get("/api/sessions")["total"]
    tab.open(taught)
    edit_settings(tab, {"Name": "Blues", "Folder": "blue"})
    tab.lose_next_answer("**/copy")
    tab.button("Make a copy").click()
    expect(tab("#settings-error")).to_contain_text("cannot be reached")
    tab.button("Make a copy").dblclick()
    expect(tab("#search-name")).to_have_text("Blues")
    assert photos.get(tab.search_url)["scope"]["folder"] == "blue"
    assert (taught.state()["name"], taught.state()["scope"]) == (None, None)
    assert photos.get("/api/sessions")["total"] == before + 1


def test_every_page_tells_of_a_limit_and_can_lift_it(tab, taught):
    paths = ["red/0.jpg", "red/7.jpg", "blue/7.jpg", "lost.jpg", "red/70.jpg"]
    taught.change(scope={"paths": paths})
    for view in ("/progress", "/audit", "/history", "", "/results"):
        tab.open(taught, view)
        expect(tab("#limit-words")).to_contain_text(
            "a list of 5 paths: 3 of 39 pictures. 3 marked matches lie outside"
        )
    tab.page.get_by_text("2 lines of the list matched nothing").click()
    expect(tab("#limit li")).to_have_text(paths[3:])
    assert faults(tab) == []
    tab.button("Lift the limit").dblclick()
    expect(tab("#grid .tile")).to_have_count(31)
    tab.button("Put it back").press("Enter")
    expect(tab("#grid .tile")).to_have_count(3)
    assert taught.state()["scope"]["paths"] == paths


def test_a_folder_is_forgiven_its_spelling(tab, photos, search):
    tab.open(search)
    root = Path(photos.command[photos.command.index("serve") + 1])
    for typed, folder in [("./Blue ", "blue/"), (str(root / "green"), "green/")]:
        save_settings(tab, {"Folder": typed})
        tab.until(lambda folder=folder: all(path.startswith(folder) for path in tab.paths()))
        expect(tab("#limit-words")).to_contain_text("12 of 39 pictures")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("folder", "bluue", "bluue"),
        ("taken_from", "2999-01-01", "2999"),
        ("paths", "lost.jpg", "lost.jpg"),
        ("batch_size", "0", "Give a whole number from 1 to 200."),
        ("C", "0", "Give a number from 0.001 to 1,000,000."),
        ("candidates", "0", "Give a whole number from 1 to 1,000,000,000, or “all”."),
    ],
)
def test_a_wrong_setting_is_explained_at_its_field(new_tab, search, name, value, words):
    tab = new_tab(**PHONE)
    tab.allow_failed_requests()
    before = search.state()
    tab.open(search)
    edit_settings(tab, {"Name": "Not saved"})
    field = tab(f"#settings [name={name}]")
    tab.page.get_by_text("Expert settings").click()
    field.fill(value)
    tab.page.get_by_text("Expert settings").click()
    tab.button("Save").click()
    error = tab(f"#settings [name={name}] + #settings-error")
    expect(error).to_contain_text(words)
    expect(error).not_to_contain_text("scope")
    expect(error).to_be_in_viewport(ratio=0.99)
    expect(field).to_be_focused()
    assert search.state() == before


def test_bursts_can_be_switched_off(tab, taught):
    shots = tab('#grid .face[aria-label^="burst/"]')
    tab.open(taught, "/results?bursts=one")
    expect(shots).to_have_count(1)
    tab.button("Settings").click()
    tab.page.get_by_label("Group bursts").uncheck()
    tab.button("Save").click()
    expect(shots).to_have_count(3)
    expect(tab("#one-per-burst")).to_be_hidden()
    assert taught.state()["bursts"] is False
