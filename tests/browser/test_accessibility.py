"""axe-core finds nothing serious on any page or dialog, light or dark."""

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.tab import PHONE


@pytest.fixture
def tab(new_tab):
    return new_tab(reduced_motion="reduce")


def test_the_check_notices_a_fault(tab, photos):
    tab.page.goto(f"{photos.url}/skipped")
    tab("h1").evaluate("heading => heading.style.color = 'light-dark(#000, #222)'")
    assert [fault[:2] for fault in faults(tab)] == [("dark", "color-contrast")]


def test_home_and_skipped_files(tab, photos, taught):
    tab.home(photos, "?folder=red")
    tab.tile(0).click()
    tab.button("How to search by words").click()
    assert faults(tab) == []
    tab.page.goto(f"{photos.url}/skipped")
    expect(tab("#skipped")).to_be_visible()
    assert faults(tab) == []


def test_labeling_and_its_dialogs(tab, taught):
    taught.change(batch_size=30)
    tab.open(taught)
    expect(tab("#weights")).to_be_visible()
    tab.press("y", "n", "s")
    assert faults(tab) == []
    for key, dialog in [("?", "keys"), ("v", "viewer"), ("p", "box"), ("e", "export")]:
        tab.press(key)
        expect(tab(f"#{dialog}")).to_be_visible()
        assert faults(tab) == [], dialog
        tab.press("Escape")
    tab("#grid .burst").click()
    assert faults(tab) == []
    tab.press("Escape", ",")
    tab.page.get_by_text("Expert settings").click()
    assert faults(tab) == []
    tab.button("Delete").click()
    assert faults(tab) == []


def test_results_progress_audit_and_history(tab, photos, taught, tmp_path):
    photos.post(f"{taught.url}/audit", {"size": 5})
    for view in ("/results?k=15", "/progress", "/audit", "/history"):
        tab.open(taught, view)
        assert faults(tab) == [], view
    (tmp_path / "labels.csv").write_text("path,label\nlost.jpg,relevant")
    tab("#import-file").set_input_files(tmp_path / "labels.csv")
    expect(tab("#import-report table")).to_be_visible()
    assert faults(tab) == []


def test_labeling_on_a_phone(new_tab, taught):
    tab = new_tab(reduced_motion="reduce", **PHONE)
    tab.open(taught)
    assert faults(tab) == []


def test_a_mark_is_told_in_words_and_by_a_sign(tab, search):
    tab.open(search)
    paths = tab.paths()
    tab.press("y", "n", "s")
    expect(tab("#announcer")).to_have_text(f"{paths[2].split('/')[1]}: Skipped")
    expect(tab.page.get_by_role("button", name=paths[0], pressed=True)).to_be_visible()
    expect(tab.button(f"{paths[1]}, No match")).to_be_visible()
    expect(tab("#grid .badge:not(:empty)")).to_have_text(["Match", "No match", "Skipped"])
