"""Thumbnails, previews and crops that any browser can show."""

import io
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from .files import open_file
from .picture import Box, Request
from .pipeline import decode

_JPEG_QUALITY, _CROP_QUALITY = 85, 90


@dataclass(frozen=True)
class RenderJob:
    source: Path | bytes
    max_pixels: int
    longest_side: int  # a smaller picture is not enlarged
    box: Box | None = None  # x, y, width and height, as fractions of the upright picture
    lossless: bool = False


@dataclass(frozen=True)
class Rendered:
    data: bytes  # JPEG, or PNG if lossless; without metadata
    width: int
    height: int


def render(job: RenderJob) -> Rendered:
    """Raises UnreadableError, with a reason that a person can act on."""
    with open_file(job.source) as file:
        image = decode(file, Request(job.max_pixels, job.longest_side, max, job.box)).image
    image.thumbnail((job.longest_side, job.longest_side), Image.Resampling.LANCZOS)
    encoded = io.BytesIO()
    if job.lossless:
        image.save(encoded, "PNG", compress_level=1)
    elif job.box:  # it will be looked at closely
        image.save(encoded, "JPEG", quality=_CROP_QUALITY, subsampling=0)
    else:
        image.save(encoded, "JPEG", quality=_JPEG_QUALITY)
    return Rendered(encoded.getvalue(), image.width, image.height)
