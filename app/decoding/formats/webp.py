"""WebP, by its first frame."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

from PIL.WebPImagePlugin import WebPImageFile

from ..metadata import read_metadata
from ..picture import Request, Size, Stored
from ..rasters import from_image
from .partial import pad

_OF_THE_PICTURE = (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")


def read(file: BinaryIO, request: Request) -> Stored:
    header = file.read(30)
    request.admit(*_canvas(header))  # the decoder makes room for it as it opens the file
    file.seek(0)
    data = pad(file.read(), 8 + int.from_bytes(header[4:8], "little"))
    image = WebPImageFile(io.BytesIO(data))
    image.load()
    metadata = read_metadata(image.info.get("exif"), image.info.get("xmp"))
    profile = image.info.get("icc_profile")
    coded = (body for kind, body in chunks(data) if kind in _OF_THE_PICTURE)
    return Stored(from_image(image), image.size, coded, metadata, profile)


def _canvas(header: bytes) -> Size:
    kind = header[12:16]
    if kind == b"VP8X":
        packed = int.from_bytes(header[24:30], "little")
        return (packed & 0xFFFFFF) + 1, (packed >> 24) + 1
    if kind == b"VP8L":
        packed = int.from_bytes(header[21:25], "little")
        return (packed & 0x3FFF) + 1, (packed >> 14 & 0x3FFF) + 1
    width, height = struct.unpack_from("<2H", header, 26)
    return width & 0x3FFF, height & 0x3FFF


def chunks(file: bytes) -> Iterator[tuple[bytes, memoryview]]:
    data, position = memoryview(file), 12
    while position + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, position)
        yield kind, data[position + 8 : position + 8 + length]
        position += 8 + length + length % 2
