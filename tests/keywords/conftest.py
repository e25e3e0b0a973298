import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

import morelike
from tests.decoding.cards import dng
from tests.pictures import picture, save, write_photos


@pytest.fixture(scope="session")
def _library(tmp_path_factory):
    home = tmp_path_factory.mktemp("library")
    root = write_photos(home / "photos", each=6)
    for name, seed in (("pair/IMG_1", 70), ("pair/IMG_2", 71)):
        save(root / f"{name}.JPG", picture(seed), "2021:03:04 05:06:07")
    (root / "pair/IMG_1.NEF").write_bytes(dng(np.asarray(picture(70))))
    (root / "pair/IMG_2.DNG").write_bytes(dng(np.asarray(picture(71))))
    save(root / "pair/IMG_1.png", picture(72, "blue"))
    with morelike.open(root, home / "data", "none", progress=False, workers=1) as images:
        yield SimpleNamespace(root=root, images=images, place=(root, "--data-dir", home / "data"))


@pytest.fixture
def library(_library):
    """Six pictures of each tint, and two RAW and JPEG pairs. A PNG has the name of one."""
    yield _library
    for path in list(_library.root.rglob("*.[xX][mM][pP]")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    with closing(sqlite3.connect(_library.place[2] / "morelike.db")) as database:
        database.executescript("DELETE FROM written_sidecars; DELETE FROM sidecar_changes")


@pytest.fixture
def reds(library):
    search = library.images.search(seed=1)
    tints = ("red", "green", "blue")
    search.label({f"{tint}/{n}.jpg": tint == "red" for tint in tints for n in range(3)})
    search.label({"pair/IMG_1.JPG": False, "pair/IMG_2.JPG": False})
    search.label({f"red/{n}.jpg": True for n in range(6)})
    assert {match.path for match in search.matches()} == {f"red/{n}.jpg" for n in range(6)}
    return search
