"""The page of duplicates, and the dialogs that export every picture and a training set."""

from collections import Counter

import pytest
from PIL import ImageOps
from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.downloads import download, rows_of
from tests.pictures import TINTS, picture, save, write_photos
from tests.searching import Search, ids
from tests.server import Server


@pytest.fixture(scope="module")
def copied(browser, tmp_path_factory):
    folder = write_photos(tmp_path_factory.mktemp("photos"), 6)
    save(folder / "green" / "<b>.jpg", ImageOps.mirror(picture(1, "red")))
    save(folder / "blue" / "again.jpg", picture(2, "blue").resize((72, 48)))
    with Server(folder, tmp_path_factory.mktemp("data"), "--workers", 1) as server:
        yield server


def test_duplicates_are_found_compared_narrowed_and_downloaded(tab, copied):
    tab.home(copied)
    tab.allow_failed_requests()
    tab.lose_next_answer("**/api/duplicates")
    tab.page.get_by_role("link", name="Duplicates").click()
    expect(tab("#summary")).to_contain_text("2 groups, with 2 extra files")
    expect(tab("#groups [data-kind=best] .path")).to_have_text(["blue/2.jpg", "red/1.jpg"])
    assert faults(tab) == []
    tab("#leaks summary").click()
    tab("[name=across]").fill("red")
    tab("[name=to]").fill("gren")
    tab.press("Enter")
    expect(tab("#across-error")).to_contain_text("no folder 'gren'")
    tab("[name=to]").fill("green")
    tab.press("Enter")
    leak = ["red/1.jpg", "green/<b>.jpg"]
    expect(tab("#groups .path")).to_have_text(leak)
    assert [row["path"] for row in rows_of(download(tab, tab("#download")))] == leak
    tab("#groups button").last.click()
    expect(tab("#compare .path")).to_have_text(leak)


def test_the_dialogs_download_what_they_say(tab, copied):
    known = ids(copied)
    sorting = Search(copied, classes=list(TINTS), name="tints")
    labels = [
        {"image": known[f"{tint}/{n}.jpg"], "class": tint} for tint in TINTS for n in range(3)
    ]
    copied.post(f"{sorting.url}/labels", {"labels": labels})
    tab.open(Search(copied, examples=[known["red/0.jpg"]], name="reds"))
    tab.button("Export").click()
    tab("#open-every").click()
    tab.page.get_by_label("tints").check()
    rows = rows_of(download(tab, tab("#every .primary")))
    assert len(rows) == 20 and (rows[0]["reds"], rows[0]["tints"]) == ("0", "blue")

    tab.page.goto(f"{copied.url}/searches/{sorting.id}")
    tab.button("Export").click()
    tab("#open-dataset").click()
    tab("#dataset [name=val]").fill("90")
    expect(tab("#dataset-reason")).to_contain_text("nothing to train on")
    tab("#dataset [name=val]").fill("30")
    tab("#dataset select[name=format]").select_option("csv")
    sizes = Counter(row["split"] for row in rows_of(download(tab, tab("#dataset-download"))))
    expect(tab("#dataset-summary dd")).to_have_text(
        [str(sizes[s]) for s in ("train", "val", "test")]
    )
    assert sizes.total() == 20 and sizes["val"] > sizes["test"] and faults(tab) == []
