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
def opened(photos, model):
    settings = Settings(folder=photos, data_dir=photos.parent / "data", model=str(model), workers=1)
    with indexed(settings) as service:
        yield service.collection


def regions_of(collection):
    return collection.snapshots.current().sets[-1].regions


def read(collection, names):
    rows = collection.catalog.rows_at(names)
    return regions_of(collection).read(np.array([rows[name] for name in names]))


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

        stored = regions_of(collection).read(np.arange(4))
        assert stored.found.tolist() == [False, True, False, False]
        assert not stored.vectors[0].any()
        path.unlink()
        assert not regions_of(collection).read(np.arange(3)).found.any()


def test_images_that_have_a_vector_but_no_regions_are_not_embedded_again(photos, siglip):
    with opened(photos, siglip) as collection:
        database, record = collection.database, collection.database.fact(f"model:{siglip}")
        precision = record.pop("precisions")[0]
        del record["regions"]
        database.set_fact(f"model:{siglip}", record)  # as the first release left it
    with closing(sqlite3.connect(database.path)) as plain, plain:
        plain.execute("DELETE FROM checksums WHERE store LIKE 'regions%'")
    with opened(photos, siglip) as collection:
        assert regions_of(collection) is None
    save(photos / "new.png", picture(5))

    with opened(photos, siglip) as collection:
        assert read(collection, [*NAMES, "new.png"]).found.tolist() == [False] * 3 + [True]
        assert regions_of(collection).written(4).tolist() == [False] * 3 + [True]
        record = collection.database.fact(f"model:{siglip}")
        assert record["precisions"] == ["unrecorded", precision]


def test_a_model_without_regions_stores_none(photos, tmp_path):
    with opened(photos, tiny_clip(tmp_path / "clip")) as collection:
        assert regions_of(collection) is None
    assert list(tmp_path.glob("data/vectors/regions*")) == []
