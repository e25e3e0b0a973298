"""A whole folder that moves or goes away, with the default data folder."""

import shutil

import pytest

from morelike.library.location import data_folder_for
from morelike.settings import Settings
from tests.pictures import picture, save, write_comment, write_photos
from tests.searching import Search, ids
from tests.server import Server, run, wait_for


def state(server):
    return server.get("/api/status")["state"]


def test_labels_survive_a_move_an_absence_and_an_empty_mount(tmp_path):
    env = {"MORELIKE_DATA_HOME": tmp_path / "home"}
    old, new, away = write_photos(tmp_path / "old", each=3), tmp_path / "new", tmp_path / "away"
    with Server(old, None, env=env) as server:
        search, images = Search(server, batch_size=5), ids(server)
        search.answer_batch(lambda path: path.startswith("red"))
        labels, results = search.labels(), search.results()

    old.rename(new)
    with Server(new, None, env=env) as server:
        assert (ids(server), search.on(server).labels()) == (images, labels)
        new.rename(away)
        wait_for(lambda: state(server) == "offline")
        assert "Nothing has been erased" in server.get("/api/status")["message"]

    with Server(new, None, env=env) as server:
        assert (state(server), search.on(server).labels()) == ("offline", labels)
        new.mkdir()
        server.post("/api/rescan")
        assert server.wait_ready()["state"] == "offline"
        new.rmdir()
        away.rename(new)
        wait_for(lambda: state(server) == "ready")
        assert (search.labels(), search.results()) == (labels, results)


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    place = tmp_path_factory.mktemp("indexed")
    photos = write_photos(place / "photos", each=3)
    outcome = run("index", photos, "--model", "none", env={"MORELIKE_DATA_HOME": place / "home"})
    assert outcome.returncode == 0, outcome.stderr
    return place


@pytest.fixture
def moved(indexed, tmp_path):
    """The indexed photos at a new place, and none at the old."""
    (indexed / "photos").rename(indexed / "aside")
    yield shutil.copytree(indexed / "aside", tmp_path / "moved")
    (indexed / "aside").rename(indexed / "photos")


def is_recognised(indexed, folder):
    return data_folder_for(folder, Settings(data_home=indexed / "home")).exists()


def test_a_folder_is_recognised_after_every_file_was_tagged(indexed, moved):
    for path in moved.rglob("*.jpg"):
        write_comment(path)
    assert is_recognised(indexed, moved)


def test_a_folder_is_recognised_after_every_file_was_renamed(indexed, moved):
    for number, path in enumerate(list(moved.rglob("*.jpg"))):
        path.rename(moved / f"IMG_{number}.jpg")
    assert is_recognised(indexed, moved)


def test_other_pictures_with_the_same_names_are_another_collection(indexed, moved):
    for number, path in enumerate(moved.rglob("*.jpg")):
        save(path, picture(100 + number))
    assert not is_recognised(indexed, moved)


def test_a_few_of_its_pictures_are_another_collection(indexed, moved):
    assert not is_recognised(indexed, moved / "red")


def test_a_copy_is_another_collection_while_the_original_stands(indexed, tmp_path):
    assert not is_recognised(indexed, shutil.copytree(indexed / "photos", tmp_path / "copy"))


def test_the_original_keeps_its_labels_after_a_copy_stood_in_for_it(tmp_path):
    env = {"MORELIKE_DATA_HOME": tmp_path / "home", "MORELIKE_MODEL": "none"}
    original = write_photos(tmp_path / "original", each=1)
    run("index", original, env=env)
    original.rename(tmp_path / "spare")
    run("index", tmp_path / "spare", env=env)
    shutil.copytree(tmp_path / "spare", original)
    assert is_recognised(tmp_path, original)
