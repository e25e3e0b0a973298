"""The learner's regions as the boxes that people see."""

import math

from ..arrays import Floats
from .boxes import Box

_DECIMALS = 6  # a detector's box keeps its pixels


def as_boxes(boxes: Floats) -> list[Box | None]:
    """A row of NaN stands for the whole image."""
    return [
        None if math.isnan(x) else Box.model_construct(x=x, y=y, width=width, height=height)
        for x, y, width, height in boxes.astype(float).round(_DECIMALS).tolist()
    ]
