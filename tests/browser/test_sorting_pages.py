"""Sorting into classes: batches, the classes themselves, results, review and the ways to start."""

import csv
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.sorting import (
    TINTS,
    Sorting,
    shown,
    stored_classes,
    tab_to,
    taught_sorting,
    tint_of,
    type_class,
    wait_for_next_batch,
)
from tests.browser.tab import PHONE


def test_sorting_by_keyboard_alone(tab, photos):
    tab.home(photos)
    tab_to(tab, "#start-sorting")
    tab.press("Enter")
    expect(tab("#sort textarea")).to_be_focused()
    tab.page.keyboard.type("red, green, none of these")
    tab.press("Control+Enter")
    url = tab.search_url
    tab.wait_until_shown()

    # A number, the start of a name, and the whole name of a class that is not there yet.
    for path in (first := tab.paths()):
        if tint_of(path) == "red":
            tab.press("1")
        else:
            type_class(tab, {"green": "gr", "blue": "blue"}[tint_of(path)])
    tab.press("Enter")
    wait_for_next_batch(tab, first)
    assert photos.get(url)["classes"] == TINTS
    given = stored_classes(photos, url)
    assert set(first) <= set(given) and all(tint_of(p) == name for p, name in given.items())

    # Now there are suggestions: one is none of these, one is skipped, and the rest are confirmed.
    second = shown(tab)
    *rest, none, skipped = second
    assert rest and all(tint_of(path) == name for path, name in second.items())
    assert stored_classes(photos, url) == given
    tab.press("0", "Control+z")
    assert shown(tab) == second and stored_classes(photos, url) == given
    tab.press("End", ".", "ArrowLeft", "0", "Enter")
    expect(tab("#empty")).to_contain_text("Every picture is marked")
    expected = {path: tint_of(path) for path in photos.ids} | {none: "irrelevant", skipped: "skip"}
    assert stored_classes(photos, url) == expected

    tab.press("Control+z")
    tab.until(lambda: tab.paths() == list(second))
    assert stored_classes(photos, url) == given
    assert shown(tab) == second | {none: "None of these", skipped: "Skipped"}
    tab.press("Control+Shift+z")
    expect(tab("#empty")).to_be_visible()

    tab.press(">")
    expect(tab("#overview-words")).to_have_text("39 sorted into 3 classes")
    tab_to(tab, "#open-export")
    tab.press("Enter")
    tab("#export-labels a[href]").wait_for()
    tab_to(tab, "#export-labels a")
    with tab.page.expect_download() as download:
        tab.press("Enter")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["path"]: row["class"] or row["label"] for row in rows} == expected


def test_only_suggestions_that_were_seen_become_labels_on_a_phone(new_tab, photos):
    sorting, tab = taught_sorting(photos, batch_size=30, bursts=False), new_tab(**PHONE)
    tab.open(sorting)
    before, suggested = sorting.classes(), shown(tab)
    corrected, *_, last = suggested
    other = next(tint for tint in TINTS if tint != suggested[corrected])
    tab.tile(0).tap()
    assert faults(tab) == []
    tab.page.get_by_role("option", name=other).tap()
    expect(tab("#tally-unseen")).to_be_visible()
    assert tab("#tally-rest").evaluate("line => line.scrollWidth <= line.clientWidth")
    passed = int(tab("#rest-count").inner_text())
    tab("#submit").tap()
    tab.until(lambda: corrected in sorting.classes())
    new = {path: name for path, name in sorting.classes().items() if path not in before}
    assert 0 < passed < 20 and last not in new
    assert new == dict(list(suggested.items())[: passed + 1]) | {corrected: other}


def test_marks_follow_their_classes_and_outlast_a_reload_and_a_lost_connection(tab, photos):
    sorting = taught_sorting(photos, batch_size=6, bursts=False)
    tab.allow_failed_requests()
    tab.open(sorting)
    first, second, *_ = tab.paths()
    tab("#rest").select_option("skip")
    tab("#palette").get_by_text("red").click()  # in hand
    tab.tile(0).click()
    tab.press("Escape", "ArrowRight", "3")
    tab.button("Edit the classes").click()
    tab.page.get_by_label("Name of red").fill("<b>rose</b>")
    tab.press("Enter")
    expect(tab.tile(0)).to_contain_text("<b>rose</b>")
    tab.button("Merge blue into another class").click()
    type_class(tab, "gr")
    expect(tab.tile(1)).to_contain_text("green")
    assert sorting.classes()["blue/0.jpg"] == "green"
    assert faults(tab) == []
    tab("#classes-undo").click()
    expect(tab.tile(1)).to_contain_text("blue")

    tab.open(sorting)
    tab.route("**/labels", lambda route: route.abort())
    tab.press("Enter")
    expect(tab("#toasts")).to_contain_text("Your marks are kept here")
    photos.post(f"{sorting.url}/classes", {"rename": {"blue": "navy"}})
    tab.page.unroute("**/labels")
    stored = tab.until(lambda: first in sorting.classes() and sorting.classes())
    assert (stored[first], stored[second], stored["blue/0.jpg"]) == ("<b>rose</b>", "navy", "navy")


def test_a_refused_suggestion_is_not_stored_when_the_correction_loses_its_class(tab, photos):
    sorting = taught_sorting(photos, batch_size=9, bursts=False)
    photos.post(f"{sorting.url}/classes", {"add": ["pink", "grey"]})
    tab.open(sorting)
    before, suggested = sorting.classes(), shown(tab)
    group = list(suggested)[: tab("#grid .group").first.locator(".tile").count()]
    tab.until(lambda: tab("#rest-count").inner_text() == "9")
    tab("#grid .group-name").first.click()
    type_class(tab, "pink")
    expect(tab("#tally-marked")).to_have_text(f"{len(group)} marked.")
    tab.button("Edit the classes").click()
    tab.button("Remove pink").click()
    expect(tab("#tally-unseen")).to_have_text(f"{len(group)} stay unmarked.")
    tab.press("Escape")

    # A new class in a removed one's place is not its new name, and an undone merging is over.
    tab.tile(0).click()
    type_class(tab, "grey")
    tab.tile(8).click()
    type_class(tab, "teal")
    expect(tab("#tally-marked")).to_have_text("2 marked.")
    for route, body, marked in (
        ("classes", {"add": ["plum"], "remove": ["teal"]}, "1 marked."),
        ("classes", {"merge": {"grey": "plum"}}, "1 marked."),
        ("undo", {}, "1 marked."),
        ("classes", {"remove": ["grey"]}, "No corrections."),
        ("classes", {"add": ["grey"]}, "No corrections."),
    ):
        photos.post(f"{sorting.url}/{route}", body)
        tab.page.evaluate("import('/static/js/search/search.js').then((it) => it.catchUp())")
        expect(tab("#tally-marked")).to_have_text(marked)

    # This class is removed on another device, and the page learns of it only by submitting.
    *_, last = suggested
    tab.tile(8).click()
    type_class(tab, "grey")
    held = tab.hold("**/labels")
    tab("#submit").click()
    tab.until(lambda: held)
    photos.post(f"{sorting.url}/classes", {"remove": ["grey"]})
    held[0].continue_()
    expect(tab("#toasts")).to_contain_text("1 mark was not stored")
    rest = {path: name for path, name in suggested.items() if path not in [*group, last]}
    assert rest and sorting.classes() == before | rest


def test_a_selection_is_confirmed_in_one_round_and_the_export_promises_little(tab, photos):
    sorting = taught_sorting(photos)
    before = sorting.classes()
    tab.open(sorting, "/results?show=all&by=model&order=least_sure")
    tab.until(
        lambda: tab("#grid img").evaluate_all("all => all.slice(0, 8).every((i) => i.complete)")
    )
    tab.press("Home", "Control+a", " ")
    expect(tab("#refresh")).to_be_visible()
    assert len({name for path, name in sorting.classes().items() if path not in before}) > 1
    tab.press("Control+z")
    tab.until(lambda: sorting.classes() == before)

    # As in a large collection, where counting exactly would take long.
    tab.amend("**/classes", estimated=True)
    exact = tab.hold("**/counts")
    tab.amend("**/progress", expected_wrong=3)
    tab.button("Export").click()
    expect(tab("#export-whose dd")).to_have_text(["6", "about 33", "about 3"])
    expect(tab("#export-audit")).to_contain_text("leaves out any kind of picture that has no class")
    assert not exact


@pytest.mark.parametrize("estimated", [False, True])
def test_marks_outside_the_limit_can_be_exported(tab, photos, estimated):
    sorting = taught_sorting(photos)
    sorting.give({"red/2.jpg": "none of these"})
    sorting.change(scope={"folder": "burst"})
    tab.open(sorting, "/history")
    tab.amend("**/classes", estimated=estimated)
    tab.button("Export").click()
    expect(tab("#export-limit")).to_contain_text("7 marked pictures lie outside")
    expect(tab("#export-training")).to_contain_text("7 pictures")
    with tab.page.expect_download() as download:
        tab("#export-training a[href]").click()
    assert sum(name.endswith(".jpg") for name in ZipFile(download.value.path()).namelist()) == 7


def test_a_class_has_no_wrong_label_for_its_icon(tab, photos):
    sorting = Sorting(photos, classes=TINTS, seed=1)
    slips = {"blue/0.jpg": "red", "blue/1.jpg": "green"}
    sorting.give({path: tint_of(path) for path in photos.ids} | slips)
    tab.open(sorting, "/review")
    expect(icons := tab("#palette img")).to_have_count(3)
    paths = {image: path for path, image in photos.ids.items()}
    images = [icon.get_attribute("src").split("/")[-2] for icon in icons.all()]
    assert [tint_of(paths[image]) for image in images] == TINTS


def test_typing_picks_among_300_classes_for_the_frames_of_a_trigger(tab, photos):
    names = ["elephant", "Éland", "red deer", "fox (grey)", "WildBoar"]
    names += [f"bird {n}" for n in range(295)]
    sorting = Sorting(photos, classes=names, scope={"folder": "burst"})
    tab.open(sorting)
    frames = tab("#grid .shot")
    boxes = [frame.bounding_box() for frame in frames.all()]
    assert len(boxes) == 3 and len({(box["y"], box["width"]) for box in boxes}) == 1
    typed = {"ela": "Éland", "bird 29": "bird 29", "grey": "fox (grey)", "boar": "WildBoar"}
    for letters, name in (typed | {"deer": "red deer"}).items():
        type_class(tab, letters)
        expect(frames).to_have_text([name] * 3)

    # Letters inside a word do not pick it, and those that are keys elsewhere only spell.
    tab.press("*", "ArrowRight")
    type_class(tab, "hant")
    tab.press("+")
    expect(tab("#viewer-path")).to_have_text("burst/2.jpg")
    tab.press("0", "Escape", "Enter")
    expect(tab("#empty")).to_be_visible()
    assert sorting.classes() == {
        "burst/0.jpg": "red deer",
        "burst/1.jpg": "hant",
        "burst/2.jpg": "irrelevant",
    }


def test_results_are_counted_corrected_and_audited(new_tab, photos):
    sorting, tab = taught_sorting(photos, each=4), new_tab(viewport={"width": 1200, "height": 600})
    tab.open(sorting, "/results")
    totals = [each["total"] for each in photos.get(f"{sorting.url}/classes")["items"]]
    expect(tab("#overview .card .note")).to_have_text([f"{n} · 4 marked" for n in totals])
    expect(tab(".matrix .right")).to_have_text(["4"] * 3)
    tab("#overview .card").nth(2).click()
    tab.page.get_by_label("Least sure").check()
    least = [r["path"] for r in sorting.results(**{"class": "blue", "order": "least_sure"})]
    tab.until(lambda: tab.paths() == least)

    # A number pressed away from the pictures marks none. It only shows the cursor.
    tab.press("1", "2", " ")
    tab.until(lambda: len(sorting.classes()) == 14)
    assert [sorting.classes()[path] for path in least[:2]] == ["green", "blue"]
    expect(tab("#refresh")).to_be_visible()
    assert tab.paths() == least

    # Of many selected, only those that were on the screen are confirmed.
    tab.press("Control+a", " ")
    expect(tab("#toasts")).to_contain_text("not been on the screen")
    tab.until(lambda: least[2] in sorting.classes())
    assert least[7] not in sorting.classes()

    photos.post(f"{sorting.url}/audit", {"size": 4})
    tab.open(sorting, "/audit")
    expect(tab("#grid .class-chip:visible")).to_have_count(0)
    tab.press(*(str(TINTS.index(tint_of(path)) + 1) for path in tab.paths()), "Enter")
    expect(tab("#accuracy")).to_contain_text("100%")
    expect(tab("#estimate-words")).to_have_text(photos.get(f"{sorting.url}/estimate")["message"])

    tab.button("Export").click()
    expect(tab("#export-whose dd").first).to_have_text(str(len(sorting.classes())))
    expect(tab("#export-audit")).to_contain_text("An audit says")
    wrong = photos.get(f"{sorting.url}/estimate")["wrong"]
    expect(tab("#export-whose dd").last).to_have_text(f"{wrong['low']} to {wrong['high']}")
    tab("#export [name=which]").select_option("red")
    tab("#export [name=format]").select_option("paths")
    with tab.page.expect_download() as download:
        tab("#export-download").click()
    listed = download.value.path().read_text().splitlines()
    expect(tab("#export [name=which] :checked")).to_have_text(f"red ({len(listed)})")
    assert len(listed) == 12 and all("red/" in path for path in listed)


def test_cleaning_labels_from_a_file(tab, photos, tmp_path):
    slips = {"red/3.jpg": "blue", "blue/5.jpg": "green"}
    given = {path: tint_of(path) for path in photos.ids} | slips
    file = tmp_path / "labels.csv"
    searches = photos.get("/api/sessions")["total"]
    tab.home(photos)
    tab.button("Sort into classes").click()
    tab("#sort [value=file]").check()
    file.write_text("path,class\nlost.jpg,red")
    tab("#sort [type=file]").set_input_files(file)
    tab.button("Start sorting").click()
    expect(tab("#sort-error")).to_contain_text("No row of labels.csv marks a picture")
    assert photos.get("/api/sessions")["total"] == searches

    file.write_text("path,class\n" + "".join(f"{p},{name}\n" for p, name in given.items()))
    tab("#sort [type=file]").set_input_files(file)
    tab.button("Start sorting").click()
    url = tab.search_url
    tab.until(lambda: sorted(tab.paths()) == sorted(slips))
    changed, kept = tab.paths()
    expect(tab.tile(0).locator(".answers")).to_contain_text(f"Change to {tint_of(changed)}")
    tab.until(lambda: tab("#grid img").evaluate_all("all => all.every((img) => img.complete)"))
    assert faults(tab) == []
    tab.button("Export").click()
    expect(tab("#export-doubts")).to_contain_text("2 marks are probably wrong")
    tab.press("Escape")
    tab("#range").click()
    tab.press("Enter", "Enter")  # the first only shows the cursor
    tab.use_tool(1, "keep")
    expect(tab("#list-words")).to_have_text("2 of 2 checked")
    tab.button("Look again").click()
    expect(tab("#empty")).to_contain_text("No mark looks wrong")
    assert stored_classes(photos, url) == given | {changed: tint_of(changed), kept: slips[kept]}


def test_starting_from_subfolders_searches_and_examples(tab, photos, taught):
    taught.change(name="Reds")

    def start(source, prepare=lambda: None):
        tab.home(photos)
        tab.button("Sort into classes").click()
        tab(f"#sort [value={source}]").check()
        prepare()
        tab.button("Start sorting").click()
        return tab.search_url

    url = start("folders", lambda: expect(tab("#sort-count")).to_have_text("4 classes"))
    assert stored_classes(photos, url) == {path: path.split("/")[0] for path in photos.ids}
    assert tab.page.url.endswith("/review")

    url = start("searches", tab(f'#sort [value="{taught.id}"]').check)
    assert stored_classes(photos, url) == {f"red/{n}.jpg": "Reds" for n in range(4)}

    url = start("examples", lambda: expect(tab("#searches")).to_contain_text("1 class, 4 marked"))
    tab("#folders").get_by_text("green").click()
    tab.tile(photos.ids["green/2.jpg"]).click()
    type_class(tab, "leaf")
    assert tab.until(lambda: stored_classes(photos, url)) == {"green/2.jpg": "leaf"}
