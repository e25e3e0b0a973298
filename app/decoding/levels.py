"""Choosing black and white for samples deeper than eight bits."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Pixels

_PROBED_PIXELS = 1 << 18
_OUTLYING_PERCENT = 0.5
# Data of 14 bits or fewer in a 16-bit file stays under this share of the range.
_ENOUGH_OF_THE_RANGE = 0.25
_NOISE_FLOOR, _LEAST_SIGNAL = 3, 12  # in standard deviations of the noise
_BEYOND_ANY_MEASUREMENT = 1e30


def full_range(dtype: np.dtype[Any]) -> float:
    return float(np.iinfo(dtype).max) if dtype.kind in "iu" else 1.0


def visible_range(samples: NDArray[Any], white: float) -> tuple[float, float]:
    """The values to show as black and white, for (height, width, channels) samples.

    A photograph that uses its range keeps its tones, and so matches its eight-bit copy. Anything
    else is stretched between percentiles, so that a few hot pixels cannot darken the rest.
    """
    values = _measurements(probe(samples))
    if not values.size:
        return 0, white
    low, high = np.percentile(values, [_OUTLYING_PERCENT, 100 - _OUTLYING_PERCENT])
    if low == high:  # a few spots on an even ground
        low, high = values.min(), values.max()
    if low == high:
        return 0, white
    # A grey band may be a narrow signal on a high floor; pale colours are just a pale picture.
    used = high - low if samples.shape[2] == 1 else high
    if low >= 0 and high <= white and used > _ENOUGH_OF_THE_RANGE * white:
        return 0, white
    return float(low), float(high)


def signal_range(plane: NDArray[Any]) -> tuple[float, float]:
    """The values to show as black and white for one channel, without blowing up mere noise."""
    sample = probe(plane).astype(np.float64)
    values = _measurements(sample)
    if not values.size:
        return 0, 1
    low, middle, high = np.percentile(values, [_OUTLYING_PERCENT, 50, 100 - _OUTLYING_PERCENT])
    if low == high:  # a few spots on an even ground
        low, high = values.min(), values.max()
    with np.errstate(all="ignore"):
        steps = _measurements(np.abs(np.diff(sample, axis=1)))
    noise = float(np.median(steps)) if steps.size else 0  # about its standard deviation
    low = min(middle, low + _NOISE_FLOOR * noise)
    return float(low), float(low + (max(high - low, _LEAST_SIGNAL * noise) or max(1, abs(low))))


def probe(samples: NDArray[Any]) -> NDArray[Any]:
    """Every so many rows and columns."""
    step = max(1, math.isqrt(samples.shape[0] * samples.shape[1] // _PROBED_PIXELS))
    return samples[::step, ::step]


def to_eight_bits(samples: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> Pixels:
    """Map each channel's low..high to 0..255. NaN becomes black."""
    precision = np.float32 if samples.dtype.itemsize <= 2 else np.float64
    with np.errstate(all="ignore"):
        scaled: NDArray[Any] = samples.astype(precision)
        scaled -= low.astype(precision)
        scaled *= (255 / (high - low)).astype(precision)
        scaled += 0.5
        pixels: Pixels = np.fmin(np.fmax(scaled, 0, out=scaled), 255, out=scaled).astype(np.uint8)
    return pixels


def _measurements(samples: NDArray[Any]) -> NDArray[np.float64]:
    """Leave out NaN, infinities and the marks for "no data", such as -9999 round a map."""
    values = samples.astype(np.float64).ravel()
    values = values[np.abs(values) < _BEYOND_ANY_MEASUREMENT]
    if values.size and (lowest := values.min()) < 0:
        rest: NDArray[np.float64] = values[values > lowest]
        if rest.size and 0 < np.ptp(rest) < rest.min() - lowest:
            return rest
    return values
