"""Each kind of change to a folder, with the labels checked after it."""

import os
import shutil
import struct
import subprocess

import pytest
from PIL import Image

from tests.needs import need
from tests.pictures import picture, save, write_comment
from tests.searching import Search, ids, rescan
from tests.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    place = tmp_path_factory.mktemp("changes")
    save(place / "photos" / "always here.jpg", picture(0, "blue"))
    with Server(place / "photos", place / "data", env={"MORELIKE_WATCH": 0}) as running:
        running.root, running.seeds = place / "photos", iter(range(10**6))
        yield running


class Shelf:
    """A subfolder with a.jpg marked relevant, b.jpg marked irrelevant and c.jpg unmarked."""

    def __init__(self, server, name):
        self.server, self.name, self.path = server, name, server.root / name
        for file in ("a.jpg", "b.jpg", "c.jpg"):
            self.add(file)
        self.a, self.b, self.c = self.rescan().values()
        self.search = Search(server, scope={"folder": name})
        self.labels = {self.a: "relevant", self.b: "irrelevant"}
        self.search.mark(self.labels)

    def __truediv__(self, name):
        return self.path / name

    def add(self, name, **options):
        return save(self / name, picture(next(self.server.seeds)), **options)

    def rescan(self):
        rescan(self.server)
        found = ids(self.server, folder=self.name)
        return {path.removeprefix(f"{self.name}/"): image for path, image in found.items()}

    def shown(self):
        """The ids in the batch, and those in the results."""
        return [
            {i["id"] for i in images} for images in (self.search.batch(), self.search.results())
        ]


@pytest.fixture
def shelf(server, tmp_path):
    shelf = Shelf(server, tmp_path.name)
    yield shelf
    assert shelf.search.labels() == shelf.labels


def test_a_new_file_joins_the_batch(shelf):
    shelf.add("d.jpg")
    new = shelf.rescan()["d.jpg"]
    assert shelf.shown() == [{shelf.c, new}, {shelf.a, shelf.c, new}]


def test_renamed_and_moved_files_keep_their_ids_and_scores(shelf):
    scores = [result["score"] for result in shelf.search.results()]
    (shelf / "deeper").mkdir()
    (shelf / "a.jpg").rename(shelf / "deeper" / "z.JPEG")
    (shelf / "b.jpg").rename(shelf / "B.jpg")
    assert shelf.rescan() == {"deeper/z.JPEG": shelf.a, "B.jpg": shelf.b, "c.jpg": shelf.c}
    assert [result["score"] for result in shelf.search.results()] == scores


def test_labels_follow_the_pictures_when_names_are_swapped(shelf):
    for old, new in (("a.jpg", "t"), ("b.jpg", "a.jpg"), ("t", "b.jpg")):
        (shelf / old).rename(shelf / new)
    assert shelf.rescan() == {"a.jpg": shelf.b, "b.jpg": shelf.a, "c.jpg": shelf.c}


def test_a_keyword_and_rating_from_a_photo_manager_keep_the_label(shelf):
    need(shutil.which("exiftool"), "ExifTool is not installed")
    tags = ["-overwrite_original", "-XMP:Subject=cat", "-IPTC:Keywords=cat", "-Rating=5"]
    subprocess.run(["exiftool", *tags, shelf / "a.jpg"], check=True, capture_output=True)
    assert shelf.rescan()["a.jpg"] == shelf.a
    original = shelf.server.http.get(f"/api/images/{shelf.a}/original")
    assert original.content == (shelf / "a.jpg").read_bytes()


def test_a_file_both_tagged_and_renamed_keeps_the_label(shelf):
    write_comment(shelf / "a.jpg")
    (shelf / "a.jpg").rename(shelf / "sorted.jpg")
    assert shelf.rescan() == {"sorted.jpg": shelf.a, "b.jpg": shelf.b, "c.jpg": shelf.c}


def test_turning_a_photo_by_its_tag_keeps_the_label_and_renews_the_thumbnail(shelf):
    thumbnail = f"/api/images/{shelf.a}/thumbnail"
    before = shelf.server.http.get(thumbnail).content
    exif = Image.Exif()
    exif[0x0112] = 6
    data, tag = (shelf / "a.jpg").read_bytes(), exif.tobytes()
    segment = b"\xff\xe1" + struct.pack(">H", len(tag) + 2) + tag
    (shelf / "a.jpg").write_bytes(data[:2] + segment + data[2:])
    assert shelf.rescan()["a.jpg"] == shelf.a
    assert shelf.server.get(f"/api/images/{shelf.a}")["width"] == 64
    assert shelf.server.http.get(thumbnail).content != before


def test_other_pixels_make_a_new_image_until_the_old_ones_return(shelf):
    old, times = (shelf / "a.jpg").read_bytes(), (shelf / "a.jpg").stat()
    os.utime(shelf.add("a.jpg"), ns=(times.st_atime_ns, times.st_mtime_ns))
    new = shelf.rescan()["a.jpg"]
    assert new != shelf.a
    assert shelf.shown() == [{new, shelf.c}, {new, shelf.c}]
    (shelf / "a.jpg").write_bytes(old)
    assert shelf.rescan()["a.jpg"] == shelf.a


def test_copies_are_one_image_which_outlives_its_first_file(shelf):
    for name in ("a", "c"):
        shutil.copy(shelf / f"{name}.jpg", shelf / f"{name} copy.jpg")
    shelf.rescan()
    [asked] = shelf.search.batch()
    assert (asked["path"], asked["copies"]) == (f"{shelf.name}/c.jpg", [f"{shelf.name}/c copy.jpg"])
    (shelf / "a.jpg").unlink()
    assert shelf.rescan()["a copy.jpg"] == shelf.a
    assert shelf.server.http.get(f"/api/images/{shelf.a}/original").is_success


def test_tagging_one_of_two_copies_leaves_both_labelled(shelf):
    shutil.copy(shelf / "a.jpg", shelf / "a copy.jpg")
    shelf.rescan()
    write_comment(shelf / "a.jpg")
    found = shelf.rescan()
    assert found["a.jpg"] == found["a copy.jpg"] == shelf.a


def test_a_missing_file_leaves_the_search_and_comes_back_labelled(shelf, tmp_path):
    for name in ("a.jpg", "c.jpg"):
        shutil.move(shelf / name, tmp_path / name)
    assert shelf.rescan() == {"b.jpg": shelf.b}
    assert shelf.shown() == [set(), set()]
    assert shelf.search.labels() == shelf.labels
    shutil.move(tmp_path / "a.jpg", shelf / "back.jpg")
    shelf.rescan()
    assert [(r["id"], r["label"]) for r in shelf.search.results()] == [(shelf.a, "relevant")]


def test_a_file_that_is_damaged_and_then_restored_keeps_the_label(shelf):
    sound = (shelf / "a.jpg").read_bytes()
    (shelf / "a.jpg").write_bytes(b"")
    assert "a.jpg" not in shelf.rescan()
    assert f"{shelf.name}/a.jpg" in [s["path"] for s in shelf.server.items("/api/skipped")]
    (shelf / "a.jpg").write_bytes(sound)
    assert shelf.rescan()["a.jpg"] == shelf.a
    assert shelf.server.items("/api/skipped") == []


def test_a_file_replaced_by_a_link_to_a_document_is_not_served(shelf, tmp_path):
    (tmp_path / "letter.txt").write_text("private")
    (shelf / "c.jpg").unlink()
    (shelf / "c.jpg").symlink_to(tmp_path / "letter.txt")
    for kind in ("original", "preview", "thumbnail"):
        assert shelf.server.http.get(f"/api/images/{shelf.c}/{kind}").status_code == 404
    (shelf / "c.jpg").unlink()


def test_a_burst_takes_one_place_in_a_batch(shelf):
    scene = picture(next(shelf.server.seeds), size=(200, 140))
    for n in range(4):
        shot = scene.crop((n, n, 190 + n, 130 + n))
        save(shelf / f"burst{n}.jpg", shot, taken=f"2021:05:01 10:00:0{n}")
    save(shelf / "next year.jpg", scene, taken="2022:05:01 10:00:00")
    shelf.rescan()
    assert sorted(len(image["burst"]) for image in shelf.search.batch()) == [0, 0, 3]
    assert sorted(r["burst_size"] for r in shelf.search.results(one_per_burst=True)) == [1, 1, 1, 4]
    assert len(shelf.search.results()) == 7
