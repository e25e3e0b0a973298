"""What shows through a picture's transparent parts: white, unless the art would vanish on it."""

import numpy as np
from PIL import Image, ImageFilter

from ..arrays import Mask
from .picture import Raster
from .rasters import shrink

WHITE = 255
_GREY = 80  # black stands out from it too

_PROBE_SIDE = 256
_PALE_FROM = 215
_CLEAR_BELOW = 16
_FRINGE = 2
_ALL_PALE, _PARTLY_PALE, _PARTLY_CLEAR, _PALE_OUTLINE = 0.995, 0.05, 0.1, 0.25


def backdrop_for(raster: Raster, shrunk: Image.Image, factor: int) -> int:
    """Choose a grey level for a raster, of which `shrunk` is a copy `factor` times smaller.

    It is always judged at one size, so that thumbnails, crops and features agree.
    """
    if shrunk.mode not in ("LA", "RGBA") or shrunk.getchannel("A").getextrema()[0] == 255:
        return WHITE
    wanted = max(1, min(raster.size) // _PROBE_SIDE)
    return (
        _GREY if _lost_on_white(shrunk if factor == wanted else shrink(raster, wanted)) else WHITE
    )


def _lost_on_white(image: Image.Image) -> bool:
    """A white shape is lost. One with an outline is not, nor is a page with round corners."""
    *colours, alpha = image.split()
    opacity = np.asarray(alpha)
    drawn = opacity >= _CLEAR_BELOW
    pale = np.minimum.reduce([np.asarray(colour) for colour in colours]) >= _PALE_FROM
    if not (drawn & pale).any():
        return False
    share = opacity[drawn & pale].sum() / opacity[drawn].sum()
    if share >= _ALL_PALE:
        return True
    if share < _PARTLY_PALE or drawn.mean() > 1 - _PARTLY_CLEAR:
        return False
    outline = drawn & _within(1, ~drawn)
    lost = pale & ~_within(_FRINGE, drawn & ~pale)  # a cut-out often keeps a fringe of its paper
    return bool(outline.any() and lost[outline].mean() >= _PALE_OUTLINE)


def _within(distance: int, marked: Mask) -> Mask:
    grown = Image.fromarray(marked.view(np.uint8)).filter(ImageFilter.MaxFilter(2 * distance + 1))
    return np.asarray(grown) > 0
