"""Pictures that are only right once they are turned, or their pixels made square."""

import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.decoding.cards import (
    assert_shows,
    by_pillow,
    by_tifffile,
    card,
    exiftool,
    read,
    shown,
)
from tests.needs import shared_data


def page_with_a_circle(dpi):
    """Two inches by three."""
    page = Image.new("L", (2 * dpi[0], 3 * dpi[1]), 255)
    ImageDraw.Draw(page).ellipse((dpi[0] / 2, dpi[1], 1.5 * dpi[0], 2 * dpi[1]), fill=0)
    return np.asarray(page)


@pytest.mark.parametrize("dpi", [(204, 98), (204, 196), (204, 391)])
@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("TIFF", "1", {"compression": "group3"}),
        ("TIFF", "1", {"compression": "group4"}),
        ("TIFF", "L", {}),
        *((kind, "L", {}) for kind in ("PNG", "JPEG", "BMP", "PCX")),
    ],
)
def test_a_circle_on_a_fax_is_round(kind, mode, options, dpi):
    data = by_pillow(page_with_a_circle(dpi), kind, mode, dpi=dpi, **options)
    if kind == "PCX":  # Pillow writes a resolution of its own
        data = data[:12] + struct.pack("<2H", *dpi) + data[16:]
    assert read(data).height / read(data).width == pytest.approx(1.5, abs=0.01)
    black = np.asarray(shown(data, 300))[..., 0] < 128
    assert black.any(axis=0).sum() == pytest.approx(100, abs=2)
    assert black.any(axis=1).sum() == pytest.approx(100, abs=2)


@pytest.mark.parametrize("mode", ["L", "YCbCr"])
def test_a_fax_on_its_side_is_stretched_before_it_is_turned(mode):
    options = {"dpi": (200, 100), "tiffinfo": {274: 6}, "compression": "tiff_lzw"}
    found = read(by_pillow(page_with_a_circle((200, 100)), "TIFF", mode, **options))
    assert (found.width, found.height) == (600, 400)


@pytest.mark.parametrize(
    ("kind", "dpi"), [("TIFF", (72, 1)), ("TIFF", (192, 128)), ("PNG", (0, 72)), ("JPEG", (72, 96))]
)
def test_a_resolution_that_is_nonsense_stretches_nothing(kind, dpi):
    assert shown(by_pillow(card(), kind, dpi=dpi), 192).size == (192, 128)


@pytest.mark.parametrize(("pages", "back_to"), [(1, 0), (3, 1), (150, 120)])
def test_a_tiff_whose_pages_go_round_in_a_loop_is_read(pages, back_to):
    stack = np.stack([card(0, 24, 16)] * pages)
    data = bytearray(by_tifffile(stack, photometric="rgb", compression="zlib"))
    offsets, link = [], 4
    while offset := struct.unpack_from("<I", data, link)[0]:
        offsets.append(offset)
        link = offset + 2 + 12 * struct.unpack_from("<H", data, offset)[0]
    before = read(bytes(data))
    struct.pack_into("<I", data, link, offsets[back_to])
    assert read(bytes(data)).pixel_hash == before.pixel_hash
    assert_shows(bytes(data))


@pytest.fixture
def heic(tmp_path):
    """A copy of a small HEIC that nothing turns."""
    path = tmp_path / "a.heic"
    path.write_bytes(shared_data("formats/pillow-heif/RGB_10__128x128.heif").read_bytes())
    return path


@pytest.mark.parametrize(("orientation", "quarters"), [(3, 2), (6, -1), (8, 1)])
def test_a_heic_that_only_exif_turns_is_turned(heic, orientation, quarters):
    upright = np.rot90(np.asarray(shown(heic, 128)), quarters)
    exiftool(f"-EXIF:Orientation#={orientation}", heic)
    assert np.array_equal(shown(heic, 128), upright)


def test_a_heic_that_both_turn_is_turned_once():
    data = shared_data("formats/pillow-heif/arrow.heic").read_bytes()
    upright = shown(data)
    assert upright.size == (72, 96)
    by_exif_alone = shown(data.replace(b"irot\3", b"irot\0", 1))
    np.testing.assert_allclose(np.asarray(by_exif_alone, int), upright, atol=12)


def test_a_heic_whose_pixels_were_turned_already_is_not_turned_again(heic):
    heic.write_bytes(shared_data("formats/pillow-heif/xiaomi.heic").read_bytes())
    exiftool("-EXIF:Orientation#=6", "-ExifImageWidth=1944", "-ExifImageHeight=2592", heic)
    assert shown(heic).size == (96, 72)
