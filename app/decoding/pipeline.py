"""The one path from a file to a picture, for features, thumbnails and previews alike."""

import errno
import importlib
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from ..errors import UnreadableError
from .backdrop import backdrop_for
from .colour import to_srgb
from .kinds import HEAD_SIZE, RAW, TIFF, explain_unknown, format_of, kind_of
from .picture import Box, Request, Stored
from .rasters import revealing_classes, shrink
from .resolution import squared

_PHOTOGRAPHIC = ("JPEG", "HEIF", "AVIF", "RAW")  # a dark picture in these is never a class mask


@dataclass(frozen=True)
class Decoded:
    image: Image.Image  # upright, opaque sRGB; as large as was requested, if the original is
    stored: Stored


def decode(file: BinaryIO, request: Request) -> Decoded:
    """Raises UnreadableError, or OSError if the drive fails.

    For worker processes only, as it changes the decoders' process-wide settings.
    """
    file.seek(0)
    head = file.read(HEAD_SIZE)
    found = format_of(head)
    if found is None:
        raise UnreadableError(explain_unknown(head))
    try:
        if found is TIFF and _is_raw(file):
            found = RAW
        file.seek(0)
        # Imported at first use: most folders need one or two, and some are slow to load.
        reader = importlib.import_module(f".formats.{found.reader}", __package__)
        with _pillow_limit(request.max_pixels):
            stored: Stored = reader.read(file, request)
            if found.name not in _PHOTOGRAPHIC:
                stored = replace(stored, raster=revealing_classes(stored.raster))
            stored = replace(stored, size=squared(stored.size, stored.pixel_shape))
            return Decoded(_finish(stored, request), stored)
    except Image.DecompressionBombError as error:
        raise UnreadableError(f"The picture is {request.over_the_limit}") from error
    except (UnreadableError, MemoryError, ImportError):
        raise
    except Exception as error:  # decoders raise every kind of error at bad data
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise  # EINVAL is a seek to a damaged offset; any other is the drive's fault
        raise UnreadableError(
            f"This {found.name} file is damaged, incomplete or of a kind that cannot be decoded. "
            "Copy it again or, if another program opens it, save it anew from there."
        ) from error


@contextmanager
def _pillow_limit(max_pixels: int) -> Iterator[None]:
    """Have Pillow guard what it makes room for on opening a file, such as the PNG in an icon."""
    before = Image.MAX_IMAGE_PIXELS
    Image.MAX_IMAGE_PIXELS = math.ceil(max_pixels / 2)  # it warns from here, and refuses at twice
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            yield
    finally:
        Image.MAX_IMAGE_PIXELS = before


def _is_raw(file: BinaryIO) -> bool:
    from .formats.tiff import holds_sensor_data

    name = getattr(file, "name", "")
    return holds_sensor_data(file, named_raw=kind_of(Path(name).name) == "raw")


def _finish(stored: Stored, request: Request) -> Image.Image:
    raster, metadata = stored.raster, stored.metadata
    factor = min(request.reduction(metadata.upright_size(raster.size)), *raster.size)
    image = shrink(raster, factor)
    backdrop = backdrop_for(raster, image, factor)
    if stored.pixel_shape != 1:
        image = image.resize(squared(image.size, stored.pixel_shape), Image.Resampling.BICUBIC)
    image = metadata.upright(image)
    if request.box:
        image = crop(image, request.box)
    return to_srgb(image, stored.profile, backdrop)


def crop(image: Image.Image, box: Box) -> Image.Image:
    x, y, width, height = box
    left = min(max(math.floor(x * image.width + 0.5), 0), image.width - 1)
    top = min(max(math.floor(y * image.height + 0.5), 0), image.height - 1)
    right = min(max(math.floor((x + width) * image.width + 0.5), left + 1), image.width)
    bottom = min(max(math.floor((y + height) * image.height + 0.5), top + 1), image.height)
    return image.crop((left, top, right, bottom))
