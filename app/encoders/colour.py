"""Which colours a picture holds, and where."""

import numpy as np
from PIL import Image

from ..arrays import Floats
from .grids import to_grid

_HUES = 12
_TINTS = _HUES * 3 * 3  # by saturation and brightness
_GREYS = 8
_LAYOUT_CELLS = 3

PALETTE_SIZE = 2 * (_TINTS + _GREYS)
LAYOUT_SIZE = 6 * _LAYOUT_CELLS**2

_OPPONENTS = np.array([[0.299, 0.587, 0.114], [1, -1, 0], [0.5, 0.5, -1]], np.float32) / 255


def opponent_planes(image: Image.Image) -> Floats:
    """Brightness, red against green, and yellow against blue: (3, height, width)."""
    pixels = np.asarray(image, np.float32).reshape(-1, 3)
    return np.asarray(_OPPONENTS @ pixels.T, np.float32).reshape(3, image.height, image.width)


def palette(image: Image.Image) -> Floats:
    """An HSV histogram that counts a colour's flat areas and its borders apart.

    After Stehling, Nascimento & Falcão (2002). The logarithm lets a small patch of a colour count.
    """
    hue, saturation, value = np.asarray(image.convert("HSV"), np.int32).transpose(2, 0, 1)
    hue_bin = (hue + 128 // _HUES) % 256 * _HUES // 256  # red lies in the middle of a bin
    tint = hue_bin * 9 + np.digitize(saturation, [72, 150]) * 3 + np.digitize(value, [90, 170])
    bins = np.where((saturation < 24) | (value < 24), _TINTS + value * _GREYS // 256, tint)
    inner = bins[1:-1, 1:-1]
    flat = (inner == bins[:-2, 1:-1]) & (inner == bins[2:, 1:-1])
    flat &= (inner == bins[1:-1, :-2]) & (inner == bins[1:-1, 2:])
    counts = np.bincount((2 * inner + flat).ravel(), minlength=PALETTE_SIZE)
    shares: Floats = np.log1p(counts * 1000 / inner.size, dtype=np.float32)
    return shares


def layout(opponents: Floats) -> Floats:
    """Each opponent plane's mean and spread on a coarse grid."""
    mean = to_grid(opponents, _LAYOUT_CELLS)
    variance = np.maximum(to_grid(opponents**2, _LAYOUT_CELLS) - mean**2, 0)
    # Roots stop vivid pictures from drowning the difference between muted ones.
    tint = mean[1:] / np.sqrt(np.abs(mean[1:]) + 0.01)
    return np.concatenate([0.6 * mean[:1], 0.6 * tint, (variance + 1e-5) ** 0.25]).ravel()
