"""A whole folder that moves or goes away, with the default data folder."""

import shutil

import numpy as np
import pytest

from morelike.catalog.location import data_folder_for
from morelike.settings import Settings
from tests.pictures import picture, save, write_comment, write_photos
from tests.searching import Search, ids, rescan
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


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MORELIKE_DATA_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def other_pictures(folder):
    """The names that `write_photos` gives, on other pictures."""
    for number, path in enumerate(write_photos(folder, each=2).rglob("*.jpg")):
        save(path, picture(100 + number))
    return folder


def test_a_damaged_collection_is_refused_after_a_move_and_holds_no_other_up(
    home, command, tmp_path
):
    command("index", write_photos(tmp_path / "old", each=2))
    (database,) = home.glob("*/morelike.db")
    database.write_bytes(bytes(100) + database.read_bytes()[100:])
    refusal = command("index", (tmp_path / "old").rename(tmp_path / "new"))
    assert refusal.code == 1 and f"{database} is damaged" in refusal.err
    assert command("index", other_pictures(tmp_path / "unrelated")).code == 0


def test_disks_that_take_turns_at_one_path_are_each_a_collection(home, command, tmp_path):
    mount, other = write_photos(tmp_path / "mount", each=2), other_pictures(tmp_path / "other")

    def swap():
        mount.rename(tmp_path / "aside")
        other.rename(mount)
        (tmp_path / "aside").rename(other)

    command("index", mount)
    (first,) = home.iterdir()
    with Server(mount, first, env={"MORELIKE_WATCH": 0}) as server:
        before = ids(server)
        swap()
        status = rescan(server)
        assert status["state"] == "offline" and "another disk" in status["message"]
        assert ids(server) == before
    assert "another disk" in command("index", mount, "--data-dir", first).err
    assert command("index", mount).code == 0
    assert data_folder_for(mount, Settings()) != first
    swap()
    assert data_folder_for(mount, Settings()) == first
    swap()
    assert run("index", mount, "--data-dir", first, env={"MORELIKE_SAME_FOLDER": 1}).returncode == 0
    assert command("index", mount, "--data-dir", first).code == 0


@pytest.mark.parametrize("files_in_reach", [True, False])
def test_file_names_alone_take_no_imported_collection_over(home, command, tmp_path, files_in_reach):
    root, away = tmp_path / "root", tmp_path / "away"
    write_photos(root if files_in_reach else away, each=2)
    np.save(tmp_path / "v.npy", np.eye(6, 16))
    paths = (f"{tint}/{n}.jpg" for tint in ("red", "green", "blue") for n in range(2))
    (tmp_path / "p.txt").write_text("\n".join(paths))
    command("import-vectors", tmp_path / "v.npy", tmp_path / "p.txt", "--root", root)
    (imported,) = home.iterdir()
    if files_in_reach:
        root.rename(away)
        assert data_folder_for(other_pictures(tmp_path / "other"), Settings()) != imported
        assert data_folder_for(away, Settings()) == imported
    else:
        assert f"--data-dir {imported}" in command("index", away).err
