"""Pictures and crops that every other program loads alike.

Some loaders follow EXIF's orientation and some do not, so a picture that has one is written anew.
"""

import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from .files import open_file
from .kinds import HEAD_SIZE, format_of
from .metadata import read_metadata
from .picture import Box, Request
from .pipeline import crop, decode

_FULL_SIZE = 2**31
_JPEG_QUALITY, _JPEG_MOST_SIDE = 95, 65_500
_LOSSY = ("JPEG", "HEIF", "AVIF", "RAW")
_ENDINGS = {"JPEG": ".jpg", "MPO": ".jpg", "PNG": ".png"}


@dataclass(frozen=True)
class TrainingJob:
    source: Path
    max_pixels: int
    size: tuple[int | None, int | None]  # upright, as the catalog has it
    boxes: Sequence[Box] | None = None  # None for the whole picture


@dataclass(frozen=True)
class Loadable:
    data: bytes | None  # None if the file will do as it is
    ending: str
    width: int
    height: int


def loadable(job: TrainingJob) -> list[Loadable]:
    """The picture, or each box of it, upright and at full size. Raises UnreadableError."""
    with open_file(job.source) as file:
        if job.boxes is None and (plain := _as_it_is(file, job)):
            return [plain]
        file.seek(0)
        found = format_of(file.read(HEAD_SIZE))
        image = decode(file, Request(job.max_pixels, _FULL_SIZE)).image
    pieces = [image] if job.boxes is None else (crop(image, box) for box in job.boxes)
    return [_encoded(piece, bool(found and found.name in _LOSSY)) for piece in pieces]


def orientation_of(source: Path) -> int:
    """As EXIF numbers it, from the header of a JPEG, PNG or WebP. Loaders turn the others."""
    with (
        open_file(source) as file,
        suppress(Exception),
        Image.open(file, formats=["JPEG", "PNG", "WEBP"]) as image,
    ):
        return _orientation(image)
    return 1


def _as_it_is(file: BinaryIO, job: TrainingJob) -> Loadable | None:
    with suppress(Exception), Image.open(file, formats=["JPEG", "PNG"]) as image:
        size, ending = image.size, _ENDINGS[image.format or ""]
        is_plain = image.mode in ("RGB", "L") and "transparency" not in image.info
        if is_plain and size == job.size:
            image.draft(None, (1, 1))
            image.load()  # a trainer would stop at a file that is cut short
            return Loadable(None, ending, *size) if _orientation(image) == 1 else None
    return None


def _orientation(image: Image.Image) -> int:
    return read_metadata(image.info.get("exif"), image.info.get("xmp")).orientation


def _encoded(image: Image.Image, was_lossy: bool) -> Loadable:
    data, as_jpeg = io.BytesIO(), was_lossy and max(image.size) <= _JPEG_MOST_SIDE
    image.info.clear()
    if as_jpeg:
        image.save(data, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    else:
        image.save(data, "PNG", compress_level=3)
    return Loadable(data.getvalue(), ".jpg" if as_jpeg else ".png", *image.size)
