"""Sorting from Python and the command line: triggers, saved sorters, and a detector's boxes."""

import csv
import io
import json

import numpy as np
import pytest
from PIL import Image

import morelike
from morelike.errors import InvalidError, MorelikeError
from tests.detectors import PATCH, megadetector
from tests.models import tiny_clip
from tests.pictures import TINTS, picture, save, write_photos


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("sorting")
    write_photos(home / "photos", each=6)
    for seed, tint in enumerate([*TINTS] * 2):
        save(home / "later" / tint / f"{seed}.jpg", picture(100 + seed, tint))
    return home


@pytest.fixture(scope="module")
def images(home):
    with morelike.open(home / "photos", home / "data", "none", workers=1) as images:
        yield images


@pytest.fixture
def run(command, images, home):
    def run(name, *arguments):
        return command(name, home / "photos", "--data-dir", home / "data", *arguments)

    return run


def tint(path):
    return path.partition("/")[0]


def table(done, *columns):
    assert not done.code, done.err
    rows = csv.DictReader(io.StringIO(done.out.decode("utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in rows]


def test_python_sorts_from_examples_and_changes_its_classes(images):
    given = {f"{each}/{n}.jpg": each for each in ("red", "green") for n in range(2)}
    examples = {"<red>": ["red/0.jpg", "red/1.jpg"], "green": ["green/0.jpg", "green/1.jpg"]}
    search = images.search(classes=examples, batch_size=4)
    assert isinstance(images.resume(search.id), morelike.Sorting)
    assert "&lt;red&gt;" in search.results(4)._repr_html_()
    search.rename_class("<red>", "red")
    search.label({"blue/0.jpg": False, "blue/1.jpg": np.False_, "red/3.jpg": "skip"})
    assert {(tint(each.path), each.class_name) for each in search.results(None)} == {
        ("red", "red"),
        ("green", "green"),
        ("blue", None),
    }
    assert len(search.batch()) == 4 and search.confusion()[None, None] == 2
    search.add_classes("skip")
    search.label({"blue/0.jpg": "skip"})
    search.skip(["blue/1.jpg"])
    assert search.labels() == given | {"blue/0.jpg": "skip"}
    search.merge_classes("green", "skip", into="red")
    assert [(each.name, each.total) for each in search.classes().items] == [("red", 18)]
    for answer in (True, 0, 1, float("nan"), "pink", ""):
        with pytest.raises(InvalidError):
            search.label({"red/2.jpg": answer})
    with pytest.raises(MorelikeError, match="sorts"):
        search.matches()


def test_commands_start_a_sorting_list_its_doubts_and_change_its_classes(run, images, tmp_path):
    said = {image.path: tint(image.path) for image in images} | {"red/3.jpg": "blue"}
    (labels := tmp_path / "labels.csv").write_text(
        "file,species\n" + "".join(f"{path},{name}\n" for path, name in said.items())
    )
    which = (
        "-s",
        run("sort", "--labels", labels, "--class", "=pink", "--name", "x").out.decode().strip(),
    )
    assert "already" in run("sort", "--class", "a", "--name", " X ").err
    assert "1 label may be wrong" in images.resume("x").progress().message
    doubted = table(run("doubts", *which), "path", "class", "suggestion")
    assert doubted == [("red/3.jpg", "blue", "red")]
    assert ("blue", "red", "1") in table(
        run("classes", *which, "--confusion"), "class", "taken_for", "count"
    )
    merged = run("classes", *which, "--merge", "green=blue", "--rename", "red=warm")
    assert table(merged, "class", "total") == [("'=pink", "0"), ("blue", "13"), ("warm", "5")]
    assert len(table(run("classes", *which, "--undo"), "class")) == 4

    given = "--example", "a=red/0.jpg", "--class", 'deer,"fox, red"', "--class", "b, c\nDeer"
    by_example = run("sort", *given, "--from-folders", ".", "--in-folder", "blue")
    names = images.resume(by_example.out.decode().strip()).state().classes
    assert names == ["deer", "fox, red", "b, c", "a", "blue"]
    assert images.resume(by_example.out.decode().strip()).labels() == {
        path: "blue" for path in said if tint(path) == "blue"
    } | {"red/0.jpg": "a"}
    count = len(images.searches())
    for wrong in (
        [],
        ["--example", "red/0.jpg"],
        ["--example", "a=b.jpg"],
        ["--from-folders", "x"],
    ):
        assert run("sort", *wrong).code == 1
    assert len(images.searches()) == count


def test_a_saved_sorter_gives_the_same_classes_and_sorts_later_pictures(images, home, command):
    search = images.search(classes={each: [f"{each}/0.jpg", f"{each}/1.jpg"] for each in TINTS})
    search.export(saved := home / "tints.concept")
    assert b".jpg" not in saved.read_bytes()
    assert {row["path"][:4] for row in images.apply(saved, {"folder": "red"})} == {"red/"}
    here = {row["path"]: (row["class"], row["confidence"]) for row in images.apply(saved)}
    for each in search.results(None, by="model"):
        assert here[each.path] == (each.class_name, pytest.approx(each.confidence, abs=1e-3))

    apply = "apply", saved, home / "later", "--data-dir", home / "later-data"
    later = table(command(*apply), "path", "class", "by")
    assert len(later) == 6 and all(row[1:] == (tint(row[0]), "model") for row in later)
    assert not command(*apply, "-f", "copies", "-o", home / "sorted").code
    assert len(list((home / "sorted" / "green").glob("**/*.jpg"))) == 2
    assert "no top" in command(*apply, "--top", 3).err

    contents = json.loads(saved.read_bytes())
    for classes, fault in ((["a", "b"], "2 classes"), (["a", "b", "A"], "twice"), (None, "fit")):
        saved.write_text(json.dumps(contents | {"classes": classes}))
        assert fault in command(*apply).err


def test_a_batch_shows_one_image_for_each_trigger_with_its_frames(tmp_path):
    times = {"a/1": "00:00", "a/2": "00:04", "a/3": "00:13", "a/4": "00:40", "b/1": "00:01"}
    times |= {f"c/{n:02}": f"01:{2 * n:02}" for n in range(20)}
    for seed, (name, time) in enumerate(times.items()):
        save(tmp_path / "traps" / f"{name}.jpg", picture(seed), f"2020:01:01 05:{time}")
    save(tmp_path / "traps" / "unset.jpg", picture(99), "0001:01:01 00:00:00")
    with morelike.open(tmp_path / "traps", tmp_path / "data", "none", workers=1) as images:
        search = images.search(classes={"deer": "a/2.jpg"}, seed=0)
        shown = [[f.path[:-4] for f in each.frames or [each]] for each in search.batch()]
        assert sorted(path for frames in shown for path in frames) == sorted([*times, "unset"])
        assert ["a/1", "a/2", "a/3"] in shown and ["a/4"] in shown and ["b/1"] in shown
        assert max(map(len, shown)) == 12
        [trigger] = [each for each in search.batch() if each.path in ("a/1.jpg", "a/3.jpg")]
        assert [frame.class_name for frame in trigger.frames] == [None, "deer", None]
        search.update(bursts=False)
        assert len(search.batch()) == 20 and not any(each.frames for each in search.batch())


def test_limited_to_a_detectors_boxes_it_sorts_by_what_is_in_them(tmp_path, command):
    paths = [f"{each}/{n}.png" for each in ("red", "blue") for n in range(6)]
    for seed, path in enumerate([*paths, "empty.png"]):
        ground = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
        frame = Image.fromarray(ground).resize((256, 256), Image.Resampling.NEAREST)
        if "/" in path:
            frame.paste(picture(seed, tint(path), (64, 64)), (128, 32))
        save(tmp_path / "traps" / path, frame)
    (boxes := tmp_path / "boxes.json").write_bytes(
        megadetector({p: [("1", 0.9, PATCH)] for p in paths})
    )
    place = tmp_path / "traps", tmp_path / "data"
    with morelike.open(*place, tiny_clip(tmp_path / "clip"), workers=1) as images:
        named = images.search(classes=["red", "blue"])
        assert all(each.by == "model" for each in named.results()), "names alone give a sorting"
        assert not command("import-boxes", boxes, place[0], "--data-dir", place[1]).code
        images.index()
        examples = {each: [f"{each}/0.png", f"{each}/1.png"] for each in ("red", "blue")}
        whole, cropped = (
            images.search(classes=examples, scope=scope) for scope in (None, {"detected": "animal"})
        )
        truth = {path: tint(path) for path in paths}
        assert {each.path: each.class_name for each in cropped.results()} == truth
        assert any(truth.get(e.path, e.class_name) != e.class_name for e in whole.results())
        cropped.export(tmp_path / "animals.concept")
        applied = {row["path"]: row["class"] for row in images.apply(tmp_path / "animals.concept")}
        assert applied == truth | {"empty.png": None}


def test_a_sorting_goes_by_its_classes_and_names_a_file_that_it_lacks(tmp_path, command):
    photos = write_photos(tmp_path / "photos", each=3)
    (photos / "red/broken.jpg").write_text("not a picture")
    place, said = (photos, "--data-dir", tmp_path / "d"), "1 file, first red/broken.jpg"
    assert said in command("sort", *place, "--from-folders", "").err
    assert command("searches", *place).out.endswith(b"  blue, green, red\n")
    assert (
        said in command("dataset", *place, "-s", "Blue, green, red", "-o", tmp_path / "s.csv").err
    )
