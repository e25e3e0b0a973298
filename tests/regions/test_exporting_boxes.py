"""An exported box lies on its thing, however a trainer loads the picture."""

import csv
import io
import zipfile

import numpy as np
import pytest
import yaml
from PIL import Image, ImageOps
from pycocotools.coco import COCO

import morelike
from tests.detectors import PATCH, megadetector, patch_in
from tests.searching import Search

CORNER = (0.0, 0.5, 0.25, 0.5)


def search_with(traps, name, boxes, **settings):
    """`boxes` maps the paths of its matches to those that a person drew."""
    search = Search(traps.server, name=name, **settings)
    fields = ("x", "y", "width", "height")
    labels = [
        {"image": traps.ids[path], "label": "relevant"}
        | {"boxes": [dict(zip(fields, box, strict=True)) for box in some]}
        for path, some in boxes.items()
    ]
    traps.server.post(f"/api/sessions/{search.id}/labels", {"labels": labels})
    return search.id


def exported(traps, folder, searches, form="coco", **choices):
    query = {"search": searches, "marked": True, "format": form} | choices
    answer = traps.server.http.get("/api/boxes/export", params=query)
    assert answer.is_success, answer.text
    zipfile.ZipFile(io.BytesIO(answer.content)).extractall(folder)
    return traps.server.get("/api/boxes/counts", **query)


def classes_by_path(folder):
    read = COCO(folder / "annotations.json")
    return sorted(
        (read.imgs[a["image_id"]]["path"], read.cats[a["category_id"]]["name"], a["source"])
        for a in read.anns.values()
    )


@pytest.fixture(scope="module")
def two(served):
    """Every orientation, and every format, with names that clash."""
    return [
        search_with(served, name, {p: [PATCH] for p in served.ids if p.startswith(tint)})
        for name, tint in [("red: “1”", "red"), ("../blue", "blue")]
    ]


def test_pycocotools_reads_it_and_each_box_lies_on_its_thing(traps, two, tmp_path):
    counts = exported(traps, tmp_path, two, split="50/50/0")

    read = COCO(tmp_path / "annotations.json")
    assert (len(read.imgs), len(read.anns)) == (counts["images"], counts["boxes"]) == (14, 14)
    assert [(c["name"], len(read.getAnnIds(catIds=[c["id"]]))) for c in read.cats.values()] == [
        (each["name"], each["boxes"]) for each in counts["classes"]
    ]
    for about in read.imgs.values():
        [annotation] = read.imgToAnns[about["id"]]
        with Image.open(tmp_path / "images" / about["file_name"]) as image:
            for loaded in (image, ImageOps.exif_transpose(image)):
                assert loaded.size == (about["width"], about["height"])
                assert patch_in(loaded) == pytest.approx(annotation["bbox"], abs=1)
    train, val = (COCO(tmp_path / f"{split}.json") for split in ("train", "val"))
    assert sorted([*train.anns, *val.anns]) == sorted(read.anns)
    assert len(val.imgs) == counts["splits"]["val"] > 0
    plain = next(each["file_name"] for each in read.imgs.values() if each["path"] == "red/1.jpg")
    assert (tmp_path / "images" / plain).read_bytes() == (traps.root / "red/1.jpg").read_bytes()


def test_yolo_has_centres_in_fractions_and_a_file_for_each_picture(traps, two, tmp_path):
    counts = exported(traps, tmp_path, two, "yolo")

    described = yaml.safe_load((tmp_path / "data.yaml").read_bytes())
    assert described["names"] == {0: "red: “1”", 1: "../blue"}
    for split in ("train", "val"):
        assert len(list((tmp_path / described[split]).iterdir())) == counts["splits"][split]
    classes = []
    for file in (tmp_path / "images").rglob("*.*"):
        labels = tmp_path / "labels" / file.relative_to(tmp_path / "images").with_suffix(".txt")
        number, x, y, width, height = np.loadtxt(labels)
        with Image.open(file) as image:
            box = np.array([x - width / 2, y - height / 2, width, height]) * (image.size * 2)
            assert patch_in(image) == pytest.approx(box, abs=1)
        classes.append(number)
    assert sorted(classes) == [0] * 8 + [1] * 6


def test_crops_are_the_boxes_at_full_size_by_command(traps, two, tmp_path, command):
    searches = ("-s", two[0], "-s", two[1], "--marked")
    done = command("export-boxes", *traps.place, *searches, "-f", "crops", "-o", tmp_path)

    assert done.code == 0 and "Boxes: 14, on 14 images" in done.err
    rows = list(csv.DictReader(io.StringIO((tmp_path / "crops.csv").read_text("utf-8-sig"))))
    assert len(rows) == len(list(tmp_path.glob("*/*"))) == 14
    for row in rows:
        with Image.open(tmp_path / row["stored_as"]) as crop:
            assert crop.size == ((640, 160) if "large" in row["path"] else (48, 32))
            assert np.asarray(crop).mean() > 240
    again = command("export-boxes", *traps.place, *searches, "-o", tmp_path)
    assert again.code == 1 and "Nothing is ever overwritten" in again.err


def test_crops_have_every_class_in_every_split_so_that_their_numbers_agree(traps, two, tmp_path):
    rare = search_with(traps, "a rare one", {"green/8.jpg": [PATCH]})
    exported(traps, tmp_path, [rare, *two], "crops", split="50/50/0")
    train, val = (
        {each.name for each in (tmp_path / split).iterdir()} for split in ("train", "val")
    )
    assert train == val and len(train) == 3
    assert [each.parent.name for each in tmp_path.rglob(".keep")] == ["a rare one"]


def test_a_class_takes_its_own_category_of_imported_boxes_where_nobody_drew(traps, tmp_path):
    animal, person = ("1", 0.9, PATCH), ("2", 0.9, CORNER)
    found = {f"green/{n}.jpg": [person] for n in range(1, 9)}
    found |= {f"red/{n}.jpg": [animal, person] for n in (1, 2, 3)} | {"red/4.jpg": [person]}
    traps.take(megadetector(found))
    matches = {"red/1.jpg": [CORNER], "red/2.jpg": [], "red/3.jpg": [], "red/4.jpg": []}
    deer = search_with(traps, "deer", matches)

    counts = exported(traps, tmp_path / "deer", [deer])
    assert classes_by_path(tmp_path / "deer") == [
        ("red/1.jpg", "deer", "drawn"),
        ("red/2.jpg", "deer", "imported"),
        ("red/3.jpg", "deer", "imported"),
    ]
    assert (counts["unboxed"], counts["classes"][0]["category"]) == (1, "animal")
    assert exported(traps, tmp_path / "own", [deer], imported=False)["boxes"] == 1

    # A person says that the one is a fox. Of the other, nobody knows which it is.
    fox = search_with(traps, "fox", {"red/2.jpg": [PATCH], "red/3.jpg": []})
    counts = exported(traps, tmp_path / "both", [deer, fox])
    assert classes_by_path(tmp_path / "both") == [
        ("red/1.jpg", "deer", "drawn"),
        ("red/2.jpg", "fox", "drawn"),
    ]
    assert (counts["boxes"], counts["disputed"]) == (2, 1)


def test_accepting_an_outlined_box_keeps_the_others_also_from_a_backup(traps, tmp_path, command):
    traps.take(
        megadetector({"red/1.jpg": [("1", 0.5, CORNER), ("1", 0.9, PATCH), ("2", 1, (0, 0, 1, 1))]})
    )
    search = Search(traps.server, scope={"detected": "animal"})
    [item] = search.batch()
    assert tuple(item["box"].values()) == PATCH
    label = {
        "image": item["id"],
        "label": "relevant",
        "boxes": [item["box"] | {"source": "confirmed"}],
    }
    traps.server.post(f"{search.url}/labels", {"labels": [label]})

    command("backup", traps.root, backup := tmp_path / "backup", "--data-dir", traps.data)
    choices = ("-s", search.id, "--marked", "-f", "yolo", "-o", tmp_path / "set")
    done = command("export-boxes", traps.root, "--data-dir", backup, *choices)
    assert done.code == 0 and "Confirmed: 1. Imported: 1." in done.err


def test_a_sorting_search_gives_each_box_its_pictures_class(traps, tmp_path):
    paths = {"red/1.jpg": "fox", "red/2.jpg": "fox", "green/1.jpg": "deer"}
    traps.take(megadetector({path: [("1", 0.9, PATCH)] for path in paths}))
    with morelike.open(traps.root, traps.data, "none") as images:
        search = images.search(classes=["fox", "deer"])
        search.label(paths)
        counts = images.export_boxes(search, tmp_path / "set", marked=True)
    assert counts.imported == 3
    assert classes_by_path(tmp_path / "set") == sorted((*e, "imported") for e in paths.items())


def test_no_box_is_an_error_and_a_changed_file_is_named(traps, tmp_path):
    empty = search_with(traps, "empty", {"green/1.jpg": []})
    answer = traps.server.http.get("/api/boxes/export", params={"search": empty})
    assert answer.status_code == 409 and "No match has a box" in answer.text

    search = search_with(traps, "green", {"green/1.jpg": [PATCH], "green/2.jpg": [PATCH]})
    file = traps.root / "green/2.jpg"
    kept = file.read_bytes()
    try:
        file.write_bytes(kept[:-100])
        exported(traps, tmp_path, [search])
    finally:
        file.write_bytes(kept)
    assert classes_by_path(tmp_path) == [("green/1.jpg", "green", "drawn")]
    assert (tmp_path / "NOT-EXPORTED.txt").read_text().startswith("green/2.jpg\t")
