"""What ExifTool, Exiv2 and darktable make of the sidecars."""

import sqlite3
from contextlib import closing

import pytest
from PIL import Image

from morelike.exports.keywords.merging import Traces, add_keyword
from morelike.exports.keywords.new_sidecar import sidecar_for
from morelike.exports.keywords.packet import Packet
from tests.keywords.sidecars import LIGHTROOM, by_exiftool, by_exiv2, program
from tests.pictures import picture, save

KEYWORD = "Müller & <sons> 海"


def new_sidecar(photo):
    packet = Packet(sidecar_for(photo))
    add_keyword(packet, Traces(), KEYWORD)
    sidecar = photo.with_name(f"{photo.name}.xmp")
    sidecar.write_bytes(bytes(packet))
    return sidecar


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_new_sidecar_repeats_the_xmp_that_it_would_hide(tmp_path, name):
    photo = save(tmp_path / name, picture(1))
    tags = ["Rating=4", "Subject=Rome", "HierarchicalSubject=Italy|Rome", "Description=Forum"]
    program("exiftool", *(f"-xmp:{tag}" for tag in tags), "-xmp-crs:Exposure2012=1", photo)
    assert by_exiftool(new_sidecar(photo)) == {
        "Rating": 4,
        "Description": "Forum",
        "Subject": ["Rome", KEYWORD],
        "HierarchicalSubject": ["Italy|Rome", KEYWORD],
        "TagsList": ["Italy/Rome", KEYWORD],
    }


def test_a_new_sidecar_repeats_older_keywords_captions_ratings_and_credits(tmp_path):
    photo = save(tmp_path / "a.jpg", picture(1))
    tags = ["iptc:Keywords=café", "xmp:Subject=Rome", "iptc:Caption-Abstract=Forum"]
    tags += ["exif:Copyright=© Zoë", "exif:Rating=3", "iptc:By-line=Zoë"]
    program("exiftool", *(f"-{tag}" for tag in tags), photo)
    assert by_exiftool(new_sidecar(photo)) == {
        **{
            name: ["Rome", "café", KEYWORD]
            for name in ("Subject", "HierarchicalSubject", "TagsList")
        },
        "Rights": "© Zoë",
        "Creator": "Zoë",
        "Description": "Forum",
        "Rating": 3,
    }


def test_a_new_sidecar_does_not_overrule_the_date_in_a_pictures_exif(tmp_path):
    photo = save(tmp_path / "a.tif", picture(1))
    tags = [
        "exif:DateTimeOriginal=1999:01:02 03:04:05",
        "xmp:CreateDate=2024:01:01",
        "Artist=Zoe Ray",
    ]
    program("exiftool", *(f"-{tag}" for tag in tags), photo)
    found = by_exiv2(new_sidecar(photo))
    assert ("Xmp.xmp.CreateDate" in found, found["Xmp.dc.creator"]) == (False, "Zoe Ray")


def test_damaged_xmp_in_a_picture_does_not_stop_its_sidecar(tmp_path):
    photo = save(tmp_path / "a.jpg", picture(1), xmp=b"<x:xmpmeta><rdf:RDF></x:xmpmeta>")
    assert by_exiv2(new_sidecar(photo)) == dict.fromkeys(
        ["Xmp.dc.subject", "Xmp.lr.hierarchicalSubject", "Xmp.digiKam.TagsList"], KEYWORD
    )


def test_exiv2_reads_a_pairs_shared_sidecar_with_its_edits(library):
    sidecar = library.root / "pair/IMG_1.xmp"
    sidecar.write_bytes(LIGHTROOM)
    before = by_exiv2(sidecar)
    library.images.search(["pair/IMG_1.JPG"]).write_keywords("Animals|dog", marked=True)
    assert by_exiv2(sidecar) == before | {
        "Xmp.dc.subject": "Italy, Rome, AC/DC, dog",
        "Xmp.lr.hierarchicalSubject": "Italy|Rome, AC/DC, Animals|dog",
        "Xmp.digiKam.TagsList": "Italy/Rome, AC\\DC, Animals/dog",
    }


def test_darktable_reads_a_pairs_keyword_and_still_applies_its_edit(library, tmp_path):
    raw, jpeg = (library.root / f"pair/IMG_2.{ending}" for ending in ("DNG", "JPG"))
    sidecar = raw.with_suffix(".DNG.xmp")

    def develop(turn, writes="never", photo=raw):
        """With an empty library, so that all it knows comes from the sidecar."""
        home = tmp_path / turn
        options = ["--configdir", home, "--cachedir", home, "--library", home / "library.db"]
        options += ["--conf", f"write_sidecar_files={writes}", "--disable-opencl"]
        home.mkdir()
        program("darktable-cli", photo, home / "out.png", "--core", *options)
        with closing(sqlite3.connect(home / "data.db")) as database:
            tags = {tag for (tag,) in database.execute("SELECT name FROM tags")}
        # Not the pixels: now and then, darktable develops a few differently from the same history.
        with closing(sqlite3.connect(home / "library.db")) as database:
            history = database.execute("SELECT * FROM history ORDER BY num").fetchall()
        with Image.open(home / "out.png") as image:
            return image.size, history, {t for t in tags if not t.startswith("darktable")}

    (width, height), unedited, _ = develop("first", "on import")
    quarter_turn = sidecar.read_bytes().replace(b'params="ffffffff"', b'params="06000000"')
    sidecar.write_bytes(quarter_turn)
    size, history, _ = develop("edited")
    assert size == (height, width) != (width, height) and history != unedited

    search = library.images.search(["pair/IMG_2.JPG"])
    search.write_keywords(f"People|{KEYWORD}", marked=True, program="darktable")
    assert develop("tagged", "on import") == (size, history, {f"People|{KEYWORD}"})
    assert develop("jpeg", photo=jpeg)[2] == {f"People|{KEYWORD}"}
    # darktable has now written the sidecar afresh.
    library.images.undo_keywords()
    assert develop("undone") == (size, history, set())
