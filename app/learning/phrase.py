"""A phrase's part in a concept: all of it at first, and less with every match that is marked."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Rows
from .concept import Concept
from .space import Points

# Likeness to the phrase is measured in standard deviations of random images' likeness.
_MATCH = 2.0  # where the boundary lies while no label says otherwise
_PULL = 0.5  # score for each standard deviation
_HALVED_BY = 5  # marked matches


def with_phrase(
    concept: Concept, phrase: Floats, points: Points, labels: Rows, others: Points
) -> Concept:
    direction = np.zeros_like(concept.direction)
    direction[concept.space.columns[-1]] = phrase
    known = (others if len(others) > 1 else others + points).values @ direction
    direction /= (len(known) and float(known.std())) or 1
    likeness = points.values @ direction
    matches, rejected = likeness[labels > 0], likeness[labels < 0]
    if len(matches) and len(rejected):
        boundary = float(np.median(matches) + np.median(rejected)) / 2
    else:
        boundary = float(np.min(matches, initial=np.max(rejected, initial=_MATCH)))
    pull = _PULL / (1 + len(matches) / _HALVED_BY)
    return replace(concept, direction=pull * direction, bias=concept.bias - pull * boundary)
