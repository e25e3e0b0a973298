"""Looking through the results, knowing when to stop, and taking them away."""

import csv
import io
import zipfile

from playwright.sync_api import expect

from tests.searching import Search

ABOVE_THE_CUT = "#grid ul:has(+ .divider) .tile"


def download(tab, control):
    with tab.page.expect_download() as downloading:
        control.click()
    return downloading.value.path().read_bytes()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_results_take_k_and_page_onward_in_the_address(tab, taught):
    ranking = [image["id"] for image in taught.results()]
    tab.open(taught, "/results")
    tab("#k").fill("5")
    tab.press("Enter")
    tab.until(lambda: tab.ids() == ranking[:5])
    tab.button("Next").click()
    tab.until(lambda: tab.ids() == ranking[5:10])
    tab.press("]")
    tab.until(lambda: tab.ids() == ranking[10:15])
    tab.page.go_back()
    tab.page.reload()
    expect(tab("#range")).to_have_text(f"6–10 of {len(ranking)}, best first")
    tab.button("Show the pictures at the cut").click()
    first_below = next(image["id"] for image in taught.results() if image["score"] <= 0)
    expect(tab(".divider + ul .tile").first).to_have_attribute("data-id", first_below)


def test_marked_results_stay_in_place_until_ranked_again(tab, taught):
    tab.open(taught, "/results")
    before = tab.ids()
    tab.use_tool(before[-1], "irrelevant")
    expect(tab("#stale")).to_be_visible()
    assert tab.ids() == before
    assert taught.labels()[before[-1]] == "irrelevant"
    tab.press("r")
    expect(tab.tile(before[-1])).to_have_count(0)
    tab.press("u")
    expect(tab.tile(before[-1])).to_have_attribute("data-mark", "")


def test_results_can_show_one_of_each_burst(tab, taught):
    shots = tab('#grid .face[aria-label^="burst/"]')
    tab.open(taught, "/results")
    expect(shots).to_have_count(3)
    tab.page.get_by_label("One of each burst").check()
    expect(shots).to_have_count(1)


def test_the_cut_starts_on_the_boundary_and_can_be_moved(tab, taught):
    def above(cut):
        return sum(image["score"] > cut for image in taught.results())

    tab.open(taught, "/results")
    expect(tab(ABOVE_THE_CUT)).to_have_count(above(0))
    tab.page.get_by_role("slider", name="The cut").press("PageDown")
    expect(tab(".divider")).to_contain_text("Your cut")
    assert taught.state()["cut"] < 0
    expect(tab(ABOVE_THE_CUT)).to_have_count(above(taught.state()["cut"]))
    tab.button("Put the cut back on the boundary").click()
    expect(tab(".divider")).to_contain_text("The boundary")


def test_a_cut_falls_after_its_picture_even_when_marks_have_moved_the_scores(tab, taught):
    tab.open(taught, "/results")
    last_good = tab.ids()[14]
    tab.use_tool(tab.ids()[16], "irrelevant")
    tab.use_tool(last_good, "cut")
    expect(tab(".divider")).to_contain_text("Your cut")
    expect(tab(ABOVE_THE_CUT).last).to_have_attribute("data-id", last_good)


def test_progress_draws_the_curves_the_scores_and_the_weights(tab, taught):
    tab.open(taught, "/progress")
    expect(tab("#found-words")).to_contain_text("4 matches from 12 marks")
    expect(tab("#found circle")).to_have_count(3)
    expect(tab("#change circle")).to_have_count(1)
    expect(tab(".cut-chart .boundary")).to_be_visible()
    assert tab(".cut-chart .below rect").count() > 10
    expect(tab("#weights p > :first-child")).to_have_text(["Colour", "Texture"])
    shares = tab("#weights p > :last-child").all_inner_texts()
    assert sum(int(share.rstrip("%")) for share in shares) == 100


def answer_audit(tab, folder, screens):
    for screen in screens:
        expect(tab("#round")).to_contain_text(f"{screen} pictures to go")
        tab.wait_until_shown()
        tab.press(*("y" if path.startswith(folder) else "n" for path in tab.paths()), "Enter")
    expect(tab("#estimate")).to_be_visible()


def test_audits_add_up_to_an_estimate_of_what_was_missed(tab, photos, taught):
    tab.open(taught, "/progress")
    expect(tab("#estimate")).to_be_hidden()
    tab("#start-audit input").fill("22")
    tab.button("Start an audit").click()
    expect(tab("#grid .tile")).to_have_count(20)
    expect(tab("#undo")).to_be_disabled()
    answer_audit(tab, "red/", [22, 2])
    expect(tab("#estimate-words")).to_have_text(photos.get(f"{taught.url}/estimate")["message"])
    tab.button("Audit more").click()
    answer_audit(tab, "red/", [5])
    expect(tab("#estimate")).to_have_text("None")
    assert taught.state()["pools"]["relevant"] == 12


def test_a_sample_too_small_to_tell_gives_no_number(tab, samples):
    example = samples.get("/api/images", folder="planets")["items"][0]["id"]
    search = Search(samples, examples=[example], seed=1)
    tab.open(search, "/progress")
    tab("#start-audit input").fill("3")
    tab.button("Start an audit").click()
    answer_audit(tab, "no such folder/", [3])
    expect(tab("#estimate")).to_have_text("Too few seen to tell")


def test_each_choice_in_the_export_dialog_downloads_what_it_says(tab, taught):
    ranking = taught.results()
    matches = [i["path"] for i in ranking if i["score"] > 0 or i["label"] == "relevant"]
    tab.open(taught)
    tab.press("e")
    expect(tab("#export-matches")).to_have_text(str(len(matches)))

    def export(kind):
        tab("#export select").select_option(kind)
        return download(tab, tab.button("Download"))

    assert sorted(zipfile.ZipFile(io.BytesIO(export("zip"))).namelist()) == sorted(
        [*matches, "results.csv"]
    )
    tab.page.get_by_label("Only those you marked").check()
    assert {row["path"] for row in rows_of(export("csv"))} == {f"red/{n}.jpg" for n in range(4)}
    tab.page.get_by_label("How many").fill("3")
    assert export("paths").decode().splitlines() == [image["path"] for image in ranking[:3]]
    training = download(tab, tab.page.get_by_role("link", name="Training set"))
    *pictures, table = zipfile.ZipFile(io.BytesIO(training)).namelist()
    assert (len(pictures), table) == (12, "labels.csv")
    assert download(tab, tab.page.get_by_role("link", name="Concept"))


def test_exported_labels_import_again_with_a_report(tab, photos, taught, tmp_path):
    tab.allow_failed_requests()
    tab.open(taught)
    tab.press("e")
    rows = rows_of(download(tab, tab.page.get_by_role("link", name="Labels")))
    lines = ["path,label", *(f"{row['path']},{row['label']}" for row in rows), "lost.jpg,relevant"]
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    (tmp_path / "other.csv").write_text("name,price\nboat,3")
    fresh = Search(photos)
    tab.open(fresh, "/history")

    tab("#import-file").set_input_files(tmp_path / "other.csv")
    expect(tab("#import-words")).to_contain_text("Nothing was imported.")
    tab.press("Escape")
    tab("#import-file").set_input_files(tmp_path / "labels.csv")
    expect(tab("#import-words")).to_contain_text("Imported 12 labels")
    expect(tab("#import-report tbody tr")).to_contain_text(["lost.jpg"])
    expect(tab("#grid .tile")).to_have_count(12)
    assert fresh.labels() == taught.labels()
