"""The overview, new arrivals and keywords, as a person uses them."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.keywords.sidecars import LIGHTROOM, lists_in, sidecars_in
from tests.pictures import TINTS, picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server, wait_for


@pytest.fixture(scope="module")
def library(browser, tmp_path_factory):
    """Twenty pictures of each tint from January 2020, three later ones, and one without a date."""
    root = write_photos(tmp_path_factory.mktemp("library"), each=20)
    for n, taken in enumerate(["2020:03:01", "2020:03:09", "2021:07:04", None]):
        save(root / f"blue/later{n}.jpg", picture(50 + n, "blue"), taken and f"{taken} 12:00:00")
    data, quiet = tmp_path_factory.mktemp("data"), {"MORELIKE_WATCH": "false"}
    with Server(root, data, "--workers", 1, env=quiet) as server:
        server.root, server.ids = root, ids(server)
        yield server


@pytest.fixture
def reds(library):
    search = Search(library, name="Reds", seed=1)
    labels = {tint: "relevant" if tint == "red" else "irrelevant" for tint in TINTS}
    search.mark({library.ids[f"{t}/{n}.jpg"]: labels[t] for t in TINTS for n in range(8)})
    return search


def test_the_overview_opens_groups_and_periods_and_starts_a_search(tab, library):
    wait_for(lambda: library.get("/api/overview")["state"] == "ready")
    groups = library.get("/api/overview")["groups"]
    tab.allow_failed_requests()
    tab.home(library, "?group=999")
    expect(tab(".toast")).to_contain_text("no longer in the overview")
    expect(tab("#main-groups strong")).to_have_text([str(group["images"]) for group in groups])
    assert faults(tab) == []
    tab("#main-groups a").nth(1).click()
    expect(tab("#opened")).to_have_text(f"Group {groups[1]['id']}, mostly in {groups[1]['folder']}")
    expect(tab("#grid .tile")).to_have_count(groups[1]["images"])
    assert {path.partition("/")[0] for path in tab.paths()} == {groups[1]["folder"]}

    tab.page.get_by_role("link", name="March 2020: 2 pictures").click()
    expect(tab("#grid .tile")).to_have_count(2)
    expect(tab("#timeline .tick")).to_have_text(["1 Mar", "9"])
    tab("#timeline ol a").first.focus()
    tab.press("ArrowRight", "Enter")
    expect(tab("#opened")).to_have_text("9 March 2020")
    tab.page.reload()
    expect(tab("#grid .tile")).to_have_count(1)
    assert tab.paths() == ["blue/later1.jpg"]
    tab.page.get_by_role("link", name="1 without a date").click()
    expect(tab("#grid .face")).to_have_attribute("aria-label", "blue/later3.jpg")
    tab("#opened").click()
    expect(tab("#grid .tile")).to_have_count(64)

    deliver = tab.delay_next_answer("**/groups/999*")
    tab.page.evaluate("import('/static/js/address.js').then(({ go }) => go({ group: 999 }))")
    tab("#main-groups a").first.click()
    deliver()
    assert tab.page.url.endswith(f"group={groups[0]['id']}")

    tab("#main-groups button").first.click()
    labels = library.items(f"{tab.search_url}/labels")
    assert {each["image"] for each in labels} == {cover["id"] for cover in groups[0]["covers"]}


def test_keywords_are_previewed_written_and_undone(tab, library, reds):
    (library.root / "red/0.jpg.xmp").write_bytes(LIGHTROOM)
    (library.root / "red/1.jpg.xmp").write_bytes(b"<damaged")
    before, matches = sidecars_in(library.root), library.get(f"{reds.url}/counts")["matches"]
    tab.open(reds, "/results")
    tab.press("e")
    tab("#open-keywords").click()
    expect(tab("#keywords [name=keyword]")).to_have_value("Reds")
    tab.page.keyboard.type("Tints|<b>red")
    tab.press("Enter")
    expect(tab("#keywords-words")).to_have_text(
        f"Preview: “Tints › <b>red” for {matches} pictures."
    )
    expect(tab("#keywords dd")).to_have_text([str(matches - 2), "1", "0", "0"])
    expect(tab("#keywords-left")).to_contain_text("red/1.jpg.xmp: it is not well-formed")
    tab.page.get_by_label("Your program").select_option("lightroom")
    expect(tab("#keywords-unread")).to_contain_text(f"so {matches} pictures get no keyword")
    expect(tab("#write-keywords")).to_be_disabled()
    assert faults(tab) == []
    tab.page.get_by_label("Your program").select_option("darktable")
    expect(tab.button(f"Write {matches - 1} sidecars")).to_be_enabled()

    # Another device changes the matches, so what was previewed is not written.
    reds.mark({library.ids["red/2.jpg"]: "irrelevant"})
    tab.allow_failed_requests()
    tab("#write-keywords").click()
    expect(tab("#keywords-reason")).to_contain_text("changed since the preview")
    assert sidecars_in(library.root) == before
    count = library.get(f"{reds.url}/counts")["matches"] - 1
    tab.page.wait_for_timeout(500)  # or it would be a double click
    tab.button(f"Write {count} sidecars").click()
    expect(tab("#keywords-words")).to_have_text(f"Done: {count} sidecars changed.")
    written = sidecars_in(library.root)
    assert (len(written), lists_in(written["red/0.jpg.xmp"])[0][-1]) == (count + 1, "<b>red")
    deliver = tab.delay_next_answer("**/sessions/*/keywords")
    tab.button("Preview again").press("Enter")
    deliver.wait()
    tab("#undo-keywords").click()
    tab.page.wait_for_timeout(300)
    deliver()
    expect(tab("#keywords-words")).to_have_text(f"Undone: {count} sidecars changed back.")
    assert sidecars_in(library.root) == before


def test_a_sorts_keywords_are_listed_with_their_pictures_and_written(tab, library):
    sort = Search(library, classes=["red", "blue"])
    given = {"red/0.jpg": "red", "red/3.jpg": "red", "blue/0.jpg": "blue"}
    labels = [{"image": library.ids[path], "class": name} for path, name in given.items()]
    library.post(f"{sort.url}/labels", {"labels": labels})
    tab.open(sort, "/results")
    tab.button("Export").click()
    tab("#open-keywords").click()
    tab.page.keyboard.type("Tints")
    tab("#keywords [name=which]").select_option("marked")
    expect(tab("#keywords-classes li")).to_have_text(
        ["Tints › red: 2 pictures", "Tints › blue: 1 picture"]
    )
    tab.button("Write 3 sidecars").click()
    expect(tab("#keywords-words")).to_have_text("Done: 3 sidecars changed.")
    assert lists_in((library.root / "blue/0.jpg.xmp").read_bytes())[1] == ["Tints|blue"]
    tab.page.get_by_label("Take it back instead").check()
    expect(tab("#keywords-words")).to_have_text("Preview: “Tints” goes from 3 sidecars.")
    assert faults(tab) == []
    tab.button("Take back").press("Enter")
    expect(tab("#keywords-last")).to_contain_text("“Tints” taken back from 3 sidecars")
    assert not (library.root / "blue/0.jpg.xmp").exists()


def test_new_matches_are_counted_and_reviewed_and_a_late_one_is_not_lost(tab, library, reds):
    def arrive(*seeds):
        for seed in seeds:
            tint = "red" if seed % 10 else "green"
            save(library.root / f"new/{seed}.jpg", picture(seed, tint))
        rescan(library)

    sort = Search(library, name="Tints", classes=list(TINTS))
    given = [{"image": library.ids[f"{t}/{n}.jpg"], "class": t} for t in TINTS for n in range(4)]
    library.post(f"{sort.url}/labels", {"labels": given})
    arrive(200, 201, 202, 203)
    tab.home(library)
    tab.page.get_by_role("link", name="Reds: 3 new matches").first.click()
    tab.wait_until_shown()
    assert sorted(tab.paths()) == [f"new/{n}.jpg" for n in (201, 202, 203)]
    tab.use_tool(0, "relevant")
    expect(tab("#new-tab")).to_have_text("New2")
    arrive(204)
    tab.button("Done").click()
    expect(tab("#grid .tile")).to_have_count(1)
    assert tab.paths() == ["new/204.jpg"]
    assert faults(tab) == []
    tab.button("Done").press("Enter")
    expect(tab("#empty h2")).to_have_text("No new matches")
    assert len(reds.labels()) == 24 + 1

    tab.page.set_viewport_size({"width": 375, "height": 740})
    tab.open(sort)
    expect(tab("#new-tab")).to_be_in_viewport(ratio=0.99)
    tab.page.get_by_role("link", name="5 new pictures").click()
    expect(tab("#grid .tile")).to_have_count(5)
    expect(tab("#grid .face").last).to_have_accessible_name(re.compile("new/200.jpg.*green"))
    other = tab.another()
    other.open(sort)
    expect(other("#new-tab")).to_be_attached()
    tab.button("Done").click()
    expect(tab("#empty h2")).to_have_text("No new pictures")
    other.come_back()
    expect(other("#new-tab")).not_to_be_attached()
