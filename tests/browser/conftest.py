"""Browsers and servers for all of these tests. Each test has a profile of its own."""

import pytest
from PIL import ImageEnhance
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import find_chromium, launch_chromium
from tests.browser.firefox import find_firefox, launch_firefox
from tests.browser.tab import PATIENCE_MS, Tab
from tests.needs import need
from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids
from tests.server import Server

WIDE = {"viewport": {"width": 1200, "height": 750}}

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def driver():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(driver):
    need(find_chromium(), "Chromium is not installed")
    return launch_chromium(driver)


@pytest.fixture(scope="package")
def firefox(driver):
    need(find_firefox(), "Firefox is not installed")
    with launch_firefox(driver) as browser:
        yield browser


@pytest.fixture(scope="package")
def samples(browser, tmp_path_factory):
    with Server(None, tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture(scope="package")
def photos(browser, tmp_path_factory):
    """Twelve pictures each in red/, green/ and blue/, a burst of three, and two other files."""
    folder = write_photos(tmp_path_factory.mktemp("photos"))
    for n in range(3):
        shot = ImageEnhance.Brightness(picture(99, "green")).enhance(1 + n / 50)
        save(folder / "burst" / f"{n}.jpg", shot, f"2021:06:01 12:00:0{n}")
    (folder / "broken.jpg").write_text("not a picture")
    (folder / "film.mp4").write_text("not a film")
    with Server(folder, tmp_path_factory.mktemp("data")) as server:
        server.ids = ids(server)
        yield server


@pytest.fixture
def new_tab(browser):
    """Opens tabs, and fails the test if any of them logged an error that it did not expect."""
    profiles, complaints = [], []

    def new_tab(browser=browser, **options):
        profiles.append(browser.new_context(locale="en-GB", **(WIDE | options)))
        return Tab(profiles[-1], complaints)

    yield new_tab
    unexpected = list(complaints)
    for profile in profiles:
        for page in profile.pages:  # or a route that is under way would fail the next test
            page.unroute_all(behavior="ignoreErrors")
        profile.close()
    assert unexpected == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def search(photos):
    """A search for red pictures that has only its example."""
    return Search(photos, examples=[photos.ids["red/0.jpg"]], batch_size=8, seed=1)


@pytest.fixture
def taught(photos, search):
    """The same, after one round: 4 matches and 8 others."""
    for_tint = {"red": "relevant", "green": "irrelevant", "blue": "irrelevant"}
    search.mark({photos.ids[f"{t}/{n}.jpg"]: for_tint[t] for t in for_tint for n in range(4)})
    return search
