"""GIF, by its first frame."""

import io
import struct
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from PIL.GifImagePlugin import GifImageFile

from ...errors import UnreadableError
from ..picture import CUT_SHORT, Request, Stored
from ..rasters import every_pixel, from_image
from .partial import load_what_is_there

_EXTENSION, _FRAME = b"!", b","


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    frames = _frames(data)
    first = next(frames, None)
    if first is None:
        raise UnreadableError(CUT_SHORT)
    # A frame may reach beyond the canvas, and Pillow makes room for it as it opens the file.
    width, height = struct.unpack_from("<2H", data, 6)
    left, top, across, down = struct.unpack_from("<4H", first, 1)
    request.admit(max(width, left + across), max(height, top + down))
    image = GifImageFile(io.BytesIO(data))
    load_what_is_there(image)
    raster = from_image(image)
    return Stored(raster, image.size, chain(every_pixel(raster), frames))


def _frames(data: bytes) -> Iterator[bytes]:
    position = 13 + _palette_size(data[10])
    while position + 10 < len(data) and data[position : position + 1] != b";":
        start, kind = position, data[position : position + 1]
        if kind not in (_EXTENSION, _FRAME):
            position += 1
            continue
        position += 2 if kind == _EXTENSION else 11 + _palette_size(data[position + 9])
        while position < len(data) and data[position]:
            position += 1 + data[position]
        position += 1
        if kind == _FRAME:
            yield data[start:position]


def _palette_size(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0
