"""A test card with four colours, and writers that put it into every format."""

import io
import shutil
import subprocess

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

from morelike.decoding.rendering import RenderJob, render
from morelike.encoders.extraction import Job, extract
from tests.needs import need

LIMIT = 300_000_000
COLOURS = np.array([[(200, 60, 50), (60, 170, 70)], [(50, 70, 190), (220, 210, 200)]])
# What a camera stores for each EXIF orientation, given the upright scene.
AS_STORED = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def card(seed=0, width=192, height=128):
    flat = COLOURS.repeat(height // 2, axis=0).repeat(width // 2, axis=1)
    return (flat + np.random.default_rng(seed).integers(-8, 9, flat.shape)).astype(np.uint8)


def corners(image):
    """The mean colour in the middle of each quarter: (2, 2, 3)."""
    return np.asarray(image.resize((8, 8), Image.Resampling.BOX), float)[1::4, 1::4]


def shown(source, side=96, limit=LIMIT, box=None):
    return Image.open(io.BytesIO(render(RenderJob(source, limit, side, box, lossless=True)).data))


def read(source, limit=LIMIT):
    return extract(Job(source, limit))


def assert_shows(source, colours=COLOURS, within=10):
    np.testing.assert_allclose(corners(shown(source)), colours, atol=within)


def by_pillow(pixels, kind, mode=None, **options):
    image = Image.fromarray(np.ascontiguousarray(pixels))
    (image.convert(mode) if mode else image).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def by_tifffile(samples, **options):
    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def with_second_frame(pixels, kind, second=None, **options):
    other = Image.fromarray(255 - pixels if second is None else second)
    return by_pillow(pixels, kind, save_all=True, append_images=[other], **options)


def deep(pixels):
    return pixels.astype(np.uint16) * 257


def dng(scene, preview=None, orientation=1, taken="2021:03:04 05:06:07"):
    """A Bayer mosaic of `scene`, with a JPEG of `preview` before it if that is given."""
    mosaic = np.empty(scene.shape[:2], np.uint16)
    for y, x, channel in ((0, 0, 0), (0, 1, 1), (1, 0, 1), (1, 1, 2)):
        mosaic[y::2, x::2] = (scene[y::2, x::2, channel] / 255) ** 2.2 * 4095
    to_srgb = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    camera = [
        (271, "s", 0, "Test"),
        (272, "s", 0, "Card"),
        (274, "H", 1, orientation),
        (36867, "s", 0, taken),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50708, "s", 0, "Test Card"),
        (50721, "2i", 9, [part for value in to_srgb for part in (value, 10000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "I", 1, 4095)]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        if preview is None:
            sensor += camera
        else:
            options = {"compression": "jpeg", "rowsperstrip": len(preview), "metadata": None}
            tiff.write(preview, subfiletype=1, subifds=1, extratags=camera, **options)
        tiff.write(mosaic, photometric="cfa", extratags=sensor, metadata=None)
    return file.getvalue()


def exiftool(*arguments):
    need(shutil.which("exiftool"), "ExifTool is not installed")
    command = ["exiftool", "-q", "-m", "-overwrite_original", *map(str, arguments)]
    subprocess.run(command, check=True, timeout=120)


WRITERS = {
    "baseline.jpg": lambda p: by_pillow(p, "JPEG", quality=90),
    "progressive.jpg": lambda p: by_pillow(p, "JPEG", quality=90, progressive=True),
    "inks.jpg": lambda p: by_pillow(p, "JPEG", "CMYK", quality=90),
    "twelve bits.jpg": lambda p: imagecodecs.jpeg8_encode(deep(p) >> 4, 95, bitspersample=12),
    "stereo.mpo": lambda p: with_second_frame(p, "MPO", quality=90),
    "plain.png": lambda p: by_pillow(p, "PNG"),
    "deep.png": lambda p: imagecodecs.png_encode(deep(p)),
    "animated.png": lambda p: with_second_frame(p, "PNG"),
    "plain.gif": lambda p: by_pillow(p, "GIF"),
    "animated.gif": lambda p: with_second_frame(p, "GIF"),
    "lossy.webp": lambda p: by_pillow(p, "WEBP", quality=95),
    "lossless.webp": lambda p: by_pillow(p, "WEBP", lossless=True, method=0),
    "animated.webp": lambda p: with_second_frame(p, "WEBP", quality=95),
    "plain.bmp": lambda p: by_pillow(p, "BMP"),
    "plain.tif": by_tifffile,
    "lzw.tif": lambda p: by_pillow(p, "TIFF", compression="tiff_lzw"),
    "one strip.tif": lambda p: by_tifffile(p, compression="zlib", rowsperstrip=len(p)),
    "jpeg.tif": lambda p: by_tifffile(p, compression="jpeg"),
    "luma and chroma.tif": lambda p: by_pillow(p, "TIFF", "YCbCr", compression="tiff_lzw"),
    "palette.tif": lambda p: by_pillow(p, "TIFF", "P"),
    "inks.tif": lambda p: by_pillow(p, "TIFF", "CMYK"),
    "lab.tif": lambda p: by_pillow(p, "TIFF", "LAB"),
    "pages.tif": lambda p: with_second_frame(p, "TIFF"),
    "deep tiles.tif": lambda p: by_tifffile(deep(p), tile=(32, 32), bigtiff=True, byteorder=">"),
    "float planes.tif": lambda p: by_tifffile(
        p.transpose(2, 0, 1) / np.float32(255), photometric="rgb", planarconfig="separate"
    ),
    "plain.avif": lambda p: by_pillow(p, "AVIF", quality=90, speed=10),
    "animated.avif": lambda p: with_second_frame(p, "AVIF", quality=90, speed=10),
    "ten bits.avif": lambda p: imagecodecs.avif_encode(
        deep(p) >> 6, 90, speed=10, bitspersample=10
    ),
    "lossy.jxl": lambda p: imagecodecs.jpegxl_encode(p, distance=1, effort=3),
    "boxed.jxl": lambda p: imagecodecs.jpegxl_encode(p, lossless=True, effort=1, usecontainer=True),
    "repacked.jxl": lambda p: imagecodecs.jpegxl_encode_jpeg(by_pillow(p, "JPEG", quality=90)),
    "camera.dng": lambda p: dng(p, preview=p),
}
