"""Importing a detector's boxes on the page, and exporting them as the dialog counts them."""

import io
import json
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
