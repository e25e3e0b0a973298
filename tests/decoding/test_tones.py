import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from tests.decoding.cards import (
    COLOURS,
    assert_shows,
    by_pillow,
    by_tifffile,
    card,
    corners,
    deep,
    shown,
)
from tests.needs import shared_data

# Green, blue and red, in that order: a picture in this space is plainly wrong without it.
ROTATED = imagecodecs.cms_profile(
    "rgb",
    whitepoint=(0.3127, 0.329, 1),
    primaries=(0.3, 0.6, 1, 0.15, 0.06, 1, 0.64, 0.33, 1),
    gamma=2.2,
)
GREYS = np.array([[40, 100], [160, 220]])


def grey_card():
    return GREYS.repeat(64, axis=0).repeat(96, axis=1)


def everywhere(colour):
    return np.broadcast_to(colour, (2, 2, 3))


def png_numbered(colour, primaries, curve):
    data = by_pillow(np.full((16, 16, 3), colour, np.uint8), "PNG")
    chunk = b"cICP" + bytes([primaries, curve, 0, 1])
    return data[:33] + struct.pack(">I8sI", 4, chunk, zlib.crc32(chunk)) + data[33:]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "JPEG XL"])
def test_a_colour_profile_is_converted_to_srgb(kind):
    options = {"icc_profile": ROTATED} | ({} if kind == "TIFF" else {"quality": 90, "speed": 10})
    data = by_pillow(card()[..., [1, 2, 0]], kind.removesuffix(" XL"), **options)
    assert_shows(imagecodecs.jpegxl_encode_jpeg(data) if kind == "JPEG XL" else data)


def test_a_grey_profile_is_converted_to_srgb():
    linear = imagecodecs.cms_profile("gray", gamma=1.0)
    assert_shows(by_pillow(np.full((8, 8), 55, np.uint8), "PNG", icc_profile=linear), 128, within=2)


def test_a_profile_for_another_mode_is_ignored():
    assert_shows(by_pillow(np.full((8, 8), 55, np.uint8), "JPEG", icc_profile=ROTATED), 55, 1)


def test_a_cameras_adobe_rgb_is_recognised_without_a_profile():
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0xA001: 0xFFFF, 0xA005: {1: "R03"}})
    data = by_pillow(np.full((8, 8, 3), (219, 0, 0), np.uint8), "JPEG", exif=exif, quality=100)
    assert_shows(data, everywhere((255, 0, 0)), within=6)


def test_display_p3_named_by_number_is_converted():
    assert_shows(png_numbered((234, 51, 35), 12, 13), everywhere((255, 0, 0)), within=4)


@pytest.mark.parametrize(("curve", "grey", "paper"), [(16, 97, 148), (18, 97, 191)])
def test_hdr_shows_middle_grey_and_paper_as_an_ordinary_picture_would(curve, grey, paper):
    """The codes are the reference levels of ITU-R BT.2408."""
    assert_shows(png_numbered(grey, 9, curve), 105, within=15)
    assert_shows(png_numbered(paper, 9, curve), 235, within=15)


def test_a_lossy_jpeg_xl_with_a_profile_is_not_left_dark():
    assert np.asarray(shown(shared_data("formats/jxl/progressive.jxl"))).mean() > 70


@pytest.mark.parametrize(
    "write",
    [
        lambda p: by_pillow(p, "PNG"),
        lambda p: imagecodecs.png_encode(deep(p)),
        lambda p: by_pillow(p, "GIF"),
        lambda p: by_pillow(p, "WEBP", lossless=True),
        lambda p: by_pillow(p, "AVIF", quality=90, speed=10),
        lambda p: by_tifffile(p, extrasamples=["unassalpha"]),
        lambda p: by_tifffile(deep(p), extrasamples=["assocalpha"]),
        lambda p: imagecodecs.jpegxl_encode(p, lossless=True, effort=1),
    ],
)
def test_transparency_is_laid_on_white(write):
    pixels = np.dstack([card(), np.full((128, 192), 255, np.uint8)])
    pixels[:64, :96] = 0
    expected = COLOURS.copy()
    expected[0, 0] = 255
    assert_shows(write(pixels), expected)


@pytest.mark.parametrize(("dtype", "key"), [(np.uint8, 40), (np.uint16, 40 * 257)])
def test_a_colour_marked_as_transparent_is_laid_on_white(dtype, key):
    data = by_pillow((grey_card() * (key // 40)).astype(dtype), "PNG", transparency=key)
    np.testing.assert_allclose(corners(shown(data))[..., 0], [[255, 100], [160, 220]], atol=2)


@pytest.mark.parametrize(
    "samples",
    [
        (grey_card() * 16).astype(np.uint16),  # twelve bits of sixteen
        (grey_card() + 30_000).astype(np.uint16),
        (grey_card() * 10 - 1000).astype(np.int16),
        (grey_card() * 1000).astype(np.uint32),
        (grey_card() * 1e-9).astype(np.float32),
        grey_card() * 50.0 - 4000,
        (grey_card() * 1j).astype(np.complex64),
    ],
    ids=lambda samples: str(samples.dtype),
)
def test_scientific_data_is_stretched_to_be_visible(samples):
    greys = corners(shown(by_tifffile(samples)))[..., 0].ravel()
    assert greys[0] < 50 < 200 < greys[-1]
    assert (np.diff(greys) > 50).all()


@pytest.mark.parametrize("outlier", [np.nan, np.inf, -9999, -3.4e38, 1e6])
def test_hot_pixels_and_missing_values_do_not_flatten_the_rest(outlier):
    samples = grey_card().astype(np.float32)
    samples[: 1 if outlier == 1e6 else 8, :90] = outlier
    greys = corners(shown(by_tifffile(samples)))[..., 0].ravel()
    np.testing.assert_allclose(greys, [0, 85, 170, 255], atol=3)


def test_deep_colour_in_the_low_bits_of_a_png_is_visible():
    np.testing.assert_allclose(
        corners(shown(imagecodecs.png_encode(card().astype(np.uint16)))), COLOURS, atol=45
    )


def test_blank_bands_after_a_colour_picture_leave_it_as_it_is():
    bands = np.dstack([deep(card()), np.zeros((128, 192, 4), np.uint16)])
    assert_shows(by_tifffile(bands, photometric="minisblack", planarconfig="contig"))


def test_a_scan_in_which_zero_is_white_is_not_inverted():
    data = by_tifffile((255 - grey_card()).astype(np.uint8), photometric="miniswhite")
    np.testing.assert_allclose(corners(shown(data))[..., 0], GREYS, atol=1)


@pytest.mark.parametrize("value", [0, np.nan])
def test_blank_data_is_black(value):
    assert_shows(by_tifffile(np.full((16, 16), value, np.float32)), 0, within=0)
