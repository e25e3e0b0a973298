import struct
import zlib

import numpy as np
import pytest

from morelike.errors import UnreadableError
from tests.decoding.cards import COLOURS, WRITERS, by_pillow, card, corners, read, shown
from tests.needs import shared_data

# These end with the table of their strips, or are one piece that unpacks whole or not at all.
NEED_THEIR_END = ["lzw.tif", "luma and chroma.tif", "one strip.tif"]
# Whether AV1's decoder accepts zeros in place of the end depends on the picture.
MAY_NEED_THEIR_END = ["plain.avif", "ten bits.avif"]


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {*NEED_THEIR_END, *MAY_NEED_THEIR_END}))
def test_a_photo_missing_its_last_bytes_is_still_used(name):
    data = WRITERS[name](card(0, 360, 320))
    for missing in (1, 20, 200):
        np.testing.assert_allclose(corners(shown(data[:-missing]))[0], COLOURS[0], atol=12)


@pytest.mark.parametrize("name", NEED_THEIR_END)
def test_a_file_that_cannot_do_without_its_end_is_refused_with_a_remedy(name):
    with pytest.raises(UnreadableError, match="again"):
        read(WRITERS[name](card(0, 360, 320))[:-200])


@pytest.mark.parametrize("name", MAY_NEED_THEIR_END)
def test_an_avif_missing_its_last_bytes_is_used_or_refused_but_never_garbled(name):
    data, used = WRITERS[name](card(0, 360, 320)), 0
    for missing in range(1, 500, 25):
        try:
            picture = shown(data[:-missing])
        except UnreadableError as error:
            assert "again" in str(error)
        else:
            np.testing.assert_allclose(corners(picture)[0], COLOURS[0], atol=12)
            used += 1
    assert used


def test_a_heic_missing_its_last_bytes_is_still_used():
    data = shared_data("formats/pillow-heif/RGB_10__128x128.heif").read_bytes()
    np.testing.assert_allclose(corners(shown(data[:-50]))[0], corners(shown(data))[0], atol=5)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "TIFF"])
@pytest.mark.parametrize("level", [0, 128])
def test_a_blank_picture_is_not_taken_for_a_damaged_one(kind, level):
    data = by_pillow(np.full((64, 64, 3), level, np.uint8), kind)
    assert np.abs(corners(shown(data)) - level).max() <= 1


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_is_little_more_than_a_header_is_refused_with_a_remedy(name):
    with pytest.raises(UnreadableError, match=r"again|convert"):
        read(WRITERS[name](card())[:100])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (bytes(5000), "zeros"),
        (b"\n<!DOCTYPE html><title>Not found</title>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "video"),
        (b"%PDF-1.7", "Export it"),
        (b"some notes", "not a JPEG"),
    ],
)
def test_the_reason_says_what_the_file_is_instead(data, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(data)


@pytest.mark.parametrize("name", WRITERS)
def test_the_pixel_limit_holds_in_every_format(name):
    data = WRITERS[name](card())
    assert read(data, limit=192 * 128 * 2)
    with pytest.raises(UnreadableError, match=r"192 × 128.*MORELIKE_MAX_MEGAPIXELS"):
        read(data, limit=192 * 128 - 1)


def claiming(name, old, new):
    data = WRITERS[name](card())
    assert old in data
    return data.replace(old, new, 1)


def png_claiming(side):
    chunk = b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0)
    data = WRITERS["plain.png"](card())
    return data[:12] + chunk + zlib.crc32(chunk).to_bytes(4) + data[33:]


@pytest.mark.parametrize(
    "write",
    [
        lambda: png_claiming(60_000),
        lambda: claiming("baseline.jpg", struct.pack(">2H", 128, 192), b"\xea\x60" * 2),
        lambda: claiming("plain.gif", struct.pack("<2H", 192, 128), b"\x60\xea" * 2),
        lambda: claiming("plain.bmp", struct.pack("<2I", 192, 128), b"\x60\xea\0\0" * 2),
        lambda: claiming("animated.webp", b"\xbf\0\0\x7f\0\0", b"\x5f\xea\0" * 2),
    ],
)
def test_a_picture_over_the_limit_is_refused_from_its_header(write):
    with pytest.raises(UnreadableError, match=r"60,000 × 60,000 .* 300 megapixels"):
        read(write())


def test_a_heic_over_the_limit_is_refused_from_its_header():
    with pytest.raises(UnreadableError, match="12,240 × 16,320"):
        read(shared_data("formats/pillow-heif/200MP.heic"), limit=100_000_000)
