"""JPEG XL, by its first frame."""

import io
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..metadata import read_metadata
from ..picture import Request, Stored
from ..rasters import from_samples, plain_mode, require_enough
from . import jpeg
from .boxes import boxes, find, without_offset
from .jpeg_xl_header import ALPHA, Header, read_header

_HEADER_SIZE = 1 << 14
_LARGEST_METADATA = 1 << 22


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    bare = data.startswith(b"\xff\x0a")
    container = memoryview(b"" if bare else data)
    codestream = data if bare else _codestream(container)
    header = read_header(codestream[:_HEADER_SIZE])
    request.admit(*header.size)
    metadata = replace(read_metadata(*exif_and_xmp(container)), orientation=header.orientation)

    # A repacked JPEG is quicker to decode as one, and brings its profile along.
    if find(container, b"jbrd"):
        with suppress(imagecodecs.JpegxlError, ValueError):  # an edit to metadata can prevent it
            original = bytes(imagecodecs.jpegxl_decode_jpeg(data, numthreads=1))
            stored = jpeg.read(io.BytesIO(original), request)
            return replace(stored, identity=[codestream], metadata=metadata)

    samples = _samples(codestream, header)
    mode = plain_mode(samples.shape[2])
    if header.premultiplied:
        mode = mode.replace("A", "a")
    white = 2**header.bits - 1 if header.bits and samples.dtype.kind == "u" else None
    for_display = not header.grey and header.coding is not None
    raster = from_samples(samples, mode, white=white, for_display=for_display)
    return Stored(raster, header.size, [codestream], metadata, header.coding)


def _samples(codestream: bytes, header: Header) -> NDArray[Any]:
    width, height = header.size
    channels = (1 if header.grey else 3) + (ALPHA in header.extra_channels)
    decode = partial(imagecodecs.jpegxl_decode, index=0, keeporientation=True, numthreads=1)
    try:
        samples = decode(codestream)
    except imagecodecs.JpegxlError:  # it fills a given array as far as the data goes
        dtype = np.min_scalar_type(2**header.bits - 1) if header.bits else np.float32
        samples = np.zeros((height, width, channels), dtype)
        with suppress(imagecodecs.JpegxlError):
            decode(codestream, out=samples)
        require_enough(Image.fromarray(samples.any(axis=2)), 0)
    if samples.shape[:2] != (height, width):  # grey with extra channels comes plane by plane
        samples = samples[0]
    return samples.reshape(height, width, -1)[..., :channels]


def _codestream(container: memoryview) -> bytes:
    starts = {b"jxlc": 0, b"jxlp": 4}
    return b"".join(body[starts[kind] :] for kind, body in boxes(container) if kind in starts)


def exif_and_xmp(container: memoryview) -> tuple[bytes, bytes]:
    return without_offset(_metadata_box(container, b"Exif")), _metadata_box(container, b"xml ")


def _metadata_box(container: memoryview, wanted: bytes) -> bytes:
    for kind, body in boxes(container):
        if kind == wanted:
            return bytes(body)
        if kind == b"brob" and body[:4] == wanted:
            with suppress(imagecodecs.BrotliError):
                return bytes(imagecodecs.brotli_decode(bytes(body[4:]), out=_LARGEST_METADATA))
    return b""
