"""Each count on a page is that of the download, and what cannot be downloaded says why."""

import io
import zipfile

from playwright.sync_api import expect

from tests.browser.downloads import download, export, exported_matches, rows_of
from tests.browser.figures import says
from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server


def names_in(archive):
    return zipfile.ZipFile(io.BytesIO(archive)).namelist()


def test_each_choice_in_the_export_dialog_downloads_what_it_says(tab, taught):
    ranking = taught.results()
    matches = [i["path"] for i in ranking if i["above_cut"] or i["label"] == "relevant"]
    tab.open(taught)
    tab.press("e")
    expect(tab("#export .amount")).to_have_text([str(len(matches)), "4", str(len(ranking))])
    assert sorted(names_in(export(tab, "zip"))) == sorted([*matches, "results.csv"])
    tab.page.get_by_role("radio", name="Only those you marked").check()
    assert {row["path"] for row in rows_of(export(tab, "csv"))} == {
        f"red/{n}.jpg" for n in range(4)
    }
    tab.page.get_by_label("How many").fill("1e1")
    expect(tab("#export-top")).to_be_empty()  # the field says it
    assert export(tab, "paths").decode().splitlines() == [i["path"] for i in ranking[:10]]
    tab.page.get_by_label("How many").fill("2.5")
    expect(tab("#export-reason")).to_contain_text("whole number")
    expect(tab.button("Download")).to_be_disabled()

    training = download(tab, tab.page.get_by_role("link", name="Training set 12 pictures"))
    *pictures, table = names_in(training)
    assert (len(pictures), table) == (12, "labels.csv")
    assert len(rows_of(download(tab, tab.page.get_by_role("link", name="Labels 12 marks")))) == 12
    assert download(tab, tab.page.get_by_role("link", name="Concept"))


def test_the_dialog_says_whose_the_pictures_are_and_how_many_should_be_wrong(tab, taught):
    def check_against_the_download():
        rows = rows_of(export(tab, "csv"))
        own = sum(row["label"] == "relevant" for row in rows)
        expect(tab("#export-whose dd").nth(1)).to_have_text(str(len(rows) - own))
        marked, _, wrong = tab("#export-whose dd").all_inner_texts()
        assert marked == str(own)
        assert says(wrong, sum(1 - float(row["chance"]) for row in rows))

    taught.change(cut=taught.results()[19]["score"])
    tab.open(taught)
    tab.press("e")
    check_against_the_download()
    expect(tab("#export-whose")).to_contain_text("Estimated wrong")
    tab.page.get_by_label("How many").fill("30")
    check_against_the_download()
    tab.page.get_by_role("radio", name="Only those you marked").check()
    check_against_the_download()


def test_nothing_is_downloaded_that_the_dialog_has_not_described(tab, photos, taught):
    downloads = []
    tab.page.on("download", lambda download: downloads.append(download))
    tab.open(taught)
    held = tab.hold("**/counts*")
    tab.press("e")
    tab.until(lambda: held)
    expect(tab.button("Download")).to_be_disabled()
    tab.page.unroute("**/counts*")
    expect(tab("#export-whose dd").first).to_have_text("4")

    taught.mark({photos.ids["red/9.jpg"]: "relevant"})  # as from another device
    tab.button("Download").click()
    expect(tab("#export-reason")).to_contain_text("The numbers have changed")
    expect(tab("#export-whose dd").first).to_have_text("5")
    assert export(tab, "csv") and len(downloads) == 1


def test_every_page_counts_what_is_exported_under_skips_and_a_limit(tab, photos, taught):
    taught.mark({photos.ids[f"red/{n}.jpg"]: "skip" for n in (5, 6)})
    taught.change(name="Counted", scope={"taken_from": "2020-01-02", "taken_to": "2020-01-10"})
    tab.open(taught)
    exported = exported_matches(tab)
    total, more = len(exported), len(exported) - 3
    assert photos.ids["red/5.jpg"] in exported and photos.ids["red/0.jpg"] not in exported
    expect(tab("#best-words")).to_have_text(f"3 matches marked. {more} more may match.")
    for view in ("/progress", "/results"):
        tab.open(taught, view)
        expect(tab(".cut-words")).to_contain_text(f"{total} matches: 3 marked, and {more} more")
    expect(tab("#match-count")).to_have_text(f"{total} matches")

    tab.use_tool(tab.ids()[-1], "relevant")
    expect(tab(".cut-words")).to_contain_text("4 marked")
    expect(tab("#match-count")).to_have_text(f"{len(exported_matches(tab))} matches")
    tab.home(photos)
    expect(tab.page.get_by_role("link", name="Counted")).to_contain_text(
        "4 matches marked within its limit"
    )


def test_an_open_export_dialog_follows_another_tab(tab, taught):
    tab.open(taught)
    tab.press("e")
    expect(tab("#export-marked")).to_have_text("4")
    other = tab.another()
    other.open(taught, "/results")
    other.use_tool(other.ids()[-1], "relevant")
    expect(tab("#export-marked")).to_have_text("5")
    expect(tab("#export-labels")).to_contain_text("13 marks")
    tab.page.bring_to_front()
    listed = rows_of(export(tab, "csv"))
    expect(tab("#export-matches")).to_have_text(str(len(listed)))


def test_a_search_that_has_learnt_nothing_offers_nothing_and_says_why(tab, photos):
    tab.open(Search(photos))
    tab.press("e")
    expect(tab("#export-reason")).to_have_text("There are no such matches to export.")
    expect(tab.button("Download")).to_be_disabled()
    expect(tab.page.get_by_role("radio", name="The best")).to_be_disabled()
    expect(tab("#export-untrained")).to_contain_text("learnt nothing")
    expect(tab(".downloads .why-not")).to_contain_text(["marked yet", "marked yet", "learnt"])
    expect(tab(".downloads a[href]")).to_have_count(0)


def test_missing_files_are_named_and_raw_files_are_extra(tab, tmp_path):
    folder = write_photos(tmp_path / "photos", each=4)
    save(folder / "red" / "1.DNG", picture(50, "red"), format="PNG")
    with Server(folder, tmp_path / "data", env={"MORELIKE_WATCH": "false"}) as server:
        tab.allow_failed_requests()
        search = Search(server)
        search.mark(
            {i: "relevant" if "red" in path else "irrelevant" for path, i in ids(server).items()}
        )
        tab.open(search, "/results")
        (folder / "red" / "3.jpg").unlink()
        for look_again in (lambda: None, lambda: rescan(server)):
            look_again()
            tab.button("Export").click()
            expect(tab("#export-missing li")).to_have_text(["red/3.jpg"])
            expect(tab("#export-matches")).to_have_text("3")
            expect(tab("#export-companions")).to_contain_text("extra: 1 with")
            pictures = sorted(name for name in names_in(export(tab, "zip")) if "/" in name)
            assert pictures == ["red/0.jpg", "red/1.DNG", "red/1.jpg", "red/2.jpg"]
            tab.press("Escape")

        folder.rename(tmp_path / "elsewhere")
        rescan(server)
        tab.button("Export").click()
        expect(tab("#export-reason")).to_contain_text("out of reach")
        expect(tab("#export-training")).to_contain_text("out of reach")
        assert len(rows_of(export(tab, "csv"))) == 3
        tab.page.close()
