"""The formats' public test files, through a real server."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.needs import shared_data
from tests.pictures import picture, save
from tests.searching import ids
from tests.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(shared_data("formats"), tmp_path_factory.mktemp("data")) as running:
        yield running


def test_all_are_indexed_but_the_one_that_is_cut_short(server):
    assert len(ids(server)) == 274
    assert [each["path"] for each in server.items("/api/skipped")] == ["pillow/ultrahdr.jpg"]


@pytest.mark.parametrize("shape", ["Landscape", "Portrait"])
def test_the_eight_orientations_give_the_same_picture(server, shape):
    found, pictures = ids(server), []
    for number in range(1, 9):
        image = found[f"exif-orientation/{shape}_{number}.jpg"]
        data = server.http.get(f"/api/images/{image}/thumbnail").content
        pictures.append(np.asarray(Image.open(io.BytesIO(data)).reduce(8), float))
    assert max(np.abs(each - pictures[0]).mean() for each in pictures) < 3


def test_no_picture_vanishes_and_no_other_file_is_listed(tmp_path):
    root = tmp_path / "pictures"
    for seed, name in enumerate(["scan.jp2", "frame.ppm", "texture.rgb"]):
        save(root / name, picture(seed))
    unread = {"logo.svg": b"<svg/>", "art.xcf": b"gimp xcf v011\0", "sky.exr": b"v/1\1\2\0\0\0"}
    others = {"ride.fit": b"\x0e\x10..\0\0\0\0.FIT", "board.gbr": b"G04 copper*", "a.pdf": b"%PDF"}
    for name, data in (unread | others).items():
        (root / name).write_bytes(data)
    with Server(root, tmp_path / "data", "--workers", 1) as server:
        assert ids(server).keys() == {"scan.jp2", "frame.ppm", "texture.rgb"}
        assert {each["path"] for each in server.items("/api/skipped")} == unread.keys()
