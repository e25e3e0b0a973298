"""Whether the places where two aligned pictures differ are a watermark, or something in the scene.

A watermark lies in a corner or along an edge. Elsewhere it is lettering, which is thin, comes in
lines and stands out; or it is one even colour, in a box or letting the picture through.
"""

from typing import Any

import numpy as np
from skimage.measure import label, regionprops
from skimage.morphology import closing, dilation, erosion, footprint_rectangle, opening

from ..arrays import Floats, Mask
from .shot_alignment import robust_fit

# Lengths are shares of the mean side.
_GAP, _THICK, _LEAST_LINE, _LARGEST_LOGO = 0.04, 0.055, 0.08, 0.3
_MARGIN, _ELONGATED, _BOX = 0.2, 2.4, 0.92
_ONE_WAY, _SHARPER = 0.85, 1.7
_EVEN_LEVELS, _EVEN_SHARE = 5, 0.5
_SEEN_THROUGH = 0.25, 0.9
_LEAST_EXPLAINED = 0.6
_LEAST_PIECES, _MOST_AREAS = 3, 60


def stands_out(plane: Floats, slopes: Floats, changed: Mask) -> float:
    """The more for the picture that has the watermark: it has its outline, and its ink."""
    outline = dilation(changed, _square(3)) & ~erosion(changed, _square(3))
    return float(np.log(slopes[outline].mean() + 1) + np.abs(plane[changed] - 110).mean() / 150)


def is_watermark(planes: Floats, slopes: Floats, changed: Mask, is_plain: bool) -> bool:
    """`planes` and `slopes` are (2, height, width), with the marked picture first."""
    side = changed.size**0.5
    areas = regionprops(label(closing(changed, _square(_GAP * side)) | changed))
    thick = opening(changed, _square(_THICK * side), mode="min")
    # A line of words falls apart where it crosses ground of its own colour.
    whole = regionprops(changed.astype(np.uint8)) if len(areas) >= _LEAST_PIECES else []
    return any(_explain(some, planes, slopes, changed, thick, is_plain) for some in (areas, whole))


def _explain(
    areas: list[Any], planes: Floats, slopes: Floats, changed: Mask, thick: Mask, is_plain: bool
) -> bool:
    side, explained = changed.size**0.5, 0
    for area in sorted(areas, key=lambda area: -area.num_pixels)[:_MOST_AREAS]:
        inside = area.image & changed[area.slice]
        marked, clean = (plane[area.slice][inside] for plane in planes)
        ours, theirs = (plane[area.slice][inside].mean() for plane in slopes)
        rises = marked - clean
        inked = ours > _SHARPER * theirs or abs(rises.sum()) > _ONE_WAY * np.abs(rises).sum()
        is_thin = thick[area.slice][inside].mean() < 0.4
        is_line = area.axis_major_length > max(
            _LEAST_LINE * side, _ELONGATED * area.axis_minor_length
        )
        if _is_in_margin(area, changed.shape, is_line):
            fits = inked or not (is_plain and is_thin)  # not other words on the same form
        elif is_thin:
            fits = inked and is_line
        else:
            fits = _is_even(marked, clean, is_line and area.extent > _BOX)
        explained += fits * len(marked)
    return bool(explained >= _LEAST_EXPLAINED * changed.sum())


def _is_in_margin(area: Any, shape: tuple[int, ...], is_line: bool) -> bool:
    sides = np.maximum(shape, np.sqrt(np.prod(shape)))
    by_edge = np.minimum(area.centroid, np.subtract(shape, area.centroid)) < _MARGIN * sides
    narrow = area.image.shape < _LARGEST_LOGO * sides
    return bool((by_edge & narrow).any() and (is_line or (by_edge & narrow).all()))


def _is_even(marked: Floats, clean: Floats, may_be_opaque: bool) -> bool:
    terms = np.column_stack([clean, np.ones_like(clean)])
    fitted = robust_fit(terms, marked, 8, lambda errors: np.quantile(errors, 0.3) + 0.5)
    shows = clean.std() > _EVEN_LEVELS and _SEEN_THROUGH[0] < fitted[0] < _SEEN_THROUGH[1]
    even = (np.abs(terms @ fitted - marked) < _EVEN_LEVELS).mean() > _EVEN_SHARE
    return bool(may_be_opaque or (even and shows))


def _square(side: float) -> Any:
    return footprint_rectangle((2 * int(side / 2) + 1,) * 2, decomposition="separable")
