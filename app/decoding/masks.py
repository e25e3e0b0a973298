"""Class masks: pictures whose values are small class numbers, and so look black."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_DARK_BELOW = 64
_BLACK_BELOW = 16
_FEW_CLASSES = 8
_FLAT, _SHARP = 0.75, 0.3
_UNLABELLED = (255, 65535)
_BELOW_UNLABELLED = 0.8  # the brightness left for the last class, if those are to be white


def class_range(bands: Iterable[NDArray[Any]]) -> tuple[float, float] | None:
    """The values to show as black and white, if these (rows, width, channels) are a mask.

    A dark photograph is not one: it has grain, or many tones that change a step at a time.
    """
    seen = np.zeros(_DARK_BELOW, dtype=bool)
    pairs = edges = jumps = 0
    unlabelled, grey = False, True
    for band in bands:
        marked = (band == _UNLABELLED[0]) | (band == _UNLABELLED[1])
        if band.min() < 0 or ((band >= _DARK_BELOW) & ~marked).any():
            return None
        seen[band[~marked]] = True
        unlabelled = unlabelled or bool(marked.any())
        grey = grey and bool((band == band[..., :1]).all() or not band[..., 1:].any())
        steps = np.abs(np.diff(band.astype(np.int32), axis=1)).max(axis=2)
        pairs += steps.size
        edges += int(np.count_nonzero(steps))
        jumps += int(np.count_nonzero(steps > 1))
    classes = np.flatnonzero(seen).tolist()
    if len(classes) < 2 or classes[0 if grey else -1] >= _BLACK_BELOW:
        return None
    if edges > (1 - _FLAT) * pairs or (len(classes) > _FEW_CLASSES and jumps < _SHARP * edges):
        return None
    low, span = classes[0], classes[-1] - classes[0]
    return low, low + span / (_BELOW_UNLABELLED if unlabelled else 1)
