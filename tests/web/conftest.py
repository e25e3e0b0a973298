import pytest

from tests.pictures import write_photos
from tests.searching import ids
from tests.server import Server


@pytest.fixture(scope="session")
def tinted(tmp_path_factory):
    """A server on 12 red, 12 green and 12 blue pictures, which no test may change."""
    place = tmp_path_factory.mktemp("tinted")
    with Server(write_photos(place / "photos"), place / "data") as server:
        server.folder, server.ids = place / "photos", ids(server)
        yield server
