"""One audit's answers, counted by stratum against the search as it stands now."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Mask, Rows
from .sample import OUTSIDE, UNFRAMED, Sample

Counts = NDArray[np.float64]
# How many of these unmarked rows the export holds.
Exported = Callable[[Rows], float]

_LEAST_ANSWERED = 0.75


@dataclass(frozen=True)
class Marks:
    """The search as it stands now. The rows all lie within `allowed`."""

    allowed: Mask
    relevant: Rows
    irrelevant: Rows
    skipped: Rows

    def answered(self, rows: Rows) -> Mask:
        return np.isin(rows, np.concatenate([self.relevant, self.irrelevant, self.skipped]))

    def unmarked(self) -> Mask:
        """Skipped rows are among these: nobody has said whether they match."""
        unmarked = self.allowed.copy()
        unmarked[self.relevant] = unmarked[self.irrelevant] = False
        return unmarked


@dataclass(frozen=True)
class Tally:
    """The arrays cover each stratum that has both answers and rows still unmarked."""

    sizes: Counts
    asked: Counts
    matches: Counts  # among the asked
    undecided: Counts  # among the asked: skipped, or passed over
    found: Counts  # marked as matches, in the audit or since
    left: Counts  # still unmarked
    exported: Counts  # among the left
    places: Counts  # in the sample, from 0 for the best ranked to 1
    imagined: float
    audited: int
    found_since: float = 0
    unsampled: float = 0  # unmarked rows in no such stratum
    unsampled_exported: float = 0
    scale: float = 1  # the rows that each one of the frame stands for

    @property
    def best(self) -> Counts:
        """The unmarked matches that the answers suggest. Later finds can make it negative."""
        return self.sizes * self.matches / np.maximum(self.asked - self.undecided, 1) - self.found

    @property
    def moved(self) -> float:
        """The rows on the lesser side of the cut in each stratum. When it was drawn, none were."""
        return float(np.minimum(self.exported, self.left - self.exported).sum())


def counted(sample: Sample, marks: Marks) -> Rows:
    """Return the drawn rows that count as a sample: those that were worked through in order.

    A later one may have been marked only because a batch or the results showed it.
    """
    drawn = sample.drawn[marks.allowed[sample.drawn]]
    lead = np.cumsum(marks.answered(drawn) - _LEAST_ANSWERED)
    return drawn[: np.argmax([0, *lead])]


def tally(sample: Sample, marks: Marks, exported: Exported) -> Tally | None:
    """Return None if none of its answers counts."""
    rows = counted(sample, marks)
    if not len(rows):
        return None
    strata = np.full(len(marks.allowed), OUTSIDE, np.uint8)
    strata[: len(sample.strata)] = sample.strata

    def count(rows: Rows | Mask) -> Counts:
        return np.bincount(strata[rows], minlength=UNFRAMED + 1).astype(np.float64)

    unmarked = marks.unmarked()
    sizes, asked, framed_left = count(marks.allowed), count(rows), count(unmarked)
    matches = count(rows[np.isin(rows, marks.relevant)])
    undecided = count(rows[unmarked[rows]])
    scale = 1 + sizes[UNFRAMED] / sizes[OUTSIDE + 1 : UNFRAMED].sum()
    # An answer is one row. Any other row of the frame also stands for its share of the unframed.
    marked_since = scale * (sizes - framed_left - (asked - undecided))
    found_since = scale * (count(marks.relevant) - matches)
    sizes *= scale
    left = np.maximum(sizes - (asked - undecided) - marked_since, 0)
    left[OUTSIDE], left[UNFRAMED] = framed_left[OUTSIDE], 0
    inside = np.zeros_like(left)
    for stratum in np.flatnonzero(left):
        members = np.flatnonzero(
            (strata == stratum) & (unmarked if framed_left[stratum] else marks.allowed)
        )
        inside[stratum] = exported(members) * left[stratum] / len(members)

    kept = (asked > 0) & (left > 0)
    return Tally(
        sizes=sizes[kept],
        asked=asked[kept],
        matches=matches[kept],
        undecided=undecided[kept],
        found=(matches + found_since)[kept],
        left=left[kept],
        exported=inside[kept],
        places=places(asked)[kept],
        imagined=sample.imagined,
        audited=len(rows),
        found_since=found_since[asked > 0].sum(),
        unsampled=left[~kept].sum(),
        unsampled_exported=inside[~kept].sum(),
        scale=scale,
    )


def places(asked: Counts) -> Counts:
    middles: Counts = (np.cumsum(asked) - asked / 2) / asked.sum()
    return middles
