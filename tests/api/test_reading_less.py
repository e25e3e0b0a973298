"""What is read piece by piece, or from the nearer end, equals what is read whole."""

import shutil

import numpy as np
import pytest

import morelike
from morelike.service.labels import NewLabels
from morelike.service.opening import indexed, visiting
from morelike.service.searches import Start
from morelike.settings import Settings

COUNT = 23


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("data")
    for number, picture in enumerate(sorted(morelike.SAMPLE_IMAGES.rglob("*.jpg"))[:COUNT]):
        (place := folder / "ab"[number % 2]).mkdir(exist_ok=True)
        shutil.copy(picture, place / f"{number}.jpg")
    shutil.copy(folder / "a/2.jpg", folder / "b/a copy.jpg")
    with indexed(settings := Settings(folder=folder, data_dir=data, model="none")):
        return settings


@pytest.fixture
def service(settings):
    with visiting(settings, only_reads=False) as service:
        yield service


@pytest.mark.parametrize("folder", ["", "b"])
def test_every_page_of_images_is_a_slice_of_the_whole(service, folder):
    whole = service.images.list_images(folder=folder).items
    assert len(whole) == (12 if folder else COUNT)
    for offset in range(COUNT + 3):
        assert service.images.list_images(5, offset, folder).items == whole[offset : offset + 5]


def test_labels_that_were_kept_up_equal_those_read_afresh(service, settings):
    ids, rng = [image.id for image in service.images.list_images().items], np.random.default_rng(0)
    search = service.searches.create_search(Start(examples=ids[:1])).id
    for step in range(20):
        answers = rng.choice(["relevant", "irrelevant", "skip", None], 4)
        given = zip(rng.choice(ids[:10], 4, replace=False), answers, strict=True)
        labels = NewLabels(labels=[{"image": image, "label": label} for image, label in given])
        with visiting(settings, only_reads=False) as other:
            if step % 7 == 6:
                other.labels.undo_round(search)
            (service if step % 2 else other).labels.add_labels(search, labels)
            assert service.labels.list_labels(search) == other.labels.list_labels(search)
