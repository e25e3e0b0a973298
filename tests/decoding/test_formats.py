import io
import os

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from morelike.decoding.kinds import kind_of, media_type
from morelike.errors import UnreadableError
from tests.decoding.cards import (
    AS_STORED,
    COLOURS,
    WRITERS,
    assert_shows,
    by_pillow,
    by_tifffile,
    card,
    corners,
    dng,
    exiftool,
    read,
    shown,
)
from tests.needs import shared_data


def exif_with(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


ORIENTED = {
    **{
        kind: lambda p, n, kind=kind: by_pillow(p, kind, exif=exif_with(n), quality=90, speed=10)
        for kind in ("JPEG", "PNG", "WEBP", "AVIF")
    },
    "TIFF": lambda p, n: by_tifffile(p, extratags=[(274, "H", 1, n)]),
    "YCbCr TIFF": lambda p, n: by_pillow(
        p, "TIFF", "YCbCr", compression="tiff_lzw", tiffinfo={274: n}
    ),
    "JPEG XL": lambda p, n: imagecodecs.jpegxl_encode_jpeg(ORIENTED["JPEG"](p, n)),
    "XMP": lambda p, n: by_pillow(p, "JPEG", xmp=b'<x tiff:Orientation="%d"/>' % n),
    "DNG": lambda p, n: dng(p, preview=p, orientation=n),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_shows_its_first_picture(name):
    data = WRITERS[name](card())
    assert kind_of(name.upper()) in ("image", "raw")
    assert_shows(data)
    assert (read(data).width, read(data).height) == (192, 128)


@pytest.mark.parametrize("name", WRITERS)
def test_the_bytes_decide_the_format_whatever_the_extension(name, tmp_path):
    for wrong in ("a.JPG", "a.nef", "a.tif"):
        (tmp_path / wrong).write_bytes(WRITERS[name](card()))
        assert_shows(tmp_path / wrong)
        assert media_type(tmp_path / wrong).startswith("image/")


def test_a_scanners_tiff_named_as_a_raw_is_still_shown(tmp_path):
    (tmp_path / "scan.nef").write_bytes(by_tifffile(card(), extratags=[(271, "s", 0, "Nikon")]))
    assert_shows(tmp_path / "scan.nef")


@pytest.mark.parametrize("kind", ORIENTED)
@pytest.mark.parametrize("orientation", AS_STORED)
def test_orientation_is_applied_once(kind, orientation):
    data = ORIENTED[kind](AS_STORED[orientation](card()), orientation)
    assert_shows(data)
    assert (read(data).width, read(data).height) == (192, 128)
    assert not shown(data).getexif()


def test_a_crop_is_taken_from_the_upright_picture():
    data = ORIENTED["JPEG"](AS_STORED[6](card()), 6)
    crop = shown(data, box=(0.55, 0.05, 0.4, 0.4))
    np.testing.assert_allclose(corners(crop), np.broadcast_to(COLOURS[0, 1], (2, 2, 3)), atol=10)


@pytest.mark.parametrize("exif", [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0??", exif_with(77)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_damaged_metadata_does_not_cost_the_picture(kind, exif):
    assert_shows(by_pillow(card(), kind, exif=exif, icc_profile=b"no profile", quality=90))


def test_the_time_of_capture_is_read_from_every_format(tmp_path):
    names = ["baseline.jpg", "plain.png", "lossy.webp", "plain.tif", "plain.avif", "boxed.jxl"]
    for name in names:
        (tmp_path / name).write_bytes(WRITERS[name](card()))
    exiftool("-EXIF:DateTimeOriginal=2019:08:07 06:05:04", tmp_path)
    assert {read(tmp_path / name).gathered.file_time for name in names} == {"2019-08-07T06:05:04"}
    assert read(WRITERS["camera.dng"](card())).gathered.file_time == "2021-03-04T05:06:07"


def test_a_raw_is_shown_by_its_preview():
    assert_shows(dng(255 - card(0, 1200, 800), preview=card(0, 600, 400)))


@pytest.mark.parametrize("thumbnail", [None, 255 - card(0, 48, 32)])
def test_a_raw_without_a_useful_preview_is_developed(thumbnail):
    assert_shows(dng(AS_STORED[6](card()), thumbnail, orientation=6), within=40)


def test_a_raw_preview_that_is_upright_already_is_not_turned_again():
    assert_shows(dng(AS_STORED[8](card()), preview=card(), orientation=8))


def test_a_raw_from_an_unknown_camera_is_shown_by_the_largest_jpeg_in_it():
    jpegs = [by_pillow(p, "JPEG", quality=90) for p in (255 - card(0, 48, 32), card())]
    assert_shows(b"FOVb" + bytes(300) + b"\xff\xd8\xff\xe1 by chance".join(jpegs))


def test_a_real_raw_is_read():
    found = read(shared_data("raw/kodak_dc50.KDC"))
    assert (found.width, found.height) == (768, 512)
    sky, trees = found.signature.reshape(16, 16, 3)[[0, -1]].mean(axis=1)
    assert sky.sum() > trees.sum() + 100


def test_a_panorama_keeps_its_shape():
    data = by_pillow(card(0, 300, 4).repeat(100, axis=0).repeat(100, axis=1), "JPEG")
    assert (read(data).width, read(data).height) == (30_000, 400)
    assert shown(data, 1500).size == (1500, 20)
    np.testing.assert_allclose(corners(shown(data, 1500)), COLOURS, atol=10)


@pytest.mark.parametrize("size", [(1, 1), (1, 5000), (5000, 1)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_the_thinnest_pictures_are_read(kind, size):
    Image.new("RGB", size, "teal").save(file := io.BytesIO(), kind)
    assert np.isfinite(read(file.getvalue()).appearance).all()
    assert_shows(file.getvalue(), np.broadcast_to((0, 128, 128), (2, 2, 3)))


@pytest.mark.parametrize(
    "data",
    [b"", b"<svg onload='x'/>", b"BMW service record", b"\0\0\0\x18ftypmp42\0\0\0\0isom", b"RIFF"],
)
def test_what_is_no_picture_is_never_served_as_one(data, tmp_path):
    (tmp_path / "a.jpg").write_bytes(data)
    assert media_type(tmp_path / "a.jpg") == "application/octet-stream"


def test_what_cannot_be_opened_is_never_served_as_a_picture(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    for path in (tmp_path / "pipe.jpg", tmp_path / "absent.jpg", tmp_path):
        assert media_type(path) == "application/octet-stream"
        with pytest.raises(UnreadableError):
            read(path)
