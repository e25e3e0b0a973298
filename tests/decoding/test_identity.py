"""The hash by which a file is recognised after a photo manager has written into it."""

import shutil

import numpy as np
import pytest

from tests.decoding.cards import WRITERS, by_pillow, card, exiftool, read, with_second_frame
from tests.needs import shared_data

EDITS = [
    ["-XMP:Rating=5", "-XMP:Subject+=heron", "-IPTC:Keywords+=heron", "-EXIF:Artist=Me"],
    ["-XMP:Description=" + "A long caption. " * 2000, "-Comment=seen", "-GPSLatitude=12.5"],
    ["-XMP:all=", "-IPTC:all=", "-Comment="],
]


def assert_edits_keep_identity(folder):
    before = {path: read(path) for path in folder.iterdir()}
    last = {path: found.content_hash for path, found in before.items()}
    for edit in EDITS:
        exiftool(*edit, *before)
        for path, original in before.items():
            edited = read(path)
            assert edited.content_hash != last[path], path.name
            assert edited.pixel_hash == original.pixel_hash, path.name
            assert np.array_equal(edited.appearance, original.appearance), path.name
            last[path] = edited.content_hash


def test_identity_survives_exiftool_in_every_format_that_it_writes(tmp_path):
    for name, write in WRITERS.items():
        if name not in ("plain.bmp", "deep tiles.tif"):
            (tmp_path / name).write_bytes(write(card()))
    assert_edits_keep_identity(tmp_path)


def test_identity_survives_exiftool_in_files_from_other_programs(tmp_path):
    for name in [
        "pillow-heif/RGBA_8__128x128.heif",
        "pillow-heif/zPug_3.heic",
        "pillow/frozenpond.mpo",
        "pillow/exif.avif",
        "pillow/tiff_strip_cmyk_jpeg.tif",
        "jxl/grayscale_jpeg.jxl",
        "zune-jpeg/cymk.jpg",
    ]:
        shutil.copyfile(shared_data(f"formats/{name}"), tmp_path / name.partition("/")[2])
    assert_edits_keep_identity(tmp_path)


def test_a_rotation_by_tag_keeps_the_identity_and_turns_the_picture(tmp_path):
    names = ["baseline.jpg", "plain.png", "lossy.webp", "plain.tif", "camera.dng"]
    for name in names:
        (tmp_path / name).write_bytes(WRITERS[name](card()))
    before = [read(tmp_path / name).pixel_hash for name in names]
    exiftool("-EXIF:Orientation#=6", tmp_path)
    after = [read(tmp_path / name) for name in names]
    assert [found.pixel_hash for found in after] == before
    assert {(found.width, found.height) for found in after} == {(128, 192)}


@pytest.mark.parametrize("name", WRITERS)
def test_a_small_retouch_makes_another_identity(name):
    retouched = card()
    retouched[60:64, 60:64] = 0
    assert read(WRITERS[name](card())).pixel_hash != read(WRITERS[name](retouched)).pixel_hash


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "PNG", "WEBP", "AVIF"])
def test_files_that_share_only_their_first_frame_differ(kind):
    one, other = (with_second_frame(card(), kind, 255 - card(seed)) for seed in (1, 2))
    assert read(one).pixel_hash != read(other).pixel_hash


def test_recompressing_a_png_keeps_the_identity():
    loose, tight = (by_pillow(card(), "PNG", compress_level=level) for level in (0, 9))
    assert read(loose).pixel_hash == read(tight).pixel_hash
