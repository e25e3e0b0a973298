"""Every page under a sub-path, behind a token, and with names that look like markup."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.pictures import picture, save
from tests.searching import Search, ids
from tests.server import Server

TOKEN = "open-sesame"
MARKUP = '<marquee class="x">&amp;\'{{7*7}}'
FOLDER = f"été 海 #1 100% {MARKUP}"
NAMES = [f"{FOLDER}/{MARKUP}.jpg", f"{FOLDER}/=1+1.jpg", os.fsdecode(b"caf\xe9.jpg")]


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos") / MARKUP
    for seed, name in enumerate(NAMES):
        save(folder / name, picture(seed))
    (folder / f"{MARKUP} broken.jpg").write_text(MARKUP)
    settings = {"MORELIKE_ROOT_PATH": "/family/photos", "MORELIKE_TOKEN": TOKEN}
    with Server(folder, tmp_path_factory.mktemp("data"), env=settings) as server:
        server.url += "/family/photos"
        yield server


def test_the_token_is_asked_for_and_leaves_the_address(tab, hosted):
    tab.allow_failed_requests()
    search = Search(hosted)
    address = f"{hosted.url}/searches/{search.id}"
    tab.page.goto(address)
    tab.page.get_by_label("Access token").fill("wrong")
    tab.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("That is not the token")
    assert faults(tab) == []
    tab.page.get_by_label("Access token").fill(TOKEN)
    tab.press("Enter")
    tab.wait_for_round(1)
    assert tab.page.url == address

    tab.page.context.clear_cookies()
    tab.press("y", "Enter")
    expect(tab("#toasts")).to_contain_text("locked")
    tab.page.goto(f"{address}?token={TOKEN}")
    tab.wait_for_round(2)
    assert search.state()["pools"]["relevant"] == 1


def test_names_stay_text_and_addresses_keep_the_sub_path_on_every_page(tab, hosted, tmp_path):
    requested = []
    tab.page.on("request", lambda request: requested.append(request.url))

    def shows(selector):
        expect(tab(selector)).to_contain_text(MARKUP)
        expect(tab("marquee")).to_have_count(0)
        requested.extend(tab("a[href]").evaluate_all("links => links.map((a) => a.href)"))

    search = Search(hosted, name=MARKUP, examples=[ids(hosted)[NAMES[0]]])
    tab.home(hosted, f"?token={TOKEN}")
    shows("#searches")
    assert "caf\\xe9.jpg" in tab.paths()
    tab("#folders a").click()
    expect(tab("#crumbs span")).to_have_text(FOLDER)
    expect(tab("#grid .tile")).to_have_count(2)
    tab("#skipped-link").click()
    shows("#skipped")

    for view in ("", "/progress", "/audit", "/results", "/history"):
        tab.open(search, view)
        shows("#search-name")
        assert tab.page.title().startswith(MARKUP)
    tab.press("v")
    shows("#viewer-path")
    tab.press("Escape")
    (tmp_path / "labels.csv").write_text("path,label\n<marquee>,relevant")
    tab("#import-file").set_input_files(tmp_path / "labels.csv")
    expect(tab("#import-report td").nth(1)).to_have_text("<marquee>")
    tab.press("Escape", ",")
    tab.button("Delete").click()
    shows("#confirm-delete")
    tab.button("Delete the search").click()
    tab.page.get_by_role("link", name="API").click()
    expect(tab("#api")).to_contain_text("/api/sessions")

    remote = [url for url in requested if urlsplit(url).scheme == "http"]
    assert [url for url in remote if not url.startswith(f"{hosted.url}/")] == []
