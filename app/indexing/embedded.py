"""What the model makes of an image, ready to store, whether it ran here or on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Pixels
from ..encoders.pretrained import Model
from ..vectors import region_codes


@dataclass(frozen=True)
class ModelOutput:
    size: int
    region_count: int
    precision: str

    @classmethod
    def of(cls, model: Model) -> "ModelOutput":
        """Loads the model's image side."""
        return cls(model.vector_size(), model.region_count(), model.precision())


@dataclass(frozen=True)
class Embedded:
    content: bytes  # the hash of the file that it was made from
    vector: Floats
    regions: region_codes.Codes
    output: ModelOutput


def embed(model: Model, images: Sequence[tuple[bytes, Pixels, tuple[int, int]]]) -> list[Embedded]:
    """Each image is its file's hash, its fitted pixels, and its upright width and height."""
    if not images:
        return []
    contents, pixels, sizes = zip(*images, strict=True)
    found, output = model.embed_with_regions(np.stack(pixels), sizes), ModelOutput.of(model)
    codes = region_codes.encode(found.regions, found.boxes)
    return [Embedded(*each, output) for each in zip(contents, found.vectors, codes, strict=True)]
