"""A picture's colour and texture as one vector."""

import numpy as np
from PIL import Image

from ..arrays import Block, Floats
from . import colour, covariances, texture
from .grids import halve, to_grid

VERSION = "appearance-1"  # change it whenever the numbers change: collections then re-extract
SIDE = 224  # the shortest side wanted from the decoder, whose own reduction is rough
BLOCKS = (
    Block("palette", "colour", colour.PALETTE_SIZE),
    Block("colour layout", "colour", colour.LAYOUT_SIZE),
    Block("colour regions", "colour", covariances.COLOUR_SIZE),
    Block("texture regions", "texture", covariances.TEXTURE_SIZE),
    Block("shape", "texture", texture.SHAPE_SIZE),
    Block("shading", "texture", texture.SHADING_SIZE),
    Block("contours", "texture", texture.CONTOURS_SIZE),
    Block("grain", "texture", texture.GRAIN_SIZE),
)

_SQUARE = (128, 128)


def describe(image: Image.Image) -> Floats:
    """Describe an RGB picture of any size by BLOCKS, side by side."""
    square = image.resize(_SQUARE, Image.Resampling.BICUBIC, reducing_gap=2)
    opponents = colour.opponent_planes(square)
    halved = halve(opponents)
    fine_edges = to_grid(texture.edge_planes(opponents[0]), covariances.CELLS)
    broad_edges = to_grid(texture.edge_planes(halved[0]), covariances.CELLS)
    return np.concatenate(
        [
            colour.palette(square.reduce(2)),
            colour.layout(halved),
            *covariances.covariances(halved, fine_edges, broad_edges),
            texture.shape(fine_edges + broad_edges),
            texture.shading(fine_edges),
            texture.contours(broad_edges),
            texture.grain(opponents[0]),
        ]
    )
