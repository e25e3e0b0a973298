import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from morelike.decoding.kinds import kind_of, may_be_picture, media_type
from morelike.errors import UnreadableError
from tests.decoding.cards import COLOURS, assert_shows, by_pillow, card, corners, deep, read, shown


def psd(planes, colours=3, packed=False, transparent=False, version=1, palette=b"", resources=b""):
    count, height, width = planes.shape
    header = struct.pack(
        ">4sH6xH2I2H", b"8BPS", version, count, height, width, 8 * planes.itemsize, colours
    )
    layers = (2).to_bytes(4 * version) + struct.pack(">h", -1 if transparent else 1)
    rows = [row.astype(row.dtype.newbyteorder(">")).tobytes() for row in planes.reshape(-1, width)]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows.insert(0, b"".join(len(row).to_bytes(2 * version) for row in rows))
    sections = [len(part).to_bytes(4) + part for part in (palette, resources)]
    sections.append(len(layers).to_bytes(4 * version) + layers)
    return b"".join([header, *sections, int(packed).to_bytes(2), *rows])


def planes_of(pixels, mode=None):
    if mode:
        pixels = np.asarray(Image.fromarray(pixels).convert(mode))
    return np.moveaxis(np.atleast_3d(pixels), 2, 0)


def indexed_psd(pixels):
    image = Image.fromarray(pixels).quantize(256)
    palette = np.array(image.getpalette(), np.uint8).reshape(-1, 3).T.tobytes()
    return psd(planes_of(np.asarray(image)), 2, palette=palette)


def fits(planes):
    count, height, width = planes.shape
    numbers = {"BITPIX": 16, "NAXIS": 3, "NAXIS1": width, "NAXIS2": height, "NAXIS3": count}
    cards = [f"{name:8}= {value:>20}" for name, value in {"SIMPLE": "T", **numbers}.items()]
    header = "".join(text.ljust(80) for text in [*cards, "END"]).ljust(2880).encode()
    return header + (planes[:, ::-1].astype(int) - 32768).astype(">i2").tobytes()


def cursor(pixels):
    data = by_pillow(pixels, "ICO", sizes=[(192, 128)], bitmap_format="bmp")
    return b"\0\0\2\0" + data[4:]


IN_COLOUR = {
    "a.psd": lambda p: psd(planes_of(p)),
    "deep.psb": lambda p: psd(planes_of(deep(p)), packed=True, version=2),
    "selections.psd": lambda p: psd(planes_of(np.dstack([p, 0 * p])), packed=True),
    "inks.psd": lambda p: psd(~planes_of(p, "CMYK"), 4),
    "indexed.psd": indexed_psd,
    "lab.psd": lambda p: psd(
        np.stack([np.asarray(band) for band in Image.fromarray(p).convert("LAB").split()]), 9
    ),
    "a.jp2": lambda p: by_pillow(p, "JPEG2000"),
    "a.j2k": lambda p: by_pillow(p, "JPEG2000", no_jp2=True),
    "deep.jp2": lambda p: imagecodecs.jpeg2k_encode(deep(p) >> 4, bitspersample=12),
    "a.ppm": lambda p: by_pillow(p, "PPM"),
    "deep.ppm": lambda p: b"P6\n# note\n192 128\n4095\n" + (deep(p) >> 4).astype(">u2").tobytes(),
    "text.pnm": lambda p: b"P3 192 128 255 " + " ".join(map(str, p.ravel())).encode(),
    "a.fits": lambda p: fits(planes_of(deep(p))),
    "a.ico": lambda p: by_pillow(p, "ICO", sizes=[(24, 16), (192, 128)]),
    "a.cur": cursor,
    "a.dcx": lambda p: struct.pack("<3I", 987654321, 12, 0) + by_pillow(p, "PCX"),
    "a.ras": lambda p: struct.pack(">8I", 0x59A66A95, 192, 128, 24, p.size, 3, 0, 0) + p.tobytes(),
    "a.blp": lambda p: by_pillow(np.asarray(p), "BLP", "P"),
    "packed.tga": lambda p: by_pillow(p, "TGA", "P", compression="tga_rle"),
    **{
        f"a.{kind.lower()}": lambda p, kind=kind: by_pillow(p, kind)
        for kind in ("TGA", "PCX", "DDS", "QOI", "SGI", "DIB", "IM")
    },
}


@pytest.mark.parametrize("name", IN_COLOUR)
def test_a_rarer_format_is_found_shown_and_held_to_the_limit(name, tmp_path):
    (path := tmp_path / name).write_bytes(IN_COLOUR[name](card()))
    assert kind_of(name) == "image" or may_be_picture(name)
    assert media_type(path).startswith("image/")
    assert_shows(path, within=60 if name == "a.fits" else 12)  # whose values are stretched
    assert (read(path).width, read(path).height) == (192, 128)
    with pytest.raises(UnreadableError, match="MORELIKE_MAX_MEGAPIXELS"):
        read(path, limit=192 * 128 - 1)
    with pytest.raises(UnreadableError):
        read(path.read_bytes()[:100])


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("XBM", "1"), ("MSP", "1"), ("PPM", "1"), ("PPM", "F"), ("SPIDER", "F"), ("ICNS", "L")],
)
def test_a_grey_format_is_shown(kind, mode):
    pixels = np.zeros((128, 128), np.uint8)
    pixels[:64, :64] = 255
    found = corners(shown(by_pillow(pixels, kind, mode)))[..., 0]
    np.testing.assert_allclose(found, [[255, 0], [0, 0]], atol=3)


def test_a_photoshop_files_transparency_is_laid_on_white():
    pixels = np.dstack([card(), np.full((128, 192), 255, np.uint8)])
    pixels[:64, :96] = 0
    expected = COLOURS.copy()
    expected[0, 0] = 255
    assert_shows(psd(planes_of(pixels), transparent=True), expected)


def test_a_photoshop_file_without_a_merged_picture_is_refused_with_a_remedy():
    resource = b"8BIM" + struct.pack(">HHI", 1057, 0, 6) + b"\0\0\0\1\0\0"
    with pytest.raises(UnreadableError, match="Maximize Compatibility"):
        read(psd(planes_of(card()), resources=resource))


def test_an_icon_that_hides_a_huge_picture_is_refused():
    Image.new("1", (2000, 2000)).save(png := io.BytesIO(), "PNG")
    data = struct.pack("<3H4B2H2I", 0, 1, 1, 16, 16, 0, 0, 1, 32, png.tell(), 22) + png.getvalue()
    with pytest.raises(UnreadableError, match="MORELIKE_MAX_MEGAPIXELS"):
        read(data, limit=1_000_000)


def test_postscript_is_never_run():
    with pytest.raises(UnreadableError, match="Export it"):
        read(by_pillow(card(), "EPS"))


def placed(length, parts):
    header = bytearray(length)
    for at, part in parts.items():
        header[at : at + len(part)] = part
    return bytes(header)


HALVES = b"\xff\xff\0\0" * 4  # four rows of four, white on the left
IN_RGB = bytes(value for value in HALVES for _ in range(3))
BY_HAND = {
    "xpm": b'/* XPM */\nstatic char *a[] = {\n"4 4 2 1",\n"w c #FFFFFF",\n"b c #000000",\n'
    + b'"wwbb",\n' * 4,
    "gbr": struct.pack(">5I4sI2s", 30, 2, 4, 4, 1, b"GIMP", 10, b"a") + HALVES,
    "xv": b"P7 332\n#END_OF_COMMENTS\n4 4 255\n" + HALVES,
    "pxr": placed(1024, {0: b"\x80\xe8", 416: b"\4\0\4\0", 424: b"\x0e\0\2\0"}) + IN_RGB,
    "ftu": struct.pack("<4s8i", b"FTEX", 1, 4, 4, 1, 1, 1, 32, 48) + IN_RGB,
    "area": placed(256, {7: b"\4", 35: b"\4", 39: b"\4", 43: b"\1", 55: b"\1", 134: b"\1"})
    + HALVES,
    "pcd": placed(96 * 2048, {2048: b"PCD_IPI"})
    + ((b"\xff" * 384 + bytes(384)) * 2 + b"\x9c" * 384 + b"\x89" * 384) * 256,
}


@pytest.mark.parametrize("name", BY_HAND)
def test_a_format_that_pillow_cannot_write_is_shown(name):
    np.testing.assert_allclose(corners(shown(BY_HAND[name]))[..., 0], [[255, 0]] * 2, atol=3)
