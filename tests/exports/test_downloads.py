import csv
import io
import os
import re
from email.message import Message

import pytest

from morelike.paths import unescape
from morelike.spelling import read_back
from tests.exports.names import AWKWARD, table, unzipped
from tests.searching import Search


def download(search, form="csv", **query):
    response = search.server.http.get(f"{search.url}/export", params={"format": form, **query})
    assert response.status_code == 200, response.text
    return response


def rows(search, **query):
    return table(download(search, **query).content)


def test_the_default_is_what_is_marked_or_above_the_cut(reds):
    results = reds.results()
    unmarked = [each["score"] for each in results if each["label"] is None]
    for place in (2, 12):
        cut = (unmarked[place - 1] + unmarked[place]) / 2
        reds.change(cut=cut)
        wanted = [r["id"] for r in results if r["score"] > cut or r["label"] == "relevant"]
        assert len(wanted) == 4 + place
        assert {row["id"] for row in rows(reds)} == set(wanted)


def test_rows_tell_a_label_from_a_prediction(reds):
    reds.change(cut=1000)
    assert {(row["label"], row["prediction"]) for row in rows(reds)} == {("relevant", "irrelevant")}
    reds.change(cut=-1000)
    by_path = {row["path"]: row for row in rows(reds)}
    assert (by_path["red/9.jpg"]["label"], by_path["red/9.jpg"]["prediction"]) == ("", "relevant")
    assert by_path["red/9.jpg"]["taken_at"] == "2020-01-10T12:00:00"
    assert by_path["red/0.jpg"]["copies"] == "red/0 copy.jpg"
    assert by_path["red/1.jpg"]["companions"] == "red/1.DNG"
    assert "green/0.jpg" not in by_path


def test_the_top_k_are_the_first_results(reds):
    results, exported = reds.results(), download(reds, "json", select="top", k=15).json()
    assert exported["total"] == 15
    assert [item["id"] for item in exported["items"]] == [each["id"] for each in results[:15]]
    assert [item["rank"] for item in exported["items"]] == list(range(1, 16))
    assert exported["items"][7]["score"] == pytest.approx(results[7]["score"], abs=1e-5)
    assert len(rows(reds, k=10**9)) == len(results)


def test_a_raw_file_travels_with_its_jpeg(album, reds):
    wanted = {"red/0.jpg", "red/1.jpg", "red/1.DNG", "red/2.jpg", "red/3.jpg"}
    assert set(download(reds, "paths", select="marked").text.splitlines()) == wanted
    files = unzipped(download(reds, "zip", select="marked").content)
    assert len(table(files.pop("results.csv"))) == 4
    assert files == {path: (album.root / path).read_bytes() for path in wanted}


def test_results_keep_to_the_scope_but_labels_do_not(reds):
    reds.change(scope={"folder": "green"}, cut=-1000)
    assert {row["path"] for row in rows(reds)} == {f"green/{n}.jpg" for n in range(4, 12)}
    assert len(rows(reds, form="labels")) == 12


def test_a_search_that_has_learnt_nothing_predicts_nothing(album):
    search = Search(album.server, cut=-1)
    assert download(search, "json").json() == {"total": 0, "cut": None, "items": []}
    assert search.server.http.get(f"{search.url}/export", params={"k": 3}).status_code == 409
    assert search.server.http.get(f"{search.url}/concept").status_code == 409


def test_a_training_set_has_a_flat_folder_for_each_class(album, reds):
    reds.mark({album.ids["red/5.jpg"]: "skip"})
    files = unzipped(download(reds, "training").content)
    listed = table(files.pop("labels.csv"))
    assert len(files) == len(listed) == 13  # green/0.jpg and blue/0.jpg both found a name
    assert {"relevant/1.jpg", "relevant/1.DNG", "irrelevant/0.jpg", "irrelevant/0-2.jpg"} < set(
        files
    )
    for row in listed:
        assert files[row["stored_as"]] == (album.root / row["path"]).read_bytes()
        assert row["stored_as"].startswith("relevant/") == row["path"].startswith("red/")


def test_awkward_names_survive_every_list(album, awkward):
    def exported(form):
        return download(awkward, form, select="marked")

    for spelled in (
        [row["path"] for row in table(exported("csv").content)],
        [row["path"] for row in rows(awkward, form="labels")],
        exported("paths").content.decode().splitlines(),
    ):
        assert sorted(unescape(read_back(path)) for path in spelled) == sorted(AWKWARD)
    assert {unescape(item["path"]) for item in exported("json").json()["items"]} == set(AWKWARD)
    records = os.fsdecode(exported("paths0").content).split("\0")[:-1]
    assert {album.root / path for path in records} == {album.root / name for name in AWKWARD}
    assert not [path for path in records if path.startswith("-")]


def test_awkward_names_survive_both_archives(album, awkward):
    originals = {name: (album.root / name).read_bytes() for name in AWKWARD}
    files = unzipped(download(awkward, "zip", select="marked").content)
    del files["results.csv"]
    assert files == originals
    files = unzipped(download(awkward, "training").content)
    del files["labels.csv"]
    assert files == {f"relevant/{n.rpartition('/')[2]}": data for n, data in originals.items()}


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_name_becomes_a_formula_whatever_a_spreadsheet_splits_at(awkward, delimiter):
    for data in (
        download(awkward, "csv", select="marked").content,
        download(awkward, "labels").content,
        download(awkward, "paths", select="marked").content,
        unzipped(download(awkward, "training").content)["labels.csv"],
    ):
        for row in csv.reader(io.StringIO(data.decode(), newline=""), delimiter=delimiter):
            assert not [cell for cell in row if re.match(r"\s*([=+@]|-\D)", cell)]


def test_an_exported_list_limits_another_search(album, awkward):
    paths = download(awkward, "paths", select="marked").text.splitlines()
    assert Search(album.server, scope={"paths": paths}).state()["pools"]["unlabelled"] == len(
        AWKWARD
    )


def test_a_search_name_cannot_break_the_header(reds):
    reds.change(name='../"été"\r\nSet-Cookie: a=海')
    response, header = download(reds), Message()
    header["Content-Disposition"] = response.headers["content-disposition"]
    assert "set-cookie" not in response.headers
    assert header.get_filename() == "_t_-Set-Cookie-a-_.csv"
    assert "%C3%A9t%C3%A9-Set-Cookie-a-%E6%B5%B7.csv" in header["Content-Disposition"]


def test_an_archive_names_the_files_that_have_gone_or_been_replaced(album, reds):
    gone, replaced = album.root / "red/2.jpg", album.root / "red/3.jpg"
    kept = {path: path.read_bytes() for path in (gone, replaced)}
    try:
        gone.unlink()
        replaced.write_text("a private letter")
        files = unzipped(download(reds, "zip", select="marked").content)
    finally:
        for path, data in kept.items():
            path.write_bytes(data)
    notes = files.pop("NOT-EXPORTED.txt").decode().splitlines()
    assert {line.split("\t")[0] for line in notes} == {"red/2.jpg", "red/3.jpg"}
    assert set(files) == {"red/0.jpg", "red/1.jpg", "red/1.DNG", "results.csv"}


@pytest.mark.parametrize(
    "query", ["format=pdf", "select=top", "k=0", "select=marked&k=3", "format=labels&k=3"]
)
def test_a_request_that_makes_no_sense_is_refused(reds, query):
    assert reds.server.http.get(f"{reds.url}/export?{query}").status_code == 422
