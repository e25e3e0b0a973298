"""Where a ranking ends in matches."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Rows


class Side(IntEnum):
    BELOW = 0
    ABOVE = 1
    BY_SCORE = 2


@dataclass(frozen=True, eq=False)
class Cut:
    """A score, and for a line that a person drew, the `Side` of it on which each row stays."""

    score: float = 0
    sides: NDArray[np.uint8] | None = None

    def above(self, rows: Rows, scores: Floats) -> Mask:
        by_score = scores.astype(np.float64) > self.score
        if self.sides is None:
            return by_score
        sides = self.sides[rows]
        return np.where(sides == Side.BY_SCORE, by_score, sides == Side.ABOVE)

    def may_be_above(self, rows: Rows) -> Rows:
        return rows if self.sides is None else rows[self.sides[rows] != Side.BELOW]


def best_first(rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
    order = np.argsort(-scores, kind="stable")
    return rows[order], scores[order]
