"""PNG at any depth, and the first frame of an animated one."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, BinaryIO

from PIL import PngImagePlugin

from ...errors import UnreadableError
from ..coding import Coding
from ..files import Bytes
from ..metadata import read_metadata
from ..picture import CUT_SHORT, Raster, Request, Size, Stored
from ..rasters import every_pixel, every_sample, from_image, from_samples, plain_mode
from ..resolution import pixel_shape
from .partial import load_what_is_there

Chunks = list[tuple[bytes, memoryview]]

_OF_THE_PICTURE = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_OF_METADATA = (b"iCCP", b"eXIf", b"tEXt", b"zTXt", b"iTXt")
_END = b"\0\0\0\0IEND\xaeB`\x82"
_LENGTH = re.compile(r"\s\d+\s")
_LARGEST_METADATA = 1 << 24


def read(file: BinaryIO, request: Request) -> Stored:
    header = file.read(25)
    width, height, bits = struct.unpack_from(">2IB", header, 16)
    request.admit(width, height)
    file.seek(0)
    chunks = list(_chunks(memoryview(file.read())))
    if not _bodies(chunks, b"IDAT"):
        raise UnreadableError(CUT_SHORT)
    info = _info(chunks)
    named = next((Coding.numbered(*body[:2]) for body in _bodies(chunks, b"cICP")), None)
    profile = named or info.get("icc_profile")
    # The decoder sees no metadata, so none can trip it.
    stream = b"".join([header[:8], *(whole for kind, whole in chunks if kind in _OF_THE_PICTURE)])
    raster, pixels = (bits == 16 and _deep(stream, bool(profile))) or _ordinary(stream)
    later_frames = (body[4:] for body in _bodies(chunks, b"fdAT"))
    shape = _pixel_shape(chunks, raster.size)
    identity = chain(pixels, later_frames)
    return Stored(raster, raster.size, identity, read_metadata(*_blocks(info)[:2]), profile, shape)


def _ordinary(stream: bytes) -> tuple[Raster, Iterator[Bytes]]:
    image = PngImagePlugin.PngImageFile(io.BytesIO(stream))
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


def _pixel_shape(chunks: Chunks, size: Size) -> float:
    for body in _bodies(chunks, b"pHYs"):
        if bytes(body[8:]) == b"\1":  # measured in metres, as a scan is
            return pixel_shape(int.from_bytes(body[:4]), int.from_bytes(body[4:8]), size)
    return 1


def _info(chunks: Chunks) -> dict[Any, Any]:
    """Pillow's reading of each chunk by itself, so that a damaged one costs no other."""
    PngImagePlugin.MAX_TEXT_CHUNK = _LARGEST_METADATA
    stream = PngImagePlugin.PngStream(io.BytesIO())
    for kind, whole in reversed(chunks):  # of two alike, the first counts
        if kind in _OF_METADATA:
            stream.fp = io.BytesIO(body := whole[8:-4])
            with suppress(SyntaxError, ValueError, IndexError):
                stream.call(kind, 0, len(body))
    return stream.im_info


def metadata_blocks(file: bytes) -> tuple[bytes, bytes, bytes]:
    """EXIF, XMP and IPTC."""
    return _blocks(_info(list(_chunks(memoryview(file)))))


def _blocks(info: dict[Any, Any]) -> tuple[bytes, bytes, bytes]:
    def block(name: str) -> bytes:
        if isinstance(info.get(name), bytes):
            return bytes(info[name])
        with suppress(LookupError, ValueError):  # ImageMagick's form: a name, a length, then hex
            return bytes.fromhex(_LENGTH.split(info[f"Raw profile type {name}"], maxsplit=1)[1])
        return b""

    xmp = block("xmp") or str(info.get("XML:com.adobe.xmp", "")).encode()
    return block("exif") or block("APP1"), xmp, block("iptc")
