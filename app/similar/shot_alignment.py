"""Undoing what separates two shots of one scene: the camera's shake, and its exposure.

Each is one small model of the whole frame, so neither can explain a local change away.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import gaussian, window
from skimage.registration import phase_cross_correlation
from skimage.transform import warp

from ..arrays import Floats

Shake = NDArray[np.float64]  # (3, 3): from (x, y, 1) in one shot to the same spot in the other

_SIDE = 200  # of the miniatures on which both are estimated
_STEPS = 6
_SETTLED_PIXELS = 0.02
_TONE_SAMPLES = 3000
_CLIPPED, _TRUST_IF_CLIPPED = 250, 0.3
_GENTLE_SLOPE = 2
_LEVELS = np.arange(256.0)
# The most that exposure may change a level by, and that white balance may add to that.
_MAX_GAIN, _MAX_LIFT, _MAX_TINT = 0.4, 12, 0.08


def find_shake(first: Image.Image, second: Image.Image) -> Shake:
    """A shift by cross-correlation, then Lucas-Kanade steps for the turn and the fractions."""
    factor = _reduction(first)
    fixed, moving = (_detail(shot, factor) for shot in (first, second))
    taper = np.outer(*(window(("tukey", 0.3), side) for side in fixed.shape)).astype(np.float32)
    shake = np.eye(3)
    shake[1::-1, 2] = phase_cross_correlation(moving * taper, fixed * taper, normalization=None)[0]

    down, across = np.gradient(fixed)
    y, x = np.indices(fixed.shape, dtype=np.float32)
    terms = np.stack([across, down, down * x - across * y, across * x + down * y, fixed])
    for _ in range(_STEPS):
        moved = steady(moving, shake)
        seen = ~np.isnan(moved) & (taper > 0.1)
        right, lower, turn, zoom, _ = robust_fit(terms[:, seen].T, (fixed - moved)[seen], 2)
        step = np.array([[1 + zoom, -turn, right], [turn, 1 + zoom, lower], [0, 0, 1]])
        shake = shake @ step
        if reach(step, fixed.shape[::-1]) < _SETTLED_PIXELS:
            break
    return _rescaled(shake, 1 / factor)


def _rescaled(shake: Shake, reduction: float) -> Shake:
    """The same shake, for shots that are this many times smaller."""
    centre = (reduction - 1) / 2
    enlarge = np.array([[reduction, 0, centre], [0, reduction, centre], [0, 0, 1]])
    result: Shake = np.linalg.inv(enlarge) @ shake @ enlarge
    return result


def reach(shake: Shake, size: tuple[int, ...]) -> float:
    """The most pixels by which any corner moves, across or down."""
    corners = np.array([[0, size[0], 0, size[0]], [0, 0, size[1], size[1]], [1, 1, 1, 1]])
    return float(np.abs(shake @ corners - corners).max())


def steady(plane: Floats, shake: Shake, shape: tuple[int, ...] | None = None) -> Floats:
    """Lay a plane of the second shot over the first. What it did not see is NaN."""
    moved: Floats = warp(
        plane, shake, output_shape=shape, order=1, cval=np.nan, clip=False, preserve_range=True
    )
    return moved


def match_exposure(darker: Image.Image, brighter: Image.Image, shake: Shake) -> Image.Image:
    """Brighten by one gentle curve and a gain for each colour, so that highlights clip alike."""
    factor = _reduction(darker)
    source = np.asarray(darker.reduce(factor), np.float32)
    planes = (np.asarray(plane, np.float32) for plane in brighter.reduce(factor).split())
    target = np.dstack([steady(plane, _rescaled(shake, factor)) for plane in planes]).ravel()
    sample = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(target)))[:_TONE_SAMPLES]
    levels, wanted = source.ravel()[sample], target[sample]
    # A level at an edge says little, as the least slip changes it.
    slopes = np.hypot(*np.gradient(source, axis=(0, 1))).ravel()[sample]
    telling = wanted < _CLIPPED
    trust = np.where(telling, 1, _TRUST_IF_CLIPPED) / (1 + slopes / _GENTLE_SLOPE)
    terms, rises = _tone_terms(levels, sample % 3) * trust[:, None], (wanted - levels) * trust
    for _ in range(2):
        curve = robust_fit(terms[telling], rises[telling], 3)
        telling |= terms @ curve < rises  # a clipped highlight says only "at least this bright"
    curve[3:] = curve[3:].clip(-_MAX_TINT, _MAX_TINT)
    most = _MAX_GAIN * _LEVELS + _MAX_LIFT
    changes = [(_tone_terms(_LEVELS, np.full(256, c)) @ curve).clip(-most, most) for c in range(3)]
    return darker.point(np.add(changes, _LEVELS).round().clip(0, 255).astype(int).ravel().tolist())


def _tone_terms(levels: NDArray[np.floating], channels: NDArray[np.integer]) -> NDArray[np.float64]:
    """An offset, a gamma's bend, a gain, and red's and blue's gains against green's."""
    red, blue = levels * (channels == 0), levels * (channels == 2)
    return np.column_stack([np.ones(len(levels)), np.sqrt(levels), levels, red, blue])


def _reduction(shot: Image.Image) -> int:
    return max(1, round((shot.width * shot.height) ** 0.5 / _SIDE))


def _detail(shot: Image.Image, factor: int) -> Floats:
    """Edges and texture, without the noise or the light, at a standard contrast."""
    across, down = shot.width // factor, shot.height // factor
    box = (0, 0, across * factor, down * factor)
    # Not `reduce`, whose aliasing would make fine print seem to move.
    grey = np.asarray(shot.convert("F").resize((across, down), Image.Resampling.BICUBIC, box))
    detail: Floats = gaussian(grey, 1) - gaussian(grey, 4, truncate=3)
    return detail / np.float32(detail.std() + 1e-3)


def robust_fit(
    terms: NDArray[np.floating],
    values: NDArray[np.floating],
    rounds: int,
    usual: Callable[[NDArray[np.float64]], Any] = lambda errors: np.sqrt(np.square(errors).mean()),
) -> NDArray[np.float64]:
    """Least squares that gives less and less weight to what fits badly, such as an animal."""
    design, weights = terms.astype(np.float64), np.ones(len(values))
    fitted: NDArray[np.float64] = np.zeros(terms.shape[1])
    for _ in range(rounds if len(values) else 0):
        weighted = design.T * weights
        fitted = np.linalg.lstsq(weighted @ design, weighted @ values, rcond=1e-12)[0].astype(float)
        errors = np.abs(values - design @ fitted)
        weights = 1 / (1 + np.square(errors / (2 * usual(errors) + 1e-6)))
    return fitted
