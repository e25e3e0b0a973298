"""AVIF, by its first frame."""

import io
from typing import BinaryIO

from PIL import AvifImagePlugin

from ..metadata import read_metadata
from ..picture import Request, Stored
from ..rasters import from_image
from .boxes import coded_pictures, completed

AvifImagePlugin.DEFAULT_MAX_THREADS = 1


def read(file: BinaryIO, request: Request) -> Stored:
    data = completed(file.read())
    image = AvifImagePlugin.AvifImageFile(io.BytesIO(data))
    request.admit(*image.size)
    image.load()
    # Pillow reports the container's rotation, which is the one that counts, as EXIF.
    metadata = read_metadata(image.info.get("exif"), image.info.get("xmp"))
    profile = image.info.get("icc_profile")
    return Stored(from_image(image), image.size, coded_pictures(data), metadata, profile)
