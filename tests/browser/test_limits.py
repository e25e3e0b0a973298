import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.library import write_library
from tests.models import WORDS, tiny_clip
from tests.searching import Search, ids
from tests.server import Server


@pytest.fixture(scope="module")
def library(browser, tmp_path_factory):
    folder = write_library(tmp_path_factory.mktemp("library"))
    with Server(folder, tmp_path_factory.mktemp("data"), "--workers", 1) as server:
        server.ids = ids(server)
        yield server


def view(tab, image):
    tab.tile(image).locator(".face").focus()
    tab.press("v")
    return tab("#viewer-details")


def test_each_limit_says_what_it_leaves_as_it_is_typed(tab, library):
    search = Search(library)
    tab.open(search)
    tab.press(",")
    expect(tab("[name=avoid]")).to_be_disabled()  # there is no model
    tab("[name=camera]").fill("nikon")
    expect(tab("[data-leaves=camera]")).to_have_text("Leaves 6 of 18. Drops 6 with no camera.")
    expect(tab("[name=detected]")).to_be_hidden()
    tab("[name=min_rating]").select_option("4")
    tab("[name=taken_from]").fill("2020-05-06")
    expect(tab("[data-leaves=taken]")).to_have_text("Leaves 7 of 18. Drops 6 with no date.")
    expect(tab("#limits-together")).to_have_text("Together they leave 1 picture.")
    assert faults(tab) == []

    tab.allow_failed_requests()
    for name, wrong, said in (("near", "Paris", "Give degrees"), ("keyword", "owls", "'Owl'?")):
        tab(f"#settings [name={name}]").fill(wrong)
        tab.press("Enter")
        expect(tab(f"#settings [name={name}] + #settings-error")).to_contain_text(said)
        tab(f"#settings [name={name}]").fill("")
    tab("[name=near]").fill("43.47° N, 11.88° E")
    tab("[name=km]").fill("0")
    tab.press("Enter")
    expect(tab("[name=km] + #settings-error")).to_contain_text("Give a number")
    tab("[name=km]").fill("")
    tab.press("Enter")
    expect(tab("#limit-words")).to_have_text(
        "Limited to dates from 6 May 2020 on, the camera “nikon”, 4 stars or more and 1 km around "
        "43.4700° N, 11.8800° E: 1 of 18 pictures. 6 are left out for having no date, camera, "
        "rating or place."
    )
    tab.until(lambda: tab.paths() == ["red/5.jpg"])


def test_a_late_count_is_dropped_and_a_limit_from_elsewhere_stands(tab, library):
    search = Search(library)
    tab.open(search)
    deliver = tab.delay_next_answer("**/limits")
    tab.press(",")
    tab("[name=camera]").fill("canon")
    deliver.wait()
    tab.press("Escape", ",")
    expect(tab("[name=camera]")).to_have_value("")
    deliver()
    assert tab("[data-leaves=camera]").text_content() == ""

    library.http.patch(search.url, json={"scope": {"camera": "nikon"}}).raise_for_status()
    tab.come_back()
    expect(tab("#limit-words")).to_contain_text("nikon")
    tab("[name=min_rating]").select_option("4")
    tab.button("Save").click()
    expect(tab("#limit-words")).to_contain_text("the camera “nikon” and 4 stars or more")


def test_a_page_changes_only_the_limits_that_it_knows_of(tab, library):
    def limits():
        return {name: value for name, value in (search.state()["scope"] or {}).items() if value}

    def elsewhere(**more):
        search.change(scope=limits() | more)

    search = Search(library)
    search.mark({library.ids["red/3.jpg"]: "relevant"})
    tab.open(search, "/history")
    tab.press(",")
    elsewhere(folder="red")
    tab("[name=camera]").fill("nikon")
    tab.button("Save").click()
    expect(tab("#limit-words")).to_contain_text("the folder “red” and the camera “nikon”")

    elsewhere(min_rating=1)
    tab.button("Lift the limit").press("Enter")
    expect(tab("#limit-words")).to_contain_text("Limited to 1 star or more:")
    tab.button("Lift the limit").press("Enter")
    expect(tab("#lift-limit")).to_have_text("Put it back")
    elsewhere(folder="red")
    tab.button("Put it back").press("Enter")
    expect(tab("#limit-words")).to_contain_text("the folder “red” and 1 star or more")

    elsewhere(camera="nikon")
    view(tab, library.ids["red/3.jpg"])
    tab.button("Limit to near this picture").click()
    tab.until(lambda: "near" in limits())
    assert limits().keys() == {"folder", "min_rating", "camera", "near"}


def test_the_viewer_shows_the_details_and_limits_to_near_a_picture(tab, library):
    tab.home(library, "?folder=green")
    details = view(tab, library.ids["green/1.jpg"])
    expect(details).to_contain_text("Canon EOS R5 · Keywords: <b>café</b> · 43.7696° N, 11.2558° E")
    tab.button("Search near this picture").click()
    expect(tab("#limit-words")).to_contain_text("6 of 18 pictures")
    assert library.get(tab.search_url)["marked"] == 0

    tab.open(Search(library, scope={"min_rating": 0}))
    details = view(tab, library.ids["red/3.jpg"])
    expect(details.get_by_role("img", name="3 stars")).to_be_visible()
    tab.button("Limit to near this picture").click()
    expect(tab("#limit-words")).to_contain_text("all but the rejected and 1 km around 43.4675° N")
    tab.until(lambda: {path[:3] for path in tab.paths()} == {"red"})


def test_a_search_is_limited_by_another_that_changes_and_is_deleted(tab, library):
    reds, search = Search(library, name="Reds"), Search(library)
    reds.mark({i: "relevant" if "red" in p else "irrelevant" for p, i in library.ids.items()})
    tab.open(search)
    tab.press(",")
    tab.page.get_by_role("combobox", name="Not within the matches of").select_option(label="Reds")
    expect(tab("[data-leaves=not_within]")).to_have_text("Leaves 12 of 18.")
    tab.button("Save").click()
    expect(tab("#limit-words")).to_contain_text("all but the matches of “Reds”: 12 of 18")

    reds.mark({library.ids["blue/0.jpg"]: "relevant"})
    library.http.delete(reds.url).raise_for_status()
    tab.come_back()
    expect(tab("#limit-words")).to_contain_text("“Reds” (since deleted): 11 of 18")
    tab.open(search)
    assert len(tab.paths()) == 11
    tab.press(",")
    expect(tab("[data-others=not_within] option:checked").first).to_have_text("Reds (deleted)")


def test_a_search_steers_away_from_a_phrase(tab, tmp_path):
    folder, model = write_library(tmp_path / "library"), tiny_clip(tmp_path / "clip")
    wanted, unwanted = WORDS[:2]

    def scores(search):
        return np.array([each["score"] for each in sorted(search.results(), key=lambda r: r["id"])])

    with Server(folder, tmp_path / "data", "--model", model, "--workers", 1) as server:
        search, likeness = (Search(server, text=text, seed=0) for text in (wanted, unwanted))
        before = scores(search)
        tab.open(search)
        tab.press(",")
        tab.page.get_by_label("Steer away from").fill(unwanted)
        tab.press("Enter")
        tab.until(lambda: search.state()["avoid"] == unwanted)
        assert np.corrcoef(scores(search) - before, scores(likeness))[0, 1] < -0.9
        in_one = Search(server, text=f"{wanted} without {unwanted}", seed=0)
        assert scores(in_one) == pytest.approx(scores(search))
