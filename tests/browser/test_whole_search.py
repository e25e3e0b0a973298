"""The main job on real photographs, from the home page to better results."""

import json
import re

import pytest
from playwright.sync_api import expect

WANTED = "tools/"
ROUNDS = 3


@pytest.fixture(autouse=True)
def fixed_seed(tab):
    """The page leaves the seed to chance, and with it how much three rounds gain."""

    def seeded(route):
        start = route.request.post_data_json
        route.continue_(post_data=start and json.dumps(start | {"seed": 1}))

    tab.route("**/api/sessions", seeded)


def matches_on_top(server, tab):
    top = server.get(f"{tab.search_url}/results", limit=30)["items"]
    return sum(image["path"].startswith(WANTED) for image in top)


def check_results_page(tab, before):
    expect(tab("#range")).to_contain_text("1–50 of")
    tab.wait_until_shown()
    after = sum(path.startswith(WANTED) for path in tab.paths()[:30])
    assert after >= 20 and 30 - after < (30 - before) / 2  # most of the wrong ones have gone


def test_a_search_by_mouse_improves_its_results(tab, samples):
    tab.home(samples)
    tab.page.get_by_role("link", name="tools", exact=True).click()
    expect(tab("#grid .face").first).to_have_accessible_name(re.compile(WANTED))
    tab.tile(0).click()
    tab.button("Find more like this").click()
    tab.wait_for_round(1)
    before = matches_on_top(samples, tab)
    expect(tab("#best .tile")).to_have_count(15)
    best_before = tab.ids("#best")

    for number in range(ROUNDS):
        for place, path in enumerate(tab.paths()):
            if path.startswith(WANTED):
                tab.tile(place).click()
        tab.button("Submit").click()
        tab.wait_for_round(number + 2)

    best = [i["id"] for i in samples.get(f"{tab.search_url}/results", limit=15)["items"]]
    tab.until(lambda: tab.ids("#best") == best)
    assert best != best_before
    tab.page.get_by_role("link", name="All results").click()
    check_results_page(tab, before)


def test_a_search_by_keyboard_improves_its_results(tab, samples):
    tab.home(samples, "?folder=tools")
    tab.press("ArrowRight", "Space", "Enter")
    tab.wait_for_round(1)
    before = matches_on_top(samples, tab)

    for number in range(ROUNDS):
        tab.press(*("y" if path.startswith(WANTED) else "n" for path in tab.paths()), "Enter")
        tab.wait_for_round(number + 2)

    labels = samples.items(f"{tab.search_url}/labels")
    assert len(labels) >= 1 + 20 * ROUNDS
    assert all((i["label"] == "relevant") == i["path"].startswith(WANTED) for i in labels)
    tab.press("2")
    check_results_page(tab, before)
