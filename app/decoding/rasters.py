"""Decoded pixels, as Pillow or NumPy holds them, to bands of eight bits; and those made smaller."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import UnreadableError
from .files import Bytes
from .levels import full_range, to_eight_bits, visible_range
from .masks import class_range
from .picture import CUT_SHORT, Raster

_BAND_PIXELS = 1 << 20
_PEEK_PIXELS = 1 << 16  # nearly every picture shows within so many that it is no class mask
_LEAST_SHARE_PRESENT = 0.1


def from_image(image: Image.Image) -> Raster:
    if image.mode.startswith(("I", "F")):
        return from_samples(np.asarray(image)[..., None], "L")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.mode in ("CMYK", "LAB"):
        mode = image.mode
    elif image.has_transparency_data:
        mode += "A"

    def band(top: int, bottom: int) -> Image.Image:
        rows = image.crop((0, top, image.width, bottom))
        return rows if rows.mode == mode else rows.convert(mode)

    return Raster(image.size, band, unscaled=True)


def from_samples(
    samples: NDArray[Any], mode: str, *, white: float | None = None, for_display: bool = False
) -> Raster:
    """Wrap (height, width, channels) samples of any type, with a channel for each of `mode`.

    `white` is the nominal full scale, if not the type's. Unless the samples are known to be
    `for_display`, those that use little of it, or go beyond it, are stretched to be visible.
    """
    height, width, channels = samples.shape
    colours = channels - (mode in ("LA", "La", "RGBA", "RGBa"))
    white = white or full_range(samples.dtype)
    as_stored = samples.dtype == np.uint8 and white == 255
    low, high = np.zeros(channels), np.full(channels, white, dtype=float)
    if not (as_stored or for_display):
        values = samples[..., :colours]
        bands = (values[top:bottom] for top, bottom in spans(width, height, pixels=_PEEK_PIXELS))
        classes = class_range(bands) if samples.dtype.kind in "iu" else None
        low[:colours], high[:colours] = classes or visible_range(values, white)

    def band(top: int, bottom: int) -> Image.Image:
        rows = samples[top:bottom] if as_stored else to_eight_bits(samples[top:bottom], low, high)
        image = Image.frombytes(mode, (width, bottom - top), rows.tobytes())
        return image.convert(mode.upper()) if mode.endswith("a") else image

    return Raster((width, height), band, unscaled=as_stored)


def revealing_classes(raster: Raster) -> Raster:
    """Stretch an eight-bit class mask as `from_samples` does a deep one. Leave anything else."""
    mode = raster.band(0, 1).mode if raster.unscaled else ""
    if mode not in ("L", "LA", "RGB", "RGBA"):
        return raster
    colours = len(mode.removesuffix("A"))
    bands = (np.asarray(raster.band(*span)) for span in spans(*raster.size, pixels=_PEEK_PIXELS))
    classes = class_range(np.atleast_3d(band)[..., :colours] for band in bands)
    if classes is None:
        return raster
    stretched = to_eight_bits(np.arange(256, dtype=np.uint8), *map(np.array, classes)).tolist()
    table = stretched * colours + [*range(256)] * (len(mode) - colours)
    return Raster(raster.size, lambda top, bottom: raster.band(top, bottom).point(table))


def plain_mode(channels: int) -> str:
    return ("L", "LA", "RGB", "RGBA")[channels - 1]


def shrink(raster: Raster, factor: int) -> Image.Image:
    """Average blocks of factor × factor pixels."""
    width, height = raster.size
    small = None
    for top, bottom in spans(width, height, factor):
        band = raster.band(top, bottom)
        band = band.reduce(factor) if factor > 1 else band
        if bottom - top == height:
            return band
        small = small or Image.new(band.mode, (band.width, -(-height // factor)))
        small.paste(band, (0, top // factor))
    assert small is not None
    return small


def every_pixel(raster: Raster) -> Iterator[Bytes]:
    yield repr(raster.size).encode()
    for top, bottom in spans(*raster.size):
        yield raster.band(top, bottom).tobytes()


def every_sample(samples: NDArray[Any]) -> Iterator[Bytes]:
    height, width = samples.shape[:2]
    yield repr((width, height)).encode()
    for top, bottom in spans(width, height):
        yield samples[top:bottom].tobytes()


def require_enough(image: Image.Image, filler: int) -> None:
    """Refuse a damaged picture in which nearly every row is only the decoder's filler."""
    probe = image.resize((min(image.width, 64), min(image.height, 256)), Image.Resampling.NEAREST)
    rows = np.asarray(probe).reshape(probe.height, -1).astype(int)
    if (np.abs(rows - filler) > filler // 64).any(axis=1).mean() < _LEAST_SHARE_PRESENT:
        raise UnreadableError(CUT_SHORT)


def spans(
    width: int, height: int, multiple: int = 1, pixels: int = _BAND_PIXELS
) -> Iterator[tuple[int, int]]:
    step = max(1, pixels // width // multiple) * multiple
    return ((top, min(top + step, height)) for top in range(0, height, step))
