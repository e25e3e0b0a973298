"""A phrase to steer away from. A model reads "a beach without people" as a beach with them."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Rows
from .concept import Concept
from .space import Points

_PUSH = 0.6  # the spread of its part in the scores, against that of all else
_HALVED_BY = 5  # marked matches


def push_of(scores: Floats, labels: Rows) -> float:
    """The score lost for each standard deviation of likeness, given random images' scores."""
    return _PUSH * float(scores.std()) / (1 + int(np.count_nonzero(labels > 0)) / _HALVED_BY)


def avoiding(
    concept: Concept, phrase: Floats, points: Points, labels: Rows, others: Points
) -> Concept:
    """It only reorders what a search has found: alone, it finds nothing."""
    known = others if len(others) > 1 else others + points
    direction = np.zeros_like(concept.direction)
    direction[concept.space.columns[-1]] = phrase
    spread = float((known.values @ direction).std()) or 1
    direction *= push_of(concept.score(known), labels) / spread
    matches = points.values[labels > 0] @ direction
    usual = float(np.median(matches)) if len(matches) else 0  # so that the boundary stays by them
    return replace(concept, direction=concept.direction - direction, bias=concept.bias + usual)
