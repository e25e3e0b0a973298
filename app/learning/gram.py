"""The kernel among a few thousand points."""

from itertools import combinations_with_replacement

import numpy as np

from ..arrays import Floats
from .concept import Concept
from .parallel import chunks, in_parallel
from .space import Points


def gram_of(concept: Concept, points: Points) -> Floats:
    """Works out half of it, on every core, and mirrors that."""
    gram = np.empty((len(points), len(points)), np.float32)

    def fill(pair: tuple[slice, slice]) -> None:
        some, others = pair
        gram[some, others] = block = concept.kernel(points[some], points[others])
        if some != others:
            gram[others, some] = block.T

    list(in_parallel(fill, list(combinations_with_replacement(chunks(len(points)), 2))))
    return gram
