import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest

import morelike
from tests.decoding.cards import WRITERS, card
from tests.library import exif, write_library, xmp
from tests.needs import need
from tests.pictures import picture, save
from tests.searching import rescan
from tests.server import COMMAND, Server, environment, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = write_library(tmp_path_factory.mktemp("library"))
    with Server(folder, tmp_path_factory.mktemp("data"), "--workers", 1) as server:
        server.folder = folder
        yield server


def details(server, path, *names):
    [image] = server.get("/api/images", path=path)["items"]
    return tuple(image[name] for name in names)


def test_the_watcher_sees_a_sidecar_come_change_and_go(server):
    def becomes(*expected):
        wait_for(lambda: details(server, "red/2.jpg", "rating", "taken_at") == expected, 30)

    sidecar = server.folder / "red/2.XMP"
    sidecar.write_bytes(xmp({"xmp:Rating": 5, "exif:DateTimeOriginal": "1987-08-09T10:00"}))
    becomes(5, "1987-08-09T10:00:00")
    assert server.post("/api/limits", {"taken_to": "1990-01-01"})["images"] == 1
    sidecar.write_bytes(xmp({"xmp:Rating": 0}))
    becomes(0, "2020-05-03T12:00:00")
    sidecar.unlink()
    becomes(2, "2020-05-03T12:00:00")


def test_sidecars_win_and_the_files_of_one_image_add_up(server):
    folder, own = server.folder, xmp({"dc:subject": ["removed"], "xmp:Rating": 1})
    save(folder / "pair/a.jpg", picture(50), exif=exif("2021:03:04 05:06:07"), xmp=own)
    corrected = {"dc:subject": ["kept"], "exif:DateTimeOriginal": "2021-03-04T09:06:07"}
    (folder / "pair/a.jpg.xmp").write_bytes(xmp(corrected))
    rescan(server)
    names = ("taken_at", "rating", "keywords", "companions", "place")
    assert details(server, "pair/a.jpg", *names) == ("2021-03-04T09:06:07", 1, ["kept"], [], None)

    # The RAW still finds its JPEG, by the time in their files.
    (folder / "pair/a.dng").write_bytes(WRITERS["camera.dng"](card()))
    (folder / "pair/a.xmp").write_bytes(xmp({"dc:subject": ["raw"], "xmp:Rating": 4}))
    shutil.copy(folder / "pair/a.jpg", folder / "pair/album.jpg")
    place = {"latitude": 1.5, "longitude": 2.5}
    (folder / "pair/album.jpg.suppl.json").write_text(json.dumps({"geoData": place}))
    (folder / "pair/album.xmp").write_bytes(xmp({"dc:subject": []}))
    rescan(server)
    expected = ("2021-03-04T09:06:07", 4, ["kept", "raw"], ["pair/a.dng"], place)
    assert details(server, "pair/a.jpg", *names) == expected


def test_an_imported_collection_is_read_when_asked(server, tmp_path, command):
    (tmp_path / "paths.txt").write_text("red/4.jpg\ngreen/5.jpg\nlost.jpg\n")
    np.save(tmp_path / "vectors.npy", np.eye(3))
    files, data = (tmp_path / "vectors.npy", tmp_path / "paths.txt"), tmp_path / "data"
    command("import-vectors", *files, "--root", server.folder, "--data-dir", data)
    assert "of 2 images" in command("read-metadata", server.folder, "--data-dir", data).err
    with morelike.open(server.folder, data, progress=False) as images:
        assert [(i.rating, i.keywords) for i in images] == [(-1, ["Owl"]), (None, []), (4, [])]


def test_an_excluded_picture_loses_its_place_until_it_is_back(tmp_path):
    folder, places = write_library(tmp_path / "library"), []
    for change in ({}, {"exclude": ["red"]}, {"unexclude": ["red"]}):
        with morelike.open(folder, tmp_path / "data", "none", progress=False, workers=1, **change):
            pass
        with closing(sqlite3.connect(tmp_path / "data/morelike.db")) as database:
            places += database.execute("SELECT count(latitude) FROM images").fetchone()
    assert places == [12, 6, 12]


def test_a_picture_that_is_moved_into_an_excluded_folder_shows_no_place(tmp_path):
    folder = write_library(tmp_path / "library")
    with Server(folder, tmp_path / "data", "--exclude", "private") as server:
        image = next(each for each in server.items("/api/images") if each["place"])
        (folder / "private").mkdir()
        (folder / image["path"]).rename(folder / "private/home.jpg")
        server.post("/api/rescan")
        wait_for(lambda: server.get(f"/api/images/{image['id']}")["missing"])
        gone = server.get(f"/api/images/{image['id']}")
    assert (gone["place"], gone["camera"], gone["keywords"]) == (None, None, [])


def test_a_better_reader_decodes_nothing_and_an_unchanged_scan_opens_nothing(tmp_path, command):
    need(shutil.which("strace"), "strace is not installed")
    folder, data = write_library(tmp_path / "library"), tmp_path / "data"
    arguments = ["index", folder, "--data-dir", data]

    def stored(change="SELECT 1"):
        with closing(sqlite3.connect(data / "morelike.db")) as database, database:
            database.execute(change)
            return database.execute("SELECT * FROM images").fetchall()

    assert command(*arguments).code == 0
    before, vectors = stored(), {file: file.stat().st_mtime_ns for file in data.glob("vectors/*")}
    stored("UPDATE images SET metadata_version = 0, camera = NULL, rating = NULL, keywords = NULL")
    assert command(*arguments).code == 0
    assert stored() == before
    assert vectors and vectors == {file: file.stat().st_mtime_ns for file in vectors}

    traced = ["strace", "-f", "--seccomp-bpf", "-e", "trace=openat", "-o", tmp_path / "log"]
    env = environment({"MORELIKE_MODEL": "none"})
    subprocess.run([*traced, *COMMAND, *arguments], env=env, check=True, capture_output=True)
    opened = [line for line in (tmp_path / "log").read_text().splitlines() if f"{folder}/" in line]
    assert opened and all("O_DIRECTORY" in line for line in opened)
