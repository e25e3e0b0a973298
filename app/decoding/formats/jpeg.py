"""JPEG, and the first picture of an MPO, decoded at the smallest size that will do."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from PIL.JpegImagePlugin import JpegImageFile

from ...errors import UnreadableError
from ..coding import ADOBE_RGB
from ..files import Bytes
from ..metadata import read_metadata
from ..picture import CUT_SHORT, Request, Stored
from ..rasters import from_image, from_samples, plain_mode, require_enough
from ..resolution import fax_pixel_shape, jfif_resolution

_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_END = re.compile(rb"\xff\xd9")
_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_LOSSLESS_FRAME, _SCAN, _EXIF_OR_XMP, _PROFILE, _FIRST_OF_METADATA = 0xC3, 0xDA, 0xE1, 0xE2, 0xE0
_COLOUR_TRANSFORM_HINTS = (b"JFIF\0", b"Adobe")
_MISSING_DATA_GREY = 128


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    segments, scan = header(data)
    frame = next(body for marker, body in segments if marker in _FRAMES)
    bits, size = frame[0], (int.from_bytes(frame[3:5]), int.from_bytes(frame[1:3]))
    request.admit(*size)
    metadata = read_metadata(*exif_and_xmp(segments))
    profile = b"".join(part[2:] for part in sorted(bodies(segments, _PROFILE, b"ICC_PROFILE\0")))

    end = _END.search(data, scan)
    coded = memoryview(data)[scan : end.start() if end else None]
    # The decoder sees no metadata, so none can trip it, and always sees an end.
    stream = b"".join([b"\xff\xd8", *_for_decoder(segments), coded, b"\xff\xd9"])
    if _is_ordinary(segments):
        image = JpegImageFile(io.BytesIO(stream))
        factor = request.reduction(metadata.upright_size(size))
        image.draft(None, (max(1, size[0] // factor), max(1, size[1] // factor)))
        image.load()
        if not end:
            require_enough(image, _MISSING_DATA_GREY)
        raster = from_image(image)
    else:
        from imagecodecs import jpeg8_decode

        samples = jpeg8_decode(stream).reshape(size[1], size[0], -1)
        raster = from_samples(samples, plain_mode(samples.shape[2]), white=2**bits - 1)
    identity: list[Bytes] = [body for marker, body in segments if marker < _FIRST_OF_METADATA]
    named = ADOBE_RGB if metadata.adobe_rgb else None
    shape = fax_pixel_shape(jfif_resolution(data), size)
    return Stored(raster, size, [*identity, coded], metadata, profile or named, shape)


def is_ordinary(data: bytes) -> bool:
    """Whether it is lossy and of eight bits, as all but scientific ones are."""
    return _is_ordinary(header(data)[0])


def _is_ordinary(segments: list[tuple[int, bytes]]) -> bool:
    return any(marker in _FRAMES - {_LOSSLESS_FRAME} and body[0] == 8 for marker, body in segments)


def header(data: bytes) -> tuple[list[tuple[int, bytes]], int]:
    """The segments before the first scan, and where that starts."""
    segments: list[tuple[int, bytes]] = []
    position = 2
    while found := _MARKER.search(data, position):
        marker = found[1][0]
        if marker == _SCAN:
            return segments, found.start()
        position = found.end(1) + int.from_bytes(found[2])
        segments.append((marker, data[found.end() : position]))
    raise UnreadableError(CUT_SHORT)


def exif_and_xmp(segments: list[tuple[int, bytes]]) -> tuple[bytes, bytes]:
    return (
        next(bodies(segments, _EXIF_OR_XMP, b"Exif\0\0"), b""),
        next(bodies(segments, _EXIF_OR_XMP, b"http://ns.adobe.com/xap/1.0/\0"), b""),
    )


def bodies(segments: list[tuple[int, bytes]], wanted: int, prefix: bytes) -> Iterator[bytes]:
    for marker, body in segments:
        if marker == wanted and body.startswith(prefix):
            yield body.removeprefix(prefix)


def _for_decoder(segments: list[tuple[int, bytes]]) -> Iterator[bytes]:
    for marker, body in segments:
        if marker < _FIRST_OF_METADATA or body.startswith(_COLOUR_TRANSFORM_HINTS):
            yield bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body
