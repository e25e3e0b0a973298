"""No other account can read what a data folder holds."""

import os
import stat

import numpy as np

from tests.pictures import write_photos
from tests.searching import Search, ids
from tests.server import Server, run

EMPTY_OR_A_COUNT = (".lock", ".commits")


def readable_by_others(folder):
    """The files that the group or anyone can reach from `folder`, and read."""
    found = set()
    for path in folder.iterdir():
        mode = path.stat().st_mode
        if path.is_dir() and mode & 0o011:
            found |= readable_by_others(path)
        elif path.is_file() and mode & 0o044 and path.suffix not in EMPTY_OR_A_COUNT:
            found.add(path)
    return found


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def serve(photos, data):
    return Server(photos, data, before_start=lambda: os.umask(0o022))


def use(server):
    image = ids(server)["red/0.jpg"]
    Search(server, examples=[image])
    assert server.http.get(f"/api/images/{image}/thumbnail").is_success


def test_a_data_folder_is_private_and_an_open_one_is_closed(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=1), tmp_path / "data"
    data.mkdir(mode=0o755)
    for _ in range(2):
        with serve(photos, data) as server:
            use(server)
            assert mode_of(data) == 0o700
            assert {mode_of(path) for path in data.glob("morelike.db*")} == {0o600}
        for path in [data, *data.rglob("*")]:
            path.chmod(0o755 if path.is_dir() else 0o644)


def test_among_the_pictures_only_its_own_files_are_made_private(tmp_path):
    photos = write_photos(tmp_path / "photos", each=1)
    before = readable_by_others(photos), mode_of(photos)
    with serve(photos, photos) as server:
        use(server)
        assert (readable_by_others(photos), mode_of(photos)) == before


def test_imported_vectors_are_private_in_a_shared_folder(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(2, 8, dtype=np.float32))
    (tmp_path / "paths.txt").write_text("a.jpg\nb.jpg\n")
    before = readable_by_others(tmp_path)
    files = (tmp_path / "vectors.npy", tmp_path / "paths.txt")
    assert run("import-vectors", *files, "--root", tmp_path, "--data-dir", tmp_path).returncode == 0
    assert readable_by_others(tmp_path) == before
