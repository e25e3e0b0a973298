"""The workers' job for bursts: decode two files, and say whether they show the same thing."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from ..decoding.files import InaccessibleError, hash_contents, open_file
from ..decoding.picture import Request
from ..decoding.pipeline import decode

# Sides of a square of the same area. A page's print is still legible at this size.
_LEAST_SIDE, _MOST_SIDE = 700, 1000
_KEPT_DECODED = 12  # each shot of a burst meets all the others


class Shot(NamedTuple):
    path: Path
    content: bytes  # the hash that the file had when it was indexed; empty if it was imported
    max_pixels: int


def compare(pair: tuple[Shot, Shot]) -> bool:
    """Raises UnreadableError."""
    from .shot_comparison import same_scene  # here, to spare the server scikit-image

    return same_scene(*map(decoded, pair))


@lru_cache(_KEPT_DECODED)
def decoded(shot: Shot) -> Image.Image:
    with open_file(shot.path) as file:
        if shot.content and hash_contents(file) != shot.content:
            raise InaccessibleError("The file has changed since it was indexed.")
        image = decode(file, Request(shot.max_pixels, _LEAST_SIDE, _mean_side)).image
    scale = _MOST_SIDE / _mean_side(*image.size)
    if scale < 1:
        image = image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))
    return image.convert("RGB")


def _mean_side(width: float, height: float) -> float:
    return math.sqrt(width * height)
