"""A picture's colour and texture as one vector."""

import numpy as np
from PIL import Image

from ..arrays import Block, Floats

VERSION = "appearance-0"
SIDE = 128
BLOCKS = (
    Block("hues", "colour", 128),
    Block("layout", "colour", 48),
    Block("edges", "texture", 128),
)


def describe(image: Image.Image) -> Floats:
    """Describe an RGB picture of any size by BLOCKS, side by side."""
    small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    hue, saturation, value = np.asarray(small.convert("HSV")).reshape(-1, 3).T
    hues = np.bincount((hue >> 5) * 16 + (saturation >> 6) * 4 + (value >> 6), minlength=128)
    layout = np.asarray(small.resize((4, 4), Image.Resampling.BOX)).ravel() / 255
    down, across = np.gradient(np.asarray(small.convert("L"), dtype=np.float32) / 255)
    direction = (np.arctan2(down, across) / np.pi * 8).round().astype(int) % 8
    band = np.arange(SIDE) * 4 // SIDE
    cell = band[:, None] * 4 + band
    edges = np.bincount((cell * 8 + direction).ravel(), np.hypot(down, across).ravel(), 128)
    parts = [np.sqrt(hues / hues.sum()), layout, np.sqrt(edges / (edges.sum() + 1e-6))]
    return np.concatenate(parts).astype(np.float32)
