from types import SimpleNamespace

import pytest

from morelike.paths import escape
from tests.exports.names import AWKWARD
from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids
from tests.server import Server


@pytest.fixture(scope="session")
def album(tmp_path_factory):
    """A running server on red, green and blue pictures, some with awkward names."""
    home = tmp_path_factory.mktemp("album")
    root, data = write_photos(home / "photos"), home / "data"
    for number, name in enumerate(AWKWARD):
        save(root / name, picture(100 + number, "blue"), format="JPEG")
    (root / "red" / "0 copy.jpg").write_bytes((root / "red" / "0.jpg").read_bytes())
    save(
        root / "red" / "1.DNG", picture(50, "red"), format="PNG"
    )  # paired by name, read by content
    with Server(root, data, "--workers", 1, env={"MORELIKE_WATCH": "false"}) as server:
        place = (root, "--data-dir", data)
        yield SimpleNamespace(root=root, data=data, place=place, server=server, ids=ids(server))


@pytest.fixture
def reds(album):
    """Has learnt red from four pictures of each tint."""
    search = Search(album.server, seed=1)
    search.mark(
        {
            album.ids[f"{tint}/{n}.jpg"]: "relevant" if tint == "red" else "irrelevant"
            for tint in ("red", "green", "blue")
            for n in range(4)
        }
    )
    return search


@pytest.fixture
def awkward(album):
    """Has every awkward name marked relevant."""
    return Search(album.server, examples=[album.ids[escape(name)] for name in AWKWARD])
