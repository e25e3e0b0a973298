"""What the export dialog gives."""

import csv
import io

from playwright.sync_api import expect


def download(tab, control):
    with tab.page.expect_download() as downloading:
        control.click()
    return downloading.value.path().read_bytes()


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def export(tab, kind):
    tab("#export select").select_option(kind)
    return download(tab, tab.button("Download"))


def exported_matches(tab):
    """Download the matches, check the dialog's count of them, and return their ids."""
    tab.button("Export").click()
    ids = {row["id"] for row in rows_of(export(tab, "csv"))}
    expect(tab("#export-matches")).to_have_text(str(len(ids)))
    tab.press("Escape")
    return ids
