"""The export and the chances as an audit needs them, without scoring a large collection whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Mask, Rows
from ..cut import Cut, Side
from ..round import FIRST_PAGE, Round

RANKED = 20_000  # the most rows that are ranked. A random subset stands for a larger export
_PROBES = 4000
_HEADROOM, _DEEPENING = 3, 3


class Export:
    """Which rows lie above the cut: from the head of the ranking, or else from random probes."""

    def __init__(self, round: Round, cut: Cut, allowed: Mask) -> None:
        self.round, self.cut, self._allowed = round, cut, allowed

    def count(self, rows: Rows) -> float:
        """Return how many of these rows are above the cut."""
        if self.mask is not None:
            return float(np.count_nonzero(self.mask[rows]))
        probes = np.random.default_rng(0).choice(rows, min(len(rows), _PROBES), replace=False)
        above = np.count_nonzero(self.cut.above(probes, self.round.scores(probes)))
        return len(rows) * int(above) / max(len(probes), 1)

    @cached_property
    def mask(self) -> Mask | None:
        """None if there are too many to list."""
        mask, by_score = np.zeros_like(self._allowed), self._allowed
        if not self.round.concept.trained:
            return mask
        if self.cut.sides is not None:
            mask, by_score = (
                self.cut.sides == Side.ABOVE,
                by_score & (self.cut.sides == Side.BY_SCORE),
            )
        about = self.round.calibrated.above(self.cut.score).images
        depth = max(round(_HEADROOM * about), FIRST_PAGE)
        while by_score.any():
            if min(depth, int(np.count_nonzero(self._allowed))) > RANKED:
                return None
            rows, scores = self.round.ranking(depth)
            # A compressed index is sure of a row only well before the end of what it was asked for.
            if len(rows) < depth or scores[depth // 2] <= self.cut.score:
                mask[rows] = self.cut.above(rows, scores)
                break
            depth *= _DEEPENING
        return mask


@dataclass(frozen=True, eq=False)
class Frame:
    """The unlabelled rows that an audit draws from: the export's, then the rest, the best first."""

    rows: Rows
    chances: NDArray[np.float64]  # of the first rows; the others were not ranked
    exported: int
    unlabelled: int  # more than there are rows, if those are a random subset
    marked: int  # the matches that are labelled

    @property
    def scale(self) -> float:
        return self.unlabelled / max(len(self.rows), 1)

    @cached_property
    def expected(self) -> NDArray[np.float64]:
        """The matches expected before each position."""
        return np.cumsum(np.pad(self.chances, (1, len(self.rows) - len(self.chances))))


def frame_of(export: Export, unlabelled: Mask, marked: int, rng: np.random.Generator) -> Frame:
    round, every, mask = export.round, np.flatnonzero(unlabelled), export.mask
    if not round.concept.trained:
        return Frame(every, np.empty(0), 0, len(every), marked)
    if len(every) <= RANKED or mask is None or _HEADROOM * np.count_nonzero(mask[every]) > RANKED:
        ranked, rest = rng.choice(every, min(len(every), RANKED), replace=False), every[:0]
    else:
        listed = mask.copy()
        listed[round.ranking(RANKED)[0]] = True
        ranked, rest = every[listed[every]], every[~listed[every]]
    scores = round.scores(ranked)
    above = export.cut.above(ranked, scores)
    order = np.lexsort((-scores, ~above))
    chances = round.chances(ranked[order], scores[order]).astype(np.float64)
    return Frame(np.append(ranked[order], rest), chances, int(above.sum()), len(every), marked)
