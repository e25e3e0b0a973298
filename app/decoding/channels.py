"""Any number of measured channels, such as a microscope's stains, as one colour picture."""

import colorsys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .levels import probe, signal_range, to_eight_bits
from .picture import Raster
from .rasters import from_samples, spans

_PAIR = ((1, 0, 1), (0, 1, 0))  # magenta and green, which colour-blind eyes also tell apart
# ImageJ's order. A grey fourth leaves an aerial picture with infrared its natural hues.
_FIRST = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0))
_GOLDEN_TURN = 0.381966
_UNCLIPPED_PERCENT = 99.5
_FAINT = 0.25


def composite(planes: Iterable[NDArray[Any]], count: int, shape: tuple[int, ...]) -> Raster:
    """Stretch each (height, width) plane by itself, give it a hue, and add up their light.

    A channel's hue depends only on its place, so that the files of one experiment compare.
    """
    total = np.zeros((*shape, 3), np.min_scalar_type(255 * count))
    for number, plane in enumerate(planes):
        low, high = map(np.array, signal_range(plane))
        tints = np.outer(np.arange(256), _hue(number, count)).round().astype(np.uint8)
        for top, bottom in spans(shape[1], shape[0]):
            total[top:bottom] += tints[to_eight_bits(plane[top:bottom], low, high)]
    white = max(255.0, float(np.percentile(probe(total).max(axis=2), _UNCLIPPED_PERCENT)))
    return from_samples(total, "RGB", white=white, for_display=True)


def from_channels(samples: NDArray[Any], white: float | None = None) -> Raster:
    """For (height, width, channels) samples that the file does not call a colour picture."""
    count = samples.shape[2]
    if count == 1:
        return from_samples(samples, "L", white=white)
    if count >= 3 and is_blank(samples[..., 3:]) and _alike_in_strength(samples[..., :3]):
        return from_samples(samples[..., :3], "RGB", white=white)  # most likely it is one
    return composite(np.moveaxis(samples, 2, 0), count, samples.shape[:2])


def is_blank(samples: NDArray[Any]) -> bool:
    return all(plane.min() == plane.max() for plane in np.moveaxis(samples, 2, 0))


def _alike_in_strength(samples: NDArray[Any]) -> bool:
    """Whether one range for all channels leaves each of them visible."""
    planes = (plane for plane in np.moveaxis(samples, 2, 0) if plane.min() != plane.max())
    low, high = np.array([signal_range(plane) for plane in planes] or [(0, 1)]).T
    return bool((high - low).min() >= _FAINT * (high.max() - low.min()))


def _hue(number: int, count: int) -> tuple[float, float, float]:
    named = _PAIR if count == 2 else _FIRST
    if number < len(named):
        return named[number]
    return colorsys.hsv_to_rgb(number * _GOLDEN_TURN % 1, 1, 1)
