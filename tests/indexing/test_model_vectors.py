"""Which pictures the model is shown, and whose vectors are searched."""

import shutil
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from morelike.encoders.pretrained import Model, locate
from morelike.errors import ConflictError, ModelError
from morelike.indexing import spool
from morelike.indexing.collection import open_collection
from morelike.searches.searches import Searches
from morelike.searches.settings import SearchSettings
from morelike.settings import Settings
from tests.models import stored_vectors, tiny_clip
from tests.pictures import picture, save, write_photos
from tests.server import run, wait_for

PICTURES = 24


class Shown:
    """Counts the pictures that reach the model, and holds them up while `may_run` is clear."""

    def __init__(self):
        self.count, self.may_run = 0, threading.Event()
        self.may_run.set()


@pytest.fixture
def shown(monkeypatch):
    shown, embed = Shown(), Model.embed_with_regions

    def counted(model, pixels, sizes):
        shown.count += len(pixels)
        shown.may_run.wait()
        return embed(model, pixels, sizes)

    monkeypatch.setattr(Model, "embed_with_regions", counted)
    monkeypatch.setattr(Model, "batch_size", 16)
    yield shown
    shown.may_run.set()


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", each=PICTURES // 3)


@pytest.fixture
def clip(tmp_path):
    return tiny_clip(tmp_path / "clip")


@contextmanager
def running(photos, model):
    data, name = photos.parent / "data", model and str(model)
    with open_collection(Settings(folder=photos, data_dir=data, model=name, workers=1)) as opened:
        opened.supervisor.start(keep_watching=False)
        yield opened


def finish(collection):
    wait_for(lambda: collection.status.state != "indexing")
    assert collection.status.fault is None
    return collection.snapshots.current()


def indexed(photos, model):
    with running(photos, model) as collection:
        return (
            stored_vectors(collection, ["red/0.jpg"]) if finish(collection).has("model") else None
        )


def test_each_file_is_read_once(photos, clip, shown):
    shown.may_run.clear()
    with running(photos, clip) as collection:
        wait_for(lambda: shown.count)
        shutil.rmtree(photos)
        shown.may_run.set()
        snapshot = finish(collection)

    assert (snapshot.has("model"), snapshot.count, shown.count) == (True, PICTURES, PICTURES)


def test_files_that_change_under_the_model_hold_nothing_up(photos, clip, shown, monkeypatch):
    monkeypatch.setattr(spool, "MAX_SPOOL_BYTES", Model.batch_size * 32 * 32 * 3)
    shown.may_run.clear()
    with running(photos, clip) as collection:
        wait_for(lambda: shown.count)
        late = [image.path for image in collection.catalog.images(np.arange(21, 24))]
        (photos / late[0]).unlink()
        (photos / late[1]).write_bytes(b"no picture")
        save(photos / late[2], picture(99), format="PNG")
        shown.may_run.set()
        snapshot = finish(collection)

        assert (snapshot.has("model"), snapshot.count) == (True, PICTURES - 2)
        assert [path for path, _ in collection.catalog.skipped(10, 0)] == [late[1]]
        source = locate(str(clip), None)
        expected = Model(source).embed_images(source.input.fit(picture(99))[None])
        assert stored_vectors(collection, [late[2]]) == pytest.approx(expected, abs=0.01)


def test_models_and_revisions_keep_their_own_vectors(photos, clip, shown, tmp_path):
    first = indexed(photos, clip)
    shutil.copytree(clip, tmp_path / "moved")
    retrained = indexed(photos, tiny_clip(clip, seed=1))
    assert shown.count == 2 * PICTURES
    assert abs(first @ retrained.T) < 0.9

    assert indexed(photos, "none") is None
    assert indexed(photos, None) is None
    assert (indexed(photos, clip) == retrained).all()
    assert shown.count == 2 * PICTURES

    assert indexed(photos, tmp_path / "moved") == pytest.approx(first, abs=0.01)
    assert shown.count == 2 * PICTURES


def test_a_phrase_never_meets_the_vectors_of_other_weights(photos, clip):
    with running(photos, clip) as collection:
        snapshot = finish(collection)
        tiny_clip(clip, seed=1)
        with pytest.raises(ModelError, match="has changed"):
            collection.embed_phrase("a fish", snapshot)

    with running(photos, None) as collection:
        assert finish(collection).features != snapshot.features
        with pytest.raises(ConflictError, match="has just changed"):
            collection.embed_phrase("a fish", snapshot)


def test_a_mistyped_model_is_not_remembered(photos, clip, tmp_path):
    first = indexed(photos, clip)

    assert indexed(photos, tmp_path / "typo") is None
    assert (indexed(photos, None) == first).all()


def test_a_few_new_pictures_wait_for_the_model_and_a_flood_does_not(photos, clip, shown):
    def add_and_look(collection, count):
        shown.count = 0
        shown.may_run.clear()
        for n in range(count):
            save(photos / f"{count}-{n}.jpg", picture(100 * count + n))
        collection.supervisor.rescan()
        wait_for(lambda: shown.count)
        snapshot = collection.snapshots.current()
        shown.may_run.set()
        return [(each.has("model"), each.count) for each in (snapshot, finish(collection))]

    with running(photos, clip) as collection:
        finish(collection)

        assert add_and_look(collection, 2) == [(True, PICTURES), (True, PICTURES + 2)]
        assert add_and_look(collection, 30) == [(False, PICTURES + 32), (True, PICTURES + 32)]


def test_closing_waits_for_the_model_to_end_its_batch(photos, clip, shown):
    shown.may_run.clear()
    before = set(threading.enumerate())
    with running(photos, clip):
        wait_for(lambda: shown.count)
        threading.Timer(4, shown.may_run.set).start()
    assert shown.may_run.is_set() and shown.count < PICTURES
    assert not [
        t for t in set(threading.enumerate()) - before if t.name in ("scanning", "embedding")
    ]


def test_a_phrase_that_fails_leaves_the_model_at_work(photos, clip, shown):
    (clip / "tokenizer.json").write_text("{")
    with running(photos, clip) as collection:
        finish(collection)
        searches = Searches(collection)
        search = searches.create(SearchSettings(text="red"))
        search.batch()
        assert "The phrase is not in use" in searches.queries.notice(search.record, search.snapshot)
        save(photos / "new.jpg", picture(77))
        collection.supervisor.rescan()
        snapshot = finish(collection)
    assert (snapshot.has("model"), snapshot.count) == (True, PICTURES + 1)


def test_a_one_off_search_leaves_the_collection_its_model(photos, clip):
    indexed(photos, clip)
    place = (photos, "--data-dir", photos.parent / "data")
    assert run("search", *place, "--like", photos / "red/0.jpg", "--model", "none").returncode == 0
    with running(photos, None) as collection:
        assert collection.status.model.name == str(clip)
