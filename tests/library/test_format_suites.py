"""The formats' public test files, through a real server."""

import io

import numpy as np
import pytest
from PIL import Image

from tests.needs import shared_data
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
