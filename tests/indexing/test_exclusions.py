"""What is excluded stays out, for every later command, until it is lifted."""

import os

import numpy as np
import pytest

from morelike.errors import InvalidError
from morelike.scanning.exclusions import Exclusions, read_pattern
from morelike.scanning.walk import Walk
from tests.pictures import picture, save, write_photos
from tests.searching import Search, ids, rescan
from tests.server import Server, run

KINDS = ("thumbnail", "preview", "original")
PATHS = {
    "private/a.jpg",
    "2020/private/b.jpg",
    "Trip [2020]/c.jpg",
    "Trip 2/d.jpg",
    "2020/[old] scans/e.jpg",
    "cafe\u0301/f.jpg",
    "caf\\xe9/g.jpg",
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    root = tmp_path / "photos [all]"
    for path in PATHS:
        file = root / path.replace("\\xe9", os.fsdecode(b"\xe9"))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (tmp_path / "alias").symlink_to(root)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return root


def walked(root, pattern):
    return {file.path for listing in Walk(root, [pattern]) for file in listing.files}


@pytest.mark.parametrize(
    ("given", "excluded"),
    [
        ("{root}/private", "a"),
        ("{root}/private/", "a"),
        ("{root}/2020/../private/**", "a"),
        ("{root}/*/private", "b"),
        ("{root}/**/private", "ab"),
        ("{root}/2020/private/b.jpg", "b"),
        ("~/alias/private", "a"),
        ("alias/private", "a"),
        ("./photos [all]/private", "a"),
        ("private", "ab"),
        ("/private", "ab"),
        ("./2020/private/", "b"),
        ("Trip [2020]", "c"),
        ("{root}/Trip [2020]", "c"),
        ("Trip [[]2020]", "c"),
        ("Trip [2020]/*.jpg", "cd"),
        ("[OLD] scans", "e"),
        ("[a-c].jpg", "abc"),
        ("caf\u00e9", "f"),
        (os.fsdecode(b"caf\xe9"), "g"),
    ],
)
def test_each_way_of_naming_a_place_excludes_it(root, given, excluded):
    pattern = read_pattern(given.format(root=root), root)
    expected = {path for path in PATHS if path[-5] in excluded}
    assert PATHS - walked(root, pattern) == expected
    assert set(filter(Exclusions(root, [pattern]).covers, PATHS)) == expected


@pytest.mark.parametrize("given", ["{root}", ".", "/", "~", "~/misspelt/private", "../private"])
def test_a_path_that_is_not_inside_the_folder_is_refused(root, given):
    with pytest.raises(InvalidError, match="Cannot exclude"):
        read_pattern(given.format(root=root), root)


def test_a_link_does_not_lead_round_an_exclusion(root):
    (root / "shortcut.jpg").symlink_to(root / "private/a.jpg")
    assert "shortcut.jpg" in walked(root, "other")
    assert "shortcut.jpg" not in walked(root, "private")


def statuses(server, image):
    return [server.http.get(f"/api/images/{image}/{kind}").status_code for kind in KINDS]


def morelike(command, photos, data, *options):
    outcome = run(command, photos, "--data-dir", data, *options, env={"MORELIKE_MODEL": "none"})
    assert outcome.returncode == 0, outcome.stderr
    return outcome


def test_an_exclusion_lasts_through_other_commands_and_a_move_until_it_is_lifted(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=2), tmp_path / "data"
    with Server(photos, data) as server:
        before = ids(server)
        search, hidden = Search(server, examples=[before["blue/0.jpg"]]), before["red/0.jpg"]
        search.mark({hidden: "relevant"})
        assert statuses(server, hidden) == [200, 200, 200]

    told = morelike("index", photos, data, "--exclude", photos / "red", "--exclude", "gren").stderr
    assert told.endswith("\n  /red\n  gren (matches nothing)\n")
    assert list(data.glob("thumbnails/*/*")) == []
    photos = photos.rename(tmp_path / "moved")
    found = morelike("search", photos, data, "--like", photos / "blue/0.jpg").stdout
    assert "green/" in found and "red/" not in found
    with Server(photos, data) as server:
        assert rescan(server)["excluded"] == ["/red", "gren"]
        assert set(ids(server)) == {path for path in before if not path.startswith("red/")}
        assert statuses(server, hidden) == [404, 404, 404]
        box = {"image": hidden, "x": 0, "y": 0, "width": 1, "height": 1}
        assert server.http.post("/api/sessions", json={"boxes": [box]}).status_code == 404
        archive = server.http.get(f"{search.url}/export?format=zip")
        assert archive.is_success and (photos / "red/0.jpg").read_bytes() not in archive.content

    with Server(photos, data, "--unexclude", "/red") as server:
        assert (server.get("/api/status")["excluded"], ids(server)) == (["gren"], before)
        assert statuses(server, hidden) == [200, 200, 200]
        assert search.on(server).labels()[hidden] == "relevant"


def test_a_search_beside_a_server_takes_its_exclusions_and_refuses_others(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=1), tmp_path / "data"
    search = ("search", photos, "--data-dir", data, "--like", photos / "blue/0.jpg")
    with Server(photos, data, "--exclude", "red"):
        same, other = (run(*search, "--exclude", pattern) for pattern in ("red", "green"))
    assert same.returncode == 0 and "green/" in same.stdout and "red/" not in same.stdout
    assert (other.returncode, other.stdout) == (1, "") and "Stop it to change" in other.stderr


def test_an_exclusion_holds_at_once_while_the_folder_is_unplugged(tmp_path):
    photos, data = write_photos(tmp_path / "photos", each=1), tmp_path / "data"
    with Server(photos, data) as server:
        images = ids(server)
        assert all(statuses(server, image) == [200, 200, 200] for image in images.values())
    photos.rename(tmp_path / "unplugged")
    with Server(photos, data, "--exclude", "red") as server:
        assert set(ids(server)) == {"green/0.jpg", "blue/0.jpg"}
        assert statuses(server, images["red/0.jpg"]) == [404, 404, 404]
        assert statuses(server, images["blue/0.jpg"]) == [200, 404, 404]


def test_a_deleted_files_thumbnail_is_served_only_while_it_is_marked(tmp_path):
    photos = write_photos(tmp_path / "photos", each=1)
    with Server(photos, tmp_path / "data") as server:
        image, search = ids(server)["red/0.jpg"], Search(server)
        search.mark({image: "irrelevant"})
        assert statuses(server, image) == [200, 200, 200]
        (photos / "red/0.jpg").unlink()
        rescan(server)
        assert statuses(server, image) == [200, 404, 404]
        search.mark({image: None})
        assert statuses(server, image) == [404, 404, 404]


def test_imported_images_are_excluded_too_also_those_added_later(tmp_path):
    photos, data = tmp_path / "photos", tmp_path / "data"

    def add(seed, *options):
        paths = [f"public/{seed}.jpg", f"private/{seed}.jpg"]
        for path in paths:
            save(photos / path, picture(seed))
        np.save(tmp_path / "vectors.npy", np.eye(2, 8, seed, np.float32))
        (tmp_path / "paths.txt").write_text("\n".join(paths))
        files = (tmp_path / "vectors.npy", tmp_path / "paths.txt")
        outcome = run("import-vectors", *files, "--root", photos, "--data-dir", data, *options)
        assert outcome.returncode == 0, outcome.stderr

    add(0)
    assert "1 image ready" in morelike("index", photos, data, "--exclude", "private").stderr
    add(2, "--append")
    with Server(photos, data) as server:
        assert set(ids(server)) == {"public/0.jpg", "public/2.jpg"}
    assert "4 images ready" in morelike("index", photos, data, "--unexclude", "private").stderr
