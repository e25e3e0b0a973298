"""Everything that the index keeps about one file, from one reading of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from ..arrays import Floats, Pixels
from ..decoding.files import hash_contents, hash_pieces, open_file
from ..decoding.own_details import read_details
from ..decoding.picture import Request
from ..decoding.pipeline import decode
from ..decoding.sidecar_details import Gathered, Source, with_sidecars
from . import appearance

if TYPE_CHECKING:
    from .pretrained import ModelInput

# Enough for the usual models too. It must not depend on the model, or appearance would.
_SIDE = max(appearance.SIDE, 256)
_SIGNATURE_SIZE = (16, 16)


@dataclass(frozen=True)
class Job:
    source: Path | bytes
    max_pixels: int
    model_input: "ModelInput | None" = None
    sidecars: Sequence[Path] = ()


@dataclass(frozen=True)
class Extract:
    content_hash: bytes  # of the file's bytes
    pixel_hash: bytes  # of the stored picture alone: the same after an edit to its metadata
    width: int  # at full size, upright
    height: int
    gathered: Gathered  # its details, with its sidecars'
    appearance: Floats
    signature: Pixels  # a 16 × 16 RGB miniature, flat, by which bursts are found
    model_pixels: Pixels | None


def extract(job: Job) -> Extract:
    """Raises UnreadableError, with a reason that a person can act on."""
    with open_file(job.source) as file:
        decoded = decode(file, Request(job.max_pixels, _SIDE))
        image, stored = decoded.image, decoded.stored
        pixel_hash, content_hash = hash_pieces(stored.identity), hash_contents(file)
        width, height = stored.metadata.upright_size(stored.size)
        del decoded, stored  # the full-size pixels
        own = read_details(file)

        model_pixels = None
        if wanted := job.model_input:
            finer = image
            if min(image.size) < min(wanted.shortest_side, width, height):
                finer = decode(file, Request(job.max_pixels, wanted.shortest_side)).image
            model_pixels = wanted.fit(finer)
    named = Source(job.source if isinstance(job.source, Path) else Path(), job.sidecars)
    return Extract(
        content_hash=content_hash,
        pixel_hash=pixel_hash,
        width=width,
        height=height,
        gathered=with_sidecars([named], [own]),
        appearance=appearance.describe(image),
        signature=np.asarray(image.resize(_SIGNATURE_SIZE, Image.Resampling.BOX)).ravel(),
        model_pixels=model_pixels,
    )


def hash_file(path: Path) -> bytes:
    """Equal to the file's `Extract.content_hash`. Raises UnreadableError."""
    with open_file(path) as file:
        return hash_contents(file)
