"""AVIF, by its first frame."""

import io
import struct
from typing import BinaryIO

from PIL import AvifImagePlugin

from ..coding import Coding
from ..metadata import read_metadata
from ..picture import Request, Stored
from ..rasters import from_image
from .boxes import boxes, coded_pictures, completed, find


def read(file: BinaryIO, request: Request) -> Stored:
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    data = completed(file.read())
    image = AvifImagePlugin.AvifImageFile(io.BytesIO(data))
    request.admit(*image.size)
    image.load()
    # Pillow reports the container's rotation, which is the one that counts, as EXIF.
    metadata = read_metadata(image.info.get("exif"), image.info.get("xmp"))
    profile = image.info.get("icc_profile") or _coding(memoryview(data))
    return Stored(from_image(image), image.size, coded_pictures(data), metadata, profile)


def _coding(data: memoryview) -> Coding | None:
    """Encoders list the primary picture's properties first."""
    for kind, body in boxes(find(find(find(data, b"meta")[4:], b"iprp"), b"ipco")):
        if kind == b"colr" and bytes(body[:4]) == b"nclx":
            return Coding.numbered(*struct.unpack_from(">2H", body, 4))
    return None
