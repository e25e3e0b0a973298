"""A collection that the first release indexed, with pictures that it misread."""

import csv
import json
import tarfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from morelike.encoders.pretrained import Model
from morelike.indexing import indexer
from morelike.indexing.collection import open_collection
from morelike.settings import Settings
from tests.models import need_models, stored_vectors
from tests.server import run, wait_for


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("misread.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def before(old):
    return json.loads((old / "expected.json").read_text())


@contextmanager
def scanned(old, data="data", model="none"):
    settings = Settings(folder=old / "photos", data_dir=old / data, model=str(model), workers=1)
    with open_collection(settings) as collection:
        collection.supervisor.start(keep_watching=False)
        wait_for(lambda: collection.status.state != "indexing")
        assert collection.status.fault is None
        yield collection


def images_at(collection, paths):
    rows = collection.catalog.rows_at(paths)
    return collection.catalog.images(rows[path] for path in paths)


def under(before, *folders):
    return [path for path in before["ids"] if path.startswith(folders)]


def looks(collection, paths):
    images, vectors = images_at(collection, paths), collection.snapshots.current().vectors
    shown = [(i.width, i.height, collection.pictures.thumbnail(i)) for i in images]
    return shown, vectors.take(np.array([image.row for image in images]))


def assert_as_if_new(collection, old, paths):
    with scanned(old, "new data") as new:
        (shown, vectors), (expected, expected_vectors) = looks(collection, paths), looks(new, paths)
    assert shown == expected
    np.testing.assert_allclose(vectors, expected_vectors, atol=0.01)


def test_misread_pictures_are_mended_and_keep_their_ids_and_labels(old, before):
    paths = under(before, "wrong/", "right/")
    with scanned(old) as collection:
        assert [i.id for i in images_at(collection, paths)] == [before["ids"][p] for p in paths]
        assert_as_if_new(collection, old, paths)
        assert len(images_at(collection, ["unread/no extension", "unread/headless.dib"])) == 2
    place = [old / "photos", "--data-dir", old / "data"]
    marked = csv.DictReader(run("export", *place, "-s", "old", "--marked").stdout.splitlines())
    assert {row["path"] for row in marked} == set(under(before, "wrong/"))


def test_a_picture_that_was_away_is_mended_when_it_is_back(old, before):
    (old / "photos/wrong").rename(old / "away")
    with scanned(old):
        (old / "away").rename(old / "photos/wrong")
    with scanned(old) as collection:
        assert_as_if_new(collection, old, under(before, "wrong/"))


def test_a_pair_that_was_two_images_becomes_one_unless_that_would_cost_a_label(old, before):
    kept = {"neither": "neither.jpg", "jpeg": "jpeg.jpg", "raw": "RAW/raw.dng"}
    with scanned(old) as collection:
        for name, path in kept.items():
            jpeg, raw = images_at(collection, [f"pairs/{name}.jpg", f"pairs/RAW/{name}.dng"])
            assert jpeg.id == raw.id == before["ids"][f"pairs/{path}"]
            assert (jpeg.path, jpeg.companions) == (f"pairs/{name}.jpg", [f"pairs/RAW/{name}.dng"])
        labelled = images_at(collection, list(before["labels"]))
        assert [image.id for image in labelled] == [before["ids"][p] for p in before["labels"]]
        assert collection.snapshots.current().count == len(before["ids"]) - len(kept) + 2


def test_cameras_files_are_not_decoded_again_and_nothing_is_twice(old, monkeypatch):
    read, job = [], indexer.Job
    monkeypatch.setattr(indexer, "Job", lambda path, *more: read.append(path) or job(path, *more))
    with scanned(old):
        assert old / "photos/right/photo.png" in read
        assert old / "photos/right/photo.jpg" not in read
        assert not [path for path in read if path.suffix == ".dng"]
    read.clear()
    with scanned(old):
        assert not read


def test_only_what_looks_different_is_embedded_again_and_old_concepts_apply(
    old, before, monkeypatch
):
    need_models()
    batches, embed = [], Model.embed_with_regions
    monkeypatch.setattr(
        Model, "embed_with_regions", lambda m, p, s: batches.append(len(p)) or embed(m, p, s)
    )
    wrong = under(before, "wrong/")
    with scanned(old, model=old / "clip") as collection:
        vectors = stored_vectors(collection, wrong)
    assert sum(batches) == len(wrong) + 3  # and two never read, and a JPEG that joined its RAW
    with scanned(old, "new data", old / "clip") as new:
        np.testing.assert_allclose(vectors, stored_vectors(new, wrong), atol=0.01)

    applied = run("apply", old / "old.concept", old / "photos", "--data-dir", old / "data")
    assert applied.returncode == 0, applied.stderr
    assert "wrong/" in applied.stdout
