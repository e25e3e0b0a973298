"""Naming, resuming, limiting, copying and deleting searches."""

from playwright.sync_api import expect


def save_settings(tab, fields):
    tab.button("Settings").click()
    for name, value in fields.items():
        tab.page.get_by_role("dialog").get_by_label(name).fill(value)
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
    expect(tab("#settings-error")).to_contain_text("after")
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
