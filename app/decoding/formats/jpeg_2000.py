"""JPEG 2000, boxed or bare."""

import io
import struct
from typing import BinaryIO

from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from ..channels import from_channels
from ..picture import Raster, Request, Stored
from ..rasters import from_image, from_samples, plain_mode
from .boxes import find

_START = b"\xff\x4f\xff\x51"
_ICC_METHODS = (b"\2", b"\3")


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    bare = data.startswith(_START)
    container = memoryview(b"" if bare else data)
    codestream = memoryview(data) if bare else find(container, b"jp2c")
    right, bottom, left, top, channels, depth = struct.unpack_from(">8x4I16xHB", codestream)
    size = (right - left, bottom - top)
    request.admit(*size)
    request.admit_layers(*size, channels)
    colour = bytes(find(find(container, b"jp2h"), b"colr"))
    profile = colour[3:] if colour[:1] in _ICC_METHODS else None
    if depth < 8 and channels <= 4:
        image = Jpeg2KImageFile(io.BytesIO(data))
        request.admit(*image.size)
        image.load()
        raster = from_image(image)
    else:
        raster = _deep(data, size, depth, for_display=bool(profile))
    return Stored(raster, size, [codestream], profile=profile)


def _deep(data: bytes, size: tuple[int, int], depth: int, for_display: bool) -> Raster:
    """Pillow drops the low bits of deep colour, and takes no more than four channels."""
    from imagecodecs import jpeg2k_decode

    samples = jpeg2k_decode(data, planar=False, numthreads=1).reshape(size[1], size[0], -1)
    white = 2 ** (depth + 1) - 1 if samples.dtype.kind == "u" else None
    if samples.shape[2] in (1, 3):
        mode = plain_mode(samples.shape[2])
        return from_samples(samples, mode, white=white, for_display=for_display)
    return from_channels(samples, white)
