"""Whether two shots show the same thing. It is the worst spot that counts, not the average.

This runs in the decoding workers, which alone pay for importing scikit-image.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageStat
from skimage.filters import gaussian
from skimage.morphology import dilation

from ..arrays import Floats
from .shot_alignment import find_shake, match_exposure, reach, steady

_LEAST_SIDE = 32
# What only one shot saw cannot be compared, so there may be little of it.
_MAX_SHAKE_PIXELS, _MAX_SHAKE_SHARE = 12, 0.025


class _View(NamedTuple):
    """A scale at which to look. A spot may differ by three allowances together, of 255 levels."""

    reduction: int
    unseen: float  # what the eye would miss
    max_noise: float  # the noise, up to this sigma: more could hide something
    slip: float  # at an edge, what a movement by this share of a pixel would change


# Large faint things show in the coarse views, where noise averages out, and small ones in the fine.
_BRIGHTNESS_VIEWS = (_View(8, 2.0, 1.0, 0.2), _View(3, 2.5, 2.0, 0.22), _View(1, 5.0, 4.0, 0.5))
_COLOUR_VIEWS = (_View(3, 3.5, 2.0, 0.35),)
_NOISE_SIGMAS = 5.0
_NOISE_SAMPLES, _NOISE_BANDS = 8000, 5
_SIGMAS_IN_A_MEDIAN = 1.4826
_RIM = 2  # pixels, where smoothing has had to guess


def same_scene(first: Image.Image, second: Image.Image) -> bool:
    """Whether nothing but noise, shake and exposure tells two RGB pictures apart."""
    return all(excess < 1 for excess in _excesses(first, second))


def _excesses(first: Image.Image, second: Image.Image) -> Iterator[float]:
    """Yield differences as shares of what is allowed, the cheapest to find first."""
    if first.size != second.size or min(first.size) < _LEAST_SIDE:
        yield math.inf
        return
    darker, brighter = sorted((first, second), key=lambda shot: sum(ImageStat.Stat(shot).sum))
    shake = find_shake(darker, brighter)
    yield reach(shake, first.size) / max(_MAX_SHAKE_PIXELS, _MAX_SHAKE_SHARE * max(first.size))
    ours, theirs = (
        shot.convert("YCbCr").split()
        for shot in (match_exposure(darker, brighter, shake), brighter)
    )
    for channel, views in enumerate((_BRIGHTNESS_VIEWS, _COLOUR_VIEWS, _COLOUR_VIEWS)):
        fixed = ours[channel].convert("F")
        moved = Image.fromarray(steady(np.asarray(theirs[channel], np.float32), shake))
        for view in views:
            yield _worst_spot(_smooth(fixed, view.reduction), _smooth(moved, view.reduction), view)


def _worst_spot(fixed: Floats, moved: Floats, view: _View) -> float:
    difference = np.abs(fixed - moved)
    seen = ~np.isnan(difference)
    if not seen.any():
        return 0.0
    # Only an edge that both have may slip: a newcomer's outline earns no allowance.
    slopes = np.fmin(slopes_of(fixed), slopes_of(np.where(seen, moved, fixed)))
    levels, difference = fixed[seen], difference[seen]
    noise = np.minimum(_noise(levels, difference), view.max_noise)
    allowed = view.unseen + _NOISE_SIGMAS * noise + view.slip * slopes[seen]
    return float((difference / allowed).max())


def _smooth(plane: Image.Image, reduction: int) -> Floats:
    smooth: Floats = gaussian(np.asarray(plane.reduce(reduction)), 1, truncate=3)
    smooth[:_RIM] = smooth[-_RIM:] = smooth[:, :_RIM] = smooth[:, -_RIM:] = np.nan
    return smooth


def slopes_of(plane: Floats) -> Floats:
    """The steepest change from one pixel to the next, near each pixel."""
    down, across = np.gradient(plane)
    slopes = np.sqrt(np.fmax(down * down + across * across, 0))
    steepest: Floats = dilation(slopes, np.ones((3, 3), dtype=bool))
    return steepest


def _noise(levels: Floats, difference: Floats) -> Floats:
    """The usual difference at each pixel's level: a sensor is not as noisy in shade as in light."""
    sample = np.random.default_rng(0).integers(len(levels), size=_NOISE_SAMPLES)
    bands = sample[np.argsort(levels[sample])].reshape(_NOISE_BANDS, -1)
    middles, sigmas = (np.median(values[bands], axis=1) for values in (levels, difference))
    table = np.interp(np.arange(256), middles, _SIGMAS_IN_A_MEDIAN * sigmas).astype(np.float32)
    noise: Floats = table[levels.astype(np.uint8)]
    return noise
