"""Between the learner's arrays and the boxes that people see."""

import math
from collections.abc import Iterable

import numpy as np

from ..arrays import Floats
from .boxes import Box

_DECIMALS = 6  # a detector's box keeps its pixels


def as_array(boxes: Iterable[Box]) -> Floats:
    return np.array([box.fractions for box in boxes], np.float32)


def as_boxes(boxes: Floats) -> list[Box | None]:
    """A row of NaN stands for the whole image."""
    return [
        None if math.isnan(x) else Box.model_construct(x=x, y=y, width=width, height=height)
        for x, y, width, height in boxes.astype(float).round(_DECIMALS).tolist()
    ]
