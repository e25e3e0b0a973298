"""A detector's boxes land on the right pictures, in the right place, and can be taken back."""

import json
import sqlite3
from contextlib import closing

import pytest
from PIL import Image

import morelike
from tests.detectors import PATCH, coco, megadetector, patch_in, save_turned, with_patch

ANIMAL, ELSEWHERE = ("1", 0.9, PATCH), (0.0, 0.5, 0.25, 0.5)
RUN_ON = coco({"red/6.jpg": ((192, 128), [("a", [0, 0, 9, 9])])})
RESULTS = [
    {"image_id": 0, "category_id": 0, "bbox": [96, 16, 48, 32], "score": score}
    for score in (0.9, 0.001)
]


def stored(data):
    query = """
        SELECT path, category, x, y, d.width, d.height
        FROM current_detections AS d JOIN images ON row = image ORDER BY path, import, number
    """
    with closing(sqlite3.connect(data / "morelike.db")) as database:
        return [(path, name, tuple(box)) for path, name, *box in database.execute(query)]


def test_megadetectors_file_is_counted_out_whole(traps):
    found = {
        "red/1.jpg": [("2", 0.5, ELSEWHERE), ANIMAL, ("1", 0.29, PATCH), ("9", 0.9, PATCH)],
        "red/2.jpg": [("1", 0.3, (0.75, -0.25, 0.5, 0.5)), ("1", 0.9, (300, 200, 40, 40))],
        "red/3.jpg": [],
        "red/4.jpg": None,
        "red/film.mp4": [ANIMAL],
        "red/other.jpg": [ANIMAL],
    }
    advice = {"detector_metadata": {"typical_detection_threshold": 0.3}}

    done = traps.take(megadetector(found, info=advice))

    assert stored(traps.data) == [
        ("red/1.jpg", "animal", PATCH),
        ("red/1.jpg", "person", ELSEWHERE),
        ("red/2.jpg", "animal", (0.75, 0, 0.25, 0.25)),
    ]
    counted = ("boxes", "images", "empty", "failed", "below_floor", "unusable", "unmatched_total")
    assert [done[name] for name in counted] == [3, 2, 1, 1, 1, 2, 2]
    assert (done["min_confidence"], done["encoded"]) == (0.3, False)
    assert traps.server.get("/api/detections")["categories"] == [
        {"name": "animal", "images": 2, "boxes": 2},
        {"name": "person", "images": 1, "boxes": 1},
    ]


@pytest.mark.parametrize(
    ("written", "query", "path"),
    [
        ("RED\\1.JPG", {}, "red/1.jpg"),
        ("D:\\field\\photos\\red\\1.jpg", {}, "red/1.jpg"),
        ("D:\\Traps\\red\\1.jpg", {"strip": "d:/traps/"}, "red/1.jpg"),
        ("./1.jpg", {"folder": "green"}, "green/1.jpg"),
        ("blue/cafe\u0301.jpg", {}, "blue/café.jpg"),
        ("blue/\udce9.jpg", {}, "blue/\\xe9.jpg"),
    ],
)
def test_paths_are_taken_as_detectors_write_them(traps, written, query, path):
    traps.take(megadetector({written: [ANIMAL]}), **query)
    assert stored(traps.data) == [(path, "animal", PATCH)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_any_encoding_and_pythons_nan_are_read(traps, encoding):
    document = coco({"blue/café.jpg": ((192, 128), [("é", [96, 16, 48, 32])])})
    document["images"][0]["temperature"] = float("nan")
    traps.take(json.dumps(document, ensure_ascii=False, indent=1).encode(encoding))
    assert stored(traps.data) == [("blue/café.jpg", "é", PATCH)]


def test_a_scaled_copys_boxes_fit_but_another_shapes_do_not(traps):
    document = coco(
        {
            "red/6.jpg": ((48, 32), [("a", [24, 4, 12, 8]), ("a", [0, 0, 9, 9])]),
            "red/1.jpg": ((100, 100), [("a", [24, 4, 12, 8])]),
        }
    )
    document["annotations"][1]["iscrowd"] = 1
    document["annotations"].append({"image_id": 0, "category_id": 0, "bbox_relative": ELSEWHERE})

    done = traps.take(json.dumps(document))

    assert stored(traps.data) == [("red/6.jpg", "a", PATCH), ("red/6.jpg", "a", ELSEWHERE)]
    assert done["unusable"] == 1 and "100 × 100" in done["unmatched"][0]["reason"]


def test_boxes_from_a_program_that_ignores_exif_are_turned_upright(traps):
    found = {}
    for turn in range(1, 9):
        with Image.open(traps.root / f"red/{turn}.jpg") as image:
            found[f"red/{turn}.jpg"] = image.size, [("a", patch_in(image))]
    traps.take(json.dumps(coco(found)))
    assert [box for *_, box in stored(traps.data)] == [pytest.approx(PATCH, abs=0.01)] * 8


def test_cocos_results_are_read_as_the_annotations_of_their_file(traps):
    assert traps.take(json.dumps(RUN_ON | {"annotations": RESULTS}))["below_floor"] == 1
    assert stored(traps.data) == [("red/6.jpg", "a", PATCH)]


def test_megadetector_6s_list_has_corners_in_pixels(traps):
    found = {"category": "animal", "confidence": 0.9, "bbox": [96, 16, 144, 48]}
    traps.take(json.dumps([{"file": "red/1.jpg", "detections": [found]}]))
    assert stored(traps.data) == [("red/1.jpg", "animal", PATCH)]


def test_a_file_replaces_itself_and_a_later_detector_an_earlier_until_taken_back(traps):
    first = megadetector({"red/1.jpg": [ANIMAL, ("1", 0.3, ELSEWHERE)], "red/2.jpg": [ANIMAL]})
    traps.take(first)
    traps.take(first, min_confidence=0.5, name="again")
    traps.take(json.dumps(coco({"red/1.jpg": ((192, 128), [("face", [96, 16, 48, 32])])})))
    before = stored(traps.data)
    assert [name for _, name, _ in before] == ["animal", "face", "animal"]

    later = traps.take(megadetector({"red/1.jpg": [], "red/3.jpg": [ANIMAL]}))
    assert stored(traps.data) == [*before[1:], ("red/3.jpg", "animal", PATCH)]

    assert traps.server.http.delete(f"/api/detections/{later['id']}").status_code == 204
    assert traps.server.http.delete(f"/api/detections/{later['id']}").status_code == 404
    assert stored(traps.data) == before
    assert len(traps.server.get("/api/detections")["imports"]) == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (megadetector({"red/1.jpg": [ANIMAL]})[:-9], "damaged"),
        (b"path,label", "neither"),
        (b'{"images": []}', "no `annotations`"),
        (json.dumps(RESULTS), "Make it the `annotations`"),
        (json.dumps(RUN_ON | {"annotations": [RESULTS[0] | {"image_id": "1"}]}), "`image_id`"),
        (json.dumps(RUN_ON | {"annotations": [RESULTS[0] | {"category_id": 1}]}), "`category_id`"),
        (json.dumps(RUN_ON | {"annotations": [RESULTS[0] | {"bbox": None}]}), "no `bbox`"),
        (megadetector({"north/red/1.jpg": [ANIMAL]}), "what to strip"),
        (megadetector({"1.jpg": [ANIMAL]}), "2 images have this name"),
        (megadetector({"red/1.jpg": [("1", 0.1, PATCH)]}), "1 are below"),
        (json.dumps(coco({"red/1.jpg": ((192, 128), [("a", PATCH)])})), "cover no pixel"),
    ],
)
def test_a_file_that_gives_nothing_is_refused_with_the_cause(traps, body, cause):
    answer = traps.send(body)
    assert answer.status_code == 422 and cause in answer.json()["detail"]
    assert traps.server.get("/api/detections") == {"imports": [], "categories": []}


def test_the_commands_work_beside_the_server(traps, command, tmp_path):
    (file := tmp_path / "md.json").write_bytes(megadetector({"1.jpg": [ANIMAL], "x.jpg": []}))

    done = command("import-boxes", file, *traps.place, "--under", "red")
    assert (done.code, done.out) == (0, b"x.jpg\tNo image has this path.\n")
    assert "Without a model" in done.err and stored(traps.data) == [("red/1.jpg", "animal", PATCH)]

    number, *_, name = command("imported-boxes", *traps.place).out.decode().splitlines()[1].split()
    assert name == "md.json"
    assert command("imported-boxes", *traps.place, "--remove", number).code == 0
    assert stored(traps.data) == []
    assert "Tiles need a model" in command("tile", *traps.place, "--yes").err


def test_boxes_turn_with_their_picture(tmp_path):
    photo, data = tmp_path / "photos" / "a.jpg", tmp_path / "data"
    save_turned(photo, with_patch(1), 1)
    upright = photo.read_bytes()
    (tmp_path / "md.json").write_bytes(megadetector({"a.jpg": [ANIMAL]}))
    with morelike.open(photo.parent, data, "none", workers=1) as images:
        images.import_boxes(tmp_path / "md.json")
        photo.write_bytes(upright.replace(b"\1\x12\0\3\0\0\0\1\0\1", b"\1\x12\0\3\0\0\0\1\0\3"))
        images.index()
        assert stored(data) == [("a.jpg", "animal", (0.25, 0.625, 0.25, 0.25))]
        photo.write_bytes(upright)
        images.index()
        assert stored(data) == [("a.jpg", "animal", PATCH)]
