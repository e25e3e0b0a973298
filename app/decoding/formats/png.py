"""PNG at any depth, and the first frame of an animated one."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import BinaryIO

from PIL.PngImagePlugin import PngImageFile

from ...errors import UnreadableError
from ..coding import Coding
from ..files import Bytes
from ..metadata import Metadata, read_metadata
from ..picture import CUT_SHORT, Raster, Request, Size, Stored
from ..rasters import every_pixel, every_sample, from_image, from_samples, plain_mode
from ..resolution import pixel_shape
from .partial import load_what_is_there

Chunks = list[tuple[bytes, memoryview]]

_OF_THE_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_END = b"\0\0\0\0IEND\xaeB`\x82"
_LARGEST_METADATA = 1 << 24


def read(file: BinaryIO, request: Request) -> Stored:
    header = file.read(25)
    width, height, bits = struct.unpack_from(">2IB", header, 16)
    request.admit(width, height)
    file.seek(0)
    chunks = list(_chunks(memoryview(file.read())))
    if not _bodies(chunks, b"IDAT"):
        raise UnreadableError(CUT_SHORT)
    profile = _profile(chunks)
    # The decoder sees no metadata, so none can trip it.
    stream = b"".join([header[:8], *(whole for kind, whole in chunks if kind in _OF_THE_PICTURE)])
    raster, pixels = (bits == 16 and _deep(stream, bool(profile))) or _ordinary(stream)
    later_frames = (body[4:] for body in _bodies(chunks, b"fdAT"))
    shape = _pixel_shape(chunks, raster.size)
    identity = chain(pixels, later_frames)
    return Stored(raster, raster.size, identity, _metadata(chunks), profile, shape)


def _ordinary(stream: bytes) -> tuple[Raster, Iterator[Bytes]]:
    image = PngImageFile(io.BytesIO(stream))
    load_what_is_there(image)
    raster = from_image(image)
    return raster, every_pixel(raster)


def _deep(stream: bytes, for_display: bool) -> tuple[Raster, Iterator[Bytes]] | None:
    """Pillow drops the low byte of deep colour, which may be all that a sensor filled."""
    from imagecodecs import PngError, png_decode

    try:
        samples = png_decode(stream + _END)
    except PngError:
        return None
    samples = samples.reshape(*samples.shape[:2], -1)
    mode = plain_mode(samples.shape[2])
    return from_samples(samples, mode, for_display=for_display), every_sample(samples)


def _chunks(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole of it: length, kind, body and checksum."""
    position = 8
    while position + 8 < len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IEND" or not kind.isalpha():
            return
        yield kind, data[position : position + length + 12]
        position += length + 12


def _bodies(chunks: Chunks, wanted: bytes) -> list[memoryview]:
    return [whole[8:-4] for kind, whole in chunks if kind == wanted]


def _all(chunks: Chunks, wanted: bytes) -> list[bytes]:
    return list(map(bytes, _bodies(chunks, wanted)))


def _inflate(data: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, _LARGEST_METADATA)
    except zlib.error:
        return b""


def _profile(chunks: Chunks) -> bytes | Coding | None:
    for body in _all(chunks, b"cICP"):
        return Coding.numbered(*body[:2])
    for body in _all(chunks, b"iCCP"):
        return _inflate(body.partition(b"\0")[2][1:])
    return None


def _pixel_shape(chunks: Chunks, size: Size) -> float:
    for body in _all(chunks, b"pHYs"):
        if body[8:] == b"\1":  # measured in metres, as a scan is
            return pixel_shape(int.from_bytes(body[:4]), int.from_bytes(body[4:8]), size)
    return 1


def _metadata(chunks: Chunks) -> Metadata:
    exif = next(iter(_all(chunks, b"eXIf")), None)
    if exif is None and (text := _text(chunks, b"Raw profile type exif")):
        with suppress(ValueError, IndexError):  # ImageMagick's form: a name, a length, then hex
            exif = bytes.fromhex(text.split(maxsplit=2)[2].decode())
    return read_metadata(exif, _text(chunks, b"XML:com.adobe.xmp"))


def _text(chunks: Chunks, keyword: bytes) -> bytes | None:
    for kind in (b"tEXt", b"zTXt", b"iTXt"):
        for body in _all(chunks, kind):
            name, _, rest = body.partition(b"\0")
            if name == keyword and kind == b"iTXt":
                text = rest[2:].split(b"\0", 2)[-1]
                return _inflate(text) if rest.startswith(b"\1") else text
            if name == keyword:
                return _inflate(rest[1:]) if kind == b"zTXt" else rest
    return None
