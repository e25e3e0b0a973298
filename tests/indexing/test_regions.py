"""Regions are stored beside a model's vectors, from the same pass, and never wrongly."""

import sqlite3
from contextlib import closing, contextmanager

import numpy as np
import pytest
from PIL import Image

from morelike.encoders.pretrained import Model, locate
from morelike.service.opening import indexed
from morelike.settings import Settings
from morelike.vectors import region_codes
from tests.models import cosines, tiny_clip, tiny_model
from tests.pictures import picture, save
from tests.stored_regions import stored_regions

NAMES = ["0.png", "1.png", "2.png"]


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    tiny_model("Siglip", folder := tmp_path_factory.mktemp("siglip"))
    return folder


@pytest.fixture
def photos(tmp_path):
    for seed, name in enumerate(NAMES):
        save(tmp_path / "photos" / name, picture(seed).resize((120, 60)))
    return tmp_path / "photos"


@contextmanager
def opened(photos, model, **how):
    settings = Settings(folder=photos, data_dir=photos.parent / "data", model=str(model), workers=1)
    with indexed(settings, **how) as service:
        yield service.collection


def regions_of(collection):
    return collection.snapshots.current().sets[-1].regions


def read(collection, names):
    rows = collection.catalog.rows_at(names)
    return stored_regions(regions_of(collection), np.array([rows[name] for name in names]))


@pytest.mark.parametrize("size", [768, 7])
def test_half_a_byte_a_value_keeps_vectors_and_boxes(size):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(3, 1, size)) + 0.7 * random.normal(size=(3, 38, size))
    vectors[2] = vectors[2, 0]  # as of a blank image
    vectors = (vectors / np.linalg.norm(vectors, axis=2, keepdims=True)).astype(np.float32)
    boxes = random.uniform(0, 0.5, (3, 38, 4)).astype(np.float32)

    codes = region_codes.encode(vectors, boxes)

    records = codes.view(region_codes.record_type(38, size)).ravel()
    assert codes.shape[1] <= 16_000
    assert np.linalg.norm(region_codes.vectors_of(records) - vectors, axis=2).max() < 0.15
    assert region_codes.boxes_of(records) == pytest.approx(boxes, abs=1.5 / 255)


def test_each_image_has_the_regions_of_its_present_pixels(photos, siglip):
    with opened(photos, siglip) as collection:
        assert read(collection, NAMES).found.all()
    save(photos / "1.png", image := picture(9).resize((60, 150)))
    model = Model(locate(str(siglip), None))
    expected = model.embed_with_regions(model.source.input.fit(image)[None], [image.size])

    with opened(photos, siglip) as collection:
        stored = read(collection, ["1.png"])
        assert collection.database.fact(f"model:{siglip}")["precisions"] == [model.precision()]

    assert cosines(expected.regions, stored.vectors).min() > 0.99
    assert stored.boxes == pytest.approx(expected.boxes, abs=1.5 / 255)


def test_a_file_that_changes_without_the_model_loses_its_regions(photos, siglip):
    with opened(photos, siglip) as collection:
        [row] = collection.catalog.rows_at(["1.png"]).values()
    save(photos / "1.png", picture(1).resize((120, 60)), exif=_turned())
    with opened(photos, "none") as collection:
        assert collection.catalog.rows_at(["1.png"]) == {"1.png": row}
        query = "SELECT row FROM checksums WHERE store LIKE 'regions%'"
        assert {each for (each,) in collection.database.execute(query)} == {0, 1, 2} - {row}


def _turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


def test_damaged_regions_are_absent(photos, siglip):
    with opened(photos, siglip) as collection:
        [path] = photos.parent.glob("data/vectors/regions-*.bin")
        contents = bytearray(path.read_bytes())
        contents[100] ^= 1
        path.write_bytes(contents[:-1])

        stored = stored_regions(regions_of(collection), np.arange(4))
        assert stored.found.tolist() == [False, True, False, False]
        path.unlink()
        assert not stored_regions(regions_of(collection), np.arange(3)).found.any()


def _as_the_first_release_left_it(photos, model):
    with opened(photos, model) as collection:
        database, record = collection.database, collection.database.fact(f"model:{model}")
        del record["regions"], record["precisions"]
        database.set_fact(f"model:{model}", record)
    with closing(sqlite3.connect(database.path)) as plain, plain:
        plain.execute("DELETE FROM checksums WHERE store LIKE 'regions%'")


def test_an_earlier_collection_gains_regions_and_keeps_its_vectors(photos, siglip, monkeypatch):
    _as_the_first_release_left_it(photos, siglip)
    [vectors] = photos.parent.glob("data/vectors/model-*.bin")
    written = vectors.stat().st_mtime_ns

    monkeypatch.setattr("morelike.indexing.supervisor.MAX_REGIONS_IN_PASSING", 2)
    with opened(photos, siglip, in_passing=True) as collection:
        assert regions_of(collection) is None
        assert collection.snapshots.current().count == 3

    with opened(photos, siglip) as collection:
        assert read(collection, NAMES).found.all()
        assert collection.snapshots.current().regions.counts.all()
    assert vectors.stat().st_mtime_ns == written


def test_regions_that_were_lost_are_made_again(photos, siglip):
    with opened(photos, siglip) as collection:
        [path] = photos.parent.glob("data/vectors/regions-*.bin")
        path.write_bytes(path.read_bytes()[:-1])
    with opened(photos, siglip) as collection:
        assert read(collection, NAMES).found.all()


def test_a_model_without_regions_stores_none(photos, tmp_path):
    with opened(photos, tiny_clip(tmp_path / "clip")) as collection:
        assert regions_of(collection) is None
    assert list(tmp_path.glob("data/vectors/regions*")) == []
