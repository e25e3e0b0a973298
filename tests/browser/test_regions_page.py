"""Importing a detector's boxes on the page, and exporting them as the dialog counts them."""

import io
import json
import os
import zipfile

from playwright.sync_api import expect

from tests.browser.axe import faults
from tests.browser.downloads import download
from tests.detectors import PATCH, megadetector


def test_boxes_are_imported_exported_as_counted_and_taken_back(tab, photos, taught, tmp_path):
    found = {
        f"D:\\traps\\red\\{n}.jpg": [("1", 0.9, PATCH), ("1", 0.4, (0, 0, 1, 1))] for n in range(6)
    }
    (file := tmp_path / "md.json").write_bytes(megadetector(found | {"<b>.jpg": []}))
    tab.allow_failed_requests()
    tab.home(photos)
    tab("#regions-link").click()
    expect(tab("#tiling-obstacle")).to_contain_text("Tiles need a model")
    tab("[name=file]").set_input_files(file)
    tab("[name=min_confidence]").fill("0.5")
    tab.button("Import").click()
    expect(tab("#detector-error")).to_contain_text("Nothing was imported")
    tab("[name=strip]").fill("D:\\traps")
    os.utime(file, (1, 1))
    tab.button("Import").click()
    expect(tab("#detector-error")).to_contain_text("Choose it again")
    tab("[name=file]").set_input_files(file)
    tab.button("Import").click()
    expect(tab("#detector-report")).to_contain_text("Imported 6 boxes on 6 pictures. 6 boxes are")
    expect(tab("#detector-report li")).to_have_text("<b>.jpg: No image has this path.")

    other = tab.another()
    other.open(taught)
    other.button("Export").click()
    other("#open-export-boxes").click()
    other("#box-form [name=marked]").check()
    expect(other("#box-summary dd")).to_have_text(["4", "4", "0"])
    archive = zipfile.ZipFile(io.BytesIO(download(other, other("#box-download"))))
    assert len(json.loads(archive.read("annotations.json"))["annotations"]) == 4
    assert faults(tab) == faults(other) == []

    tab.button("Take back md.json").click()
    expect(tab("#detector-imports")).to_be_hidden()
    other.come_back()
    expect(other("#box-reason")).to_contain_text("No match has a box")
    expect(other("#box-download")).to_be_disabled()


def test_a_double_click_takes_back_one_import_and_tiles_go_only_when_confirmed(tab, photos):
    for n in range(2):
        found = megadetector({f"red/{n}.jpg": [("1", 0.9, PATCH)]})
        photos.http.post(f"/api/detections?name={n}.json", content=found).raise_for_status()
    tiled = {"side": 512, "images": 9, "done": 9, "bytes": 2_500_000, "obstacle": None}
    cost = {"side": 256, "images": 9, "seconds": 60, "bytes": 10**7}
    tab.route("**/tiling", lambda route: route.fulfill(json=tiled))
    tab.route("**/tiling/plan*", lambda route: route.fulfill(json=cost))
    tab.page.goto(f"{photos.url}/regions")
    tab.button("Take back 1.json").click()
    expect(tab("#detector-imports li")).to_have_count(1)
    tab.button("Take back 0.json").dispatch_event("click", {"detail": 2})

    asked = []
    tab.page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    tab("[name=side][value='256']").check()
    tab.button("Tile anew at this size").click()
    left = photos.get("/api/detections")["imports"]
    assert len(left) == 1
    photos.http.delete(f"/api/detections/{left[0]['id']}").raise_for_status()
    assert "tiles of 9 pictures" in asked[0]


def test_a_sorting_goes_by_a_detectors_boxes_unless_that_is_unticked(tab, photos):
    found = megadetector({f"red/{n}.jpg": [("1", 0.9, PATCH)] for n in range(6)})
    photos.http.post("/api/detections", content=found).raise_for_status()
    tab.amend("**/api/status", model=photos.get("/api/status")["model"] | {"state": "ready"})
    limits = []
    for is_ticked in (True, False):
        tab.home(photos)
        tab("#start-sorting").click()
        expect(tab("#sort-detected")).to_contain_text("leave out the 33 pictures without one")
        tab("#sort-detected input").set_checked(is_ticked)
        tab.button("Start sorting").click()
        limits.append(photos.get(tab.search_url)["limit"])
    [imported] = photos.get("/api/detections")["imports"]
    photos.http.delete(f"/api/detections/{imported['id']}").raise_for_status()
    assert (limits[0]["images"], limits[1]) == (6, None)
