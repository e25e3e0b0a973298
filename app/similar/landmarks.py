"""An image's signature for duplicates: a few large spots, each with what surrounds it.

A crop or a watermark leaves most spots as they were, and a spot's descriptor is the same at any
size, turn and brightness. The first landmark is the whole picture, which survives being squashed.
"""

from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Floats

COUNT = 20

# Each ring around a spot keeps its mean and this many harmonics.
_HARMONICS = (2, 3, 4, 5)
_ANGLES = 16
_RING, _ORDER = np.array([(r, m) for r, top in enumerate(_HARMONICS) for m in range(top + 1)]).T
EVEN = len(_ORDER)  # a mirror negates the numbers that follow these
SIZE = 2 * EVEN - len(_HARMONICS)
UNIT = 127  # a descriptor's length, unless there is no landmark

# A place is x and y from the centre, and a radius, in the picture's mean sides; and an angle.
LANDMARK = np.dtype([("place", "<f2", 4), ("descriptor", "i1", SIZE)])
OUTLINE_SIDE = 20
SIGNATURE = np.dtype([("landmarks", LANDMARK, COUNT), ("outline", "i1", (OUTLINE_SIDE,) * 2)])

_SIDE, _LEAST_SIDE = 88, 8
_BLURS = 0.9 * 2 ** (np.arange(10) / 3)
_FINER = 3  # rings are read this many blurs below their spot's
_RADIUS_IN_BLURS = 4.0
_WHOLE_RADIUS = 0.44
_CORNERS = np.array([[_FINER, y, x] for y in (0.22, 0.78) for x in (0.22, 0.78)]).T
_FAINTEST = 0.25  # in levels of 255: less is rounding


def signature_of(image: Image.Image) -> bytes:
    """Return a SIGNATURE. A plain picture has fewer landmarks, and zeros for the rest."""
    grey, stretch = image.convert("F"), (image.width / image.height) ** 0.5
    width, height = (
        int(np.clip(round(side), _LEAST_SIDE, 4 * _SIDE))
        for side in (_SIDE * stretch, _SIDE / stretch)
    )
    miniature = np.asarray(grey.resize((width, height), Image.Resampling.BILINEAR))
    blurred = _blurring(height) @ miniature @ _blurring(width).transpose(0, 2, 1)
    # On a faint picture a watermark may have all the spots, but seldom every corner too.
    corners = _CORNERS * [[1], [height], [width]] - [[0], [0.5], [0.5]]
    level, y, x = np.hstack([corners, _spots(blurred)])
    radius = _RADIUS_IN_BLURS * _BLURS[0] * 2 ** (level / 3)
    # The whole picture's rings are ellipses.
    y, x = np.append((height - 1) / 2, y), np.append((width - 1) / 2, x)
    down, across = (np.append(_WHOLE_RADIUS * side, radius) for side in (height, width))
    finer = np.append(len(_BLURS) - 4, (level - _FINER).clip(0))
    angle, descriptor = _describe(_rings(blurred, finer, y, x, down, across))
    found = np.zeros(COUNT, LANDMARK)
    place = [((x + 0.5) / width - 0.5) * stretch, ((y + 0.5) / height - 0.5) / stretch]
    found["place"][: len(x)] = np.column_stack([*place, across / _SIDE, angle])
    found["descriptor"][: len(x)] = np.rint(UNIT * descriptor)
    return found.tobytes() + _outline(blurred[_FINER] - blurred[-1]).tobytes()


def _outline(detail: Floats) -> NDArray[np.int8]:
    """The large edges, with the strongest held back, so that a watermark cannot outweigh them."""
    small = np.asarray(Image.fromarray(detail).resize((OUTLINE_SIDE,) * 2, Image.Resampling.BOX))
    outline: NDArray[np.int8] = np.rint(
        UNIT * np.tanh(small / (np.median(np.abs(small)) + _FAINTEST))
    )
    return outline.astype(np.int8)


@lru_cache(64)
def _blurring(side: int) -> Floats:
    """Every blur of a line, as matrices: at this size they are five times as fast as filters."""
    line = np.eye(side, dtype=np.float32)
    return np.stack([scipy.ndimage.gaussian_filter1d(line, blur, axis=0) for blur in _BLURS])


def _spots(blurred: Floats) -> Floats:
    """Return the level, y and x of the strongest peaks of the Hessian's determinant."""
    lowest = _FINER - 1
    some, blurs = blurred[lowest:], _BLURS[lowest:, None, None].astype(np.float32)
    twice = 2 * some[:, 1:-1, 1:-1]
    xx = some[:, 1:-1, 2:] + some[:, 1:-1, :-2] - twice
    yy = some[:, 2:, 1:-1] + some[:, :-2, 1:-1] - twice
    slope = some[:, 2:] - some[:, :-2]
    xy = (slope[:, :, 2:] - slope[:, :, :-2]) / 4
    strength = np.sqrt(np.abs(xx * yy - xy * xy)) * blurs**2
    around = np.maximum(np.maximum(strength[:-2], strength[2:]), strength[1:-1])
    around = np.maximum(np.maximum(around[:, :-2], around[:, 2:]), around[:, 1:-1])
    around = np.maximum(np.maximum(around[..., :-2], around[..., 2:]), around[..., 1:-1])
    at = np.array(np.nonzero((strength[1:-1, 1:-1, 1:-1] == around) & (around > _FAINTEST))) + 1
    peak, blur = strength[tuple(at)], blurs[at[0], 0, 0]
    # Large spots say more, and those by an edge are the first that a crop spoils.
    room = np.minimum(at[1:], np.array(strength.shape[1:])[:, None] - 1 - at[1:]).min(axis=0) + 1
    worth = peak * np.sqrt(blur) * np.minimum(room / (1.3 * _RADIUS_IN_BLURS * blur), 1) ** 2
    best = np.argsort(-worth, kind="stable")[: COUNT - 1 - len(_CORNERS.T)]
    at, peak = at[:, best], peak[best]
    steps = np.eye(3, dtype=np.int64)[:, :, None]
    before, after = (np.array([strength[tuple(at + s)] for s in way * steps]) for way in (-1, 1))
    fraction = (after - before) / (2 * (2 * peak - before - after) + 1e-6)
    spots: Floats = at + fraction + np.array([[lowest], [1], [1]])
    return spots


def _rings(
    blurred: Floats, level: Floats, y: Floats, x: Floats, down: Floats, across: Floats
) -> Floats:
    """Return (spots, rings, angles) of grey levels."""
    radii = np.linspace(0, 1, len(_HARMONICS) + 1)[1:, None]
    circle = radii * np.exp(2j * np.pi * np.arange(_ANGLES) / _ANGLES)
    level, y, x, down, across = (each[:, None, None] for each in (level, y, x, down, across))
    where = np.broadcast_arrays(level, y + down * circle.imag, x + across * circle.real)
    rings: Floats = scipy.ndimage.map_coordinates(blurred, where, order=1, mode="nearest")
    return rings


def _describe(rings: Floats) -> tuple[Floats, Floats]:
    """Return the angle of each spot's brighter side, and its harmonics as seen from there."""
    harmonics = np.fft.rfft(rings - rings.mean(axis=(1, 2), keepdims=True)) / _ANGLES
    angle = -np.angle(harmonics[:, :, 1].sum(axis=1))
    # The slow changes are the strong ones, and are alike everywhere.
    weights = np.maximum(_ORDER, 0.4) ** 0.75
    turned = harmonics[:, _RING, _ORDER] * np.exp(1j * _ORDER * angle[:, None]) * weights
    descriptor = np.hstack([turned.real, turned.imag[:, _ORDER > 0]])
    length = np.linalg.norm(descriptor, axis=1, keepdims=True)
    return angle, descriptor / np.where(length > _FAINTEST, length, np.inf)
