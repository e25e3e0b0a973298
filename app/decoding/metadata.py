"""Orientation and capture time. Damaged metadata never costs a picture."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from .xmp import xmp_value

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_NOT_SRGB = 0xFFFF
_INTEROPERABILITY = 1
_MOMENT = re.compile(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_XMP_TIMES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")


@dataclass(frozen=True)
class Metadata:
    orientation: int = 1  # as in EXIF
    taken_at: str | None = None
    adobe_rgb: bool = False  # cameras say so in EXIF, and embed no profile
    size: tuple[object, object] = (None, None)  # before any turn, as EXIF has it

    def upright_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.orientation >= 5 else size

    def upright(self, image: Image.Image) -> Image.Image:
        turn = _TURNS.get(self.orientation)
        return image if turn is None else image.transpose(turn)


def read_metadata(exif: bytes | None, xmp: bytes | str | None = None) -> Metadata:
    """Read an EXIF block and an XMP packet, either of which may be absent."""
    tags: dict[int, Any] = {}
    if exif:
        with suppress(Exception):  # Pillow's parser fails in many ways; keep what came before
            parsed = Image.Exif()
            parsed.load(exif)
            tags[Base.Orientation] = parsed.get(Base.Orientation)
            tags[Base.DateTimeOriginal] = parsed.get(Base.DateTimeOriginal)
            tags.update(parsed.get_ifd(IFD.Exif))
            if tags.get(Base.ColorSpace) == _NOT_SRGB:
                tags[_INTEROPERABILITY] = parsed.get_ifd(IFD.Interop).get(_INTEROPERABILITY)
    return interpret(tags, xmp)


def interpret(tags: Mapping[int, Any], xmp: bytes | str | None) -> Metadata:
    """EXIF tags come first, then XMP. A time of modification is not a time of capture."""
    packet = xmp.encode() if isinstance(xmp, str) else xmp or b""
    orientation = tags.get(Base.Orientation) or xmp_value(packet, "tiff:Orientation")
    exif_times = map(tags.get, (Base.DateTimeOriginal, Base.DateTimeDigitized))
    times = chain(exif_times, (xmp_value(packet, name) for name in _XMP_TIMES))
    return Metadata(
        orientation=next((n for n in _TURNS if orientation in (n, str(n))), 1),
        taken_at=next(filter(None, map(_moment, times)), None),
        adobe_rgb=tags.get(_INTEROPERABILITY) == "R03",
        size=(tags.get(Base.ExifImageWidth), tags.get(Base.ExifImageHeight)),
    )


def _moment(value: object) -> str | None:
    found = _MOMENT.match(value) if isinstance(value, str) else None
    if not found:
        return None
    year, month, day, hour, minute, second = map(int, found.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:  # a camera whose clock was never set writes zeros
        return None
