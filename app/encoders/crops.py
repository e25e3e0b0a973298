"""Parts of a picture as the model takes them, from one reading of its file."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Pixels
from ..constants import MAX_TILES
from ..decoding.files import hash_contents, open_file
from ..decoding.picture import Box, Request, Size
from ..decoding.pipeline import crop, decode

if TYPE_CHECKING:
    from .pretrained import ModelInput

LEAST_TILED = 1.5  # tiles along the longer side. A smaller picture is hardly more than one
_OVERLAP = 0.125  # of a tile's side at least, so that a thing on a border is whole in one tile
_CONTEXT = 1.2


@dataclass(frozen=True)
class CropJob:
    source: Path
    max_pixels: int
    model_input: "ModelInput"
    size: Size
    boxes: Sequence[Box]


@dataclass(frozen=True)
class Crops:
    content_hash: bytes
    pixels: Pixels  # (boxes, height, width, 3)
    seconds: float  # that it took


def fit_crops(job: CropJob) -> Crops:
    """Raises UnreadableError."""
    began, (width, height) = time.perf_counter(), job.size
    smallest = max(1, min(min(box[2] * width, box[3] * height) for box in job.boxes))
    side = math.ceil(min(job.size) * job.model_input.shortest_side / smallest)
    with open_file(job.source) as file:
        image, content = decode(file, Request(job.max_pixels, side)).image, hash_contents(file)
    pixels = np.stack([job.model_input.fit(crop(image, box)) for box in job.boxes])
    return Crops(content, pixels, time.perf_counter() - began)


def with_context(box: Box, size: Size) -> Box:
    """A square around a box, as far as the picture has room."""
    x, y, width, height = box
    side = _CONTEXT * max(width * size[0], height * size[1])
    across, down = min(side / size[0], 1), min(side / size[1], 1)
    left = min(max(x + (width - across) / 2, 0), 1 - across)
    return left, min(max(y + (height - down) / 2, 0), 1 - down), across, down


def tiles_of(size: Size, side: int) -> list[Box]:
    """Overlapping tiles of about `side` pixels, or larger ones if those would be too many."""
    if max(size) < LEAST_TILED * side:
        return []
    while True:
        columns, rows = (max(1, round((n / side - _OVERLAP) / (1 - _OVERLAP))) for n in size)
        if columns * rows <= MAX_TILES:
            break
        side = math.ceil(1.05 * side)
    return [(x, y, width, height) for y, height in _spans(rows) for x, width in _spans(columns)]


def _spans(count: int) -> list[tuple[float, float]]:
    length = 1 / (count - (count - 1) * _OVERLAP)
    return [(at * length * (1 - _OVERLAP), length) for at in range(count)]
