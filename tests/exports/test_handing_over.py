"""Tables, class folders, splits and vectors, from searches that sort and that find."""

import csv
import io
import json
import shutil
import zipfile
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageOps

import morelike
from morelike.exports.class_folders import folder_names
from tests.pictures import TINTS, picture, save, write_photos
from tests.server import Server

NAMES = {"red": "=red", "green": "train", "blue": "sea/sky"}
FOLDERS = {"=red": "=red", "train": "Train", "sea/sky": "sea_sky"}
EACH = 8
TIED = [[f"red/{n}.jpg", f"copies/{n}.jpg"] for n in range(2, 5)]
TIED += [[f"trap/{n}.jpg" for n in range(3)]]
DETAILS = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmp:Rating="2" exif:GPSLatitude="1,20N"
 exif:GPSLongitude="2,0E"><dc:subject><rdf:Bag><rdf:li>a, "b"</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF>"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("handover")
    folder = write_photos(root / "photos", EACH)
    for n in range(2, 5):
        save(folder / "copies" / f"{n}.jpg", ImageOps.mirror(picture(n, "red")))
    for n in range(3):
        save(folder / "trap" / f"{n}.jpg", picture(50 + n, "green"), f"2021:06:01 12:00:0{n}")
    save(folder / "blue" / "0.gif", picture(60, "blue"))
    with morelike.open(folder, root / "data", "none", workers=1) as images:
        sorting = images.search(classes=list(NAMES.values()), name="tints")
        sorting.label({f"{tint}/{n}.jpg": NAMES[tint] for tint in TINTS for n in range(4)})
        sorting.label({"blue/7.jpg": "=red", "green/7.jpg": False})
        finding = images.search(["red/0.jpg", "red/1.jpg"], name="path")
        finding.label({"green/0.jpg": False, "blue/0.jpg": False, "red/7.jpg": False})
        images.duplicates()
    return root


@pytest.fixture
def own(made, tmp_path):
    root = shutil.copytree(made, tmp_path / "own")
    with morelike.open(root / "photos", root / "data", "none", workers=1) as images:
        where = (root / "photos", "--data-dir", root / "data")
        sorting, finding = images.resume("tints"), images.resume("path")
        yield SimpleNamespace(**locals(), folder=root / "photos", out=tmp_path / "out")


def table(data):
    return {row["path"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}


def splits(search, out, **options):
    search.export_dataset(out.with_suffix(".csv"), **options)
    rows = table(out.with_suffix(".csv").read_bytes())
    out.with_suffix(".csv").unlink()
    return {path: row["split"] for path, row in rows.items()}


def test_every_picture_has_a_row_and_only_a_persons_come_back_as_labels(own, command):
    for search, person in ((own.sorting, 14), (own.finding, 5)):
        data = command("export", *own.where, "-s", search.id, "-f", "table").out
        rows = table(data)
        assert list(rows) == [image.path for image in own.images]
        assert Counter(row["by"] for row in rows.values()) == {
            "person": person,
            "model": 31 - person,
        }
        own.out.write_bytes(data)
        again = own.images.search(
            **({"classes": ["train", "=red"]} if search is own.sorting else {})
        )
        again.import_labels(own.out)
        assert again.labels() == search.labels()
    matches = {path for path, row in rows.items() if row["class"] == "relevant"}
    assert matches == {match.path for match in own.finding.matches()} and "red/2.jpg" in matches
    said = {row["path"]: row for row in own.sorting.table()}
    assert [said[path]["class"] for path in ("blue/6.jpg", "blue/7.jpg", "green/7.jpg")] == [
        "sea/sky",
        "=red",
        None,
    ]
    assert (said["trap/1.jpg"]["folder"], said["trap/1.jpg"]["taken_at"]) == (
        "trap",
        "2021-06-01T12:00:01",
    )
    assert len({row["trigger"] for row in said.values() if row["folder"] == "trap"}) == 1
    assert len({row["trigger"] for row in said.values()}) == len(said) - 2


def test_a_table_spells_names_and_details_as_the_list_of_matches_does(own):
    odd = ['a,"b".jpg', "=1;=2.jpg", "two\nlines.jpg", "é/ x.jpg"]
    for n, name in enumerate(odd):
        save(own.folder / name, picture(80 + n, "red"))
    shutil.copy(own.folder / odd[0], own.folder / "é" / "same, again|.jpg")
    (own.folder / "=1;=2.jpg.xmp").write_text(DETAILS)
    own.images.index()
    own.finding.label(dict.fromkeys(odd, True))
    own.finding.export(own.out, "table")
    own.finding.export(own.out.with_suffix(".csv"))
    every, matches = (table(f.read_bytes()) for f in (own.out, own.out.with_suffix(".csv")))
    for path, match in matches.items():
        assert all(every[path][name] == match[name] for name in match.keys() & every[path].keys())
    details = [every[r"./=1\x3b=2.jpg"][name] for name in ("rating", "keywords", "latitude")]
    assert details == ["2", 'a, "b"', "1.3333333"] and every[odd[0]]["copies"]


def test_one_table_joins_searches_and_the_vectors_follow_its_rows(own, command):
    own.finding.update(scope={"folder": "red"})
    rows = table(command("table", *own.where, "-s", "tints", "-s", "path").out)
    cells = {p: (row["tints"], row["path 2"], row["path 2_by"]) for p, row in rows.items()}
    assert cells["red/0.jpg"] == ("'=red", "1", "person") and cells["red/7.jpg"][1] == "0"
    assert cells["blue/0.jpg"] == ("sea/sky", "", "")
    own.finding.export(own.out.with_suffix(".npy"))
    paths, vectors = own.images.vectors()
    listed = own.out.with_suffix(".paths.txt").read_text().splitlines()
    assert listed == [row["path"] for row in own.finding.table()] and len(listed) == EACH
    assert (np.load(own.out.with_suffix(".npy")) == vectors[list(map(paths.index, listed))]).all()


def test_a_dataset_has_each_class_in_each_split_and_keeps_ties_together(own, command):
    assert (
        command("dataset", *own.where, "-s", "tints", "-o", own.out, "--as", "symlinks").code == 0
    )
    rows = table((own.out / "labels.csv").read_bytes())
    files = {str(file.relative_to(own.out)) for file in own.out.glob("*/*/*")}
    assert files == {row["stored_as"] for row in rows.values()} and len(files) == 30
    assert {file.rpartition("/")[0] for file in files} == {
        f"{split}/{folder}" for split in ("train", "val", "test") for folder in FOLDERS.values()
    }
    assert "/=red/" in rows["blue/7.jpg"]["stored_as"] and "green/7.jpg" not in rows
    assert Image.open(own.out / rows["blue/0.gif"]["stored_as"]).format == "JPEG"
    dealt = [splits(own.sorting, own.out, seed=seed, split="34/33/33") for seed in range(5)]
    assert all(len({each[path] for path in tied}) == 1 for each in dealt for tied in TIED)
    assert dealt[0] != dealt[1]
    by_folder = splits(own.finding, own.out, together="folder")
    assert len({(path.split("/")[0], split) for path, split in by_folder.items()}) == 5
    held = splits(own.sorting, own.out, test_marked=True)
    assert set() < {path for path in held if held[path] == "test"} <= set(own.sorting.labels())


def test_every_split_has_every_class_folder_even_when_a_file_fails(own):
    own.sorting.add_classes("rare")
    own.sorting.label({"blue/0.gif": "rare"})
    (own.folder / "blue" / "0.gif").write_bytes(b"GIF")
    with pytest.raises(morelike.MorelikeError, match="Files left out: 1"):
        own.sorting.export_dataset(own.out, with_none=True, split="80/0/20")
    wanted = sorted([*FOLDERS.values(), "none of these", "rare"])
    held = {split.name: sorted(f.name for f in split.iterdir()) for split in own.out.glob("*/")}
    assert held == {"train": wanted, "test": wanted}
    empty = {str(file.parent.relative_to(own.out)) for file in own.out.rglob(".keep")}
    assert empty == {"train/rare", "test/rare", "test/none of these"}


def test_class_folders_are_kept_out_of_the_collection(own, command):
    (link := own.out).symlink_to(own.folder)
    for words in (["dataset"], ["export", "-f", "copies"], ["export-boxes"]):
        refused = command(*words, *own.where, "-s", "tints", "-o", link / "sets" / "new")
        assert refused.code == 1 and "inside the folder of pictures" in refused.err
    assert not (own.folder / "sets").exists()
    counts = own.sorting.export_dataset(own.folder / ".sets")
    assert f"worth a review: {len(own.sorting.doubts())}." in counts.warnings[0]


def test_new_pictures_move_no_old_one_even_when_they_join_two_groups(own):
    first = splits(own.sorting, own.out, together="folder", split="50/0/50")
    train, test = (next(p for p in first if first[p] == split) for split in ("train", "test"))
    for path in (train, test):
        save((own.folder / path).with_name("new.png"), picture(70, "green"))
    own.images.index()
    second = splits(own.sorting, own.out, together="folder", split="0.5/0/0.5")
    assert (
        second[own.images[train.split("/")[0] + "/new.png"].path] == "train" and second[test] == ""
    )
    assert all(second[path] == split for path, split in first.items() if split == "train")
    assert all(second[path] in (split, "") for path, split in first.items())


def test_a_file_in_two_classes_folders_is_left_out_until_it_is_marked(own, command):
    for source, copy in (("red/5.jpg", "blue/same.jpg"), ("red/6.jpg", "trap/red/same.jpg")):
        (own.folder / copy).parent.mkdir(exist_ok=True)
        shutil.copy(own.folder / source, own.folder / copy)
    own.images.index()
    search, twice = own.images.search(from_folders="", name="filed"), own.images["red/5.jpg"].path
    search.remove_classes("trap")
    assert "had several classes" in command("sort", *own.where, "--from-folders", "").err
    dealt = splits(search, own.out)
    assert twice not in dealt and own.images["red/6.jpg"].path in dealt
    warnings = search.export_dataset(own.out).warnings
    assert any("folders: 1. blue/same.jpg and red/5.jpg." in each for each in warnings)
    search.label({twice: "red", "red/6.jpg": "red"})
    assert twice in splits(search, own.out)
    again = command("classes", *own.where, "-s", "filed", "--from-folders", "")
    assert again.code == 0 and "got no label" not in again.err


def test_a_dataset_names_edited_copies_with_different_classes(own):
    def named(name):
        warnings = own.sorting.export_dataset(own.root / f"{name}.csv").warnings
        return [each for each in warnings if "different classes" in each]

    own.sorting.label({path: "=red" for tied in TIED for path in tied} | {"trap/0.jpg": "train"})
    assert named("agreed") == [], "a trigger's frames may differ"
    own.sorting.label({"copies/2.jpg": "train"})
    assert named("not")[0].endswith(": 1. copies/2.jpg (“train”) and red/2.jpg (“=red”).")


def test_marks_outside_a_limit_are_counted_and_stay_in_the_training_export(own):
    own.sorting.update(scope={"folder": "red"})
    assert own.sorting.state().limit.outside == 10
    own.sorting.export(own.out.with_suffix(".zip"), "training")
    held = table(zipfile.ZipFile(own.out.with_suffix(".zip")).read("labels.csv"))
    assert held.keys() == own.sorting.labels().keys() and own.sorting.counts().training == 14
    assert set(splits(own.sorting, own.out, marked=True)) == {f"red/{n}.jpg" for n in range(4)}


def test_rest_counts_what_it_downloads(own):
    url, options = f"/api/sessions/{own.sorting.id}", {"seed": 3, "with_none": True}
    with Server(own.folder, own.root / "data", "--workers", 1) as server:
        counts = server.get(f"{url}/dataset", **options)
        archive = zipfile.ZipFile(
            io.BytesIO(server.http.get(f"{url}/dataset/export", params=options).content)
        )
        held = Counter(name.rpartition("/")[0] for name in archive.namelist() if ".jpg" in name)
        assert held == Counter(
            {
                f"{s}/{c['folder']}": c[s]
                for c in counts["classes"]
                for s in ("train", "val", "test")
            }
        )
        assert counts["warnings"][-2] == "No picture in val or test: “none of these”."
        assert {"val/none of these/.keep", "test/none of these/.keep"} < set(archive.namelist())

        def download(**query):
            return server.http.get(f"{url}/export", params=query).content

        counts = server.get(f"{url}/counts")
        for form, size in (("zip", counts["matches"]), ("training", counts["training"])):
            assert len(zipfile.ZipFile(io.BytesIO(download(format=form))).namelist()) == size + 1
        assert (counts["matches"], counts["training"]) == (31, 14)
        assert json.loads(download(format="json"))["items"] == own.sorting.table()
        assert table(download(format="labels"))["blue/7.jpg"]["class"] == "'=red"
        assert b"blue/7.jpg\n" in download(format="paths", select="marked", **{"class": "=red"})
        assert len(table(server.http.get("/api/table").content)) == 31
        for query in ({"split": "70/20"}, {"split": "0/50/50"}, {"together": "camera"}):
            assert server.http.get(f"{url}/dataset", params=query).status_code in (409, 422)


def test_any_class_name_gives_a_folder_of_its_own():
    names = [
        "..",
        "a/b",
        "A\\b",
        "con.x",
        ".git",
        "test tube",
        "trainer",
        "labels.csv",
        "none of these",
    ]
    assert folder_names(names) == [
        *("class", "a_b", "A_b-2", "con_.x", "git", "Test tube", "trainer", "labels.csv-2"),
        *("none of these", "none of these-2"),
    ]
