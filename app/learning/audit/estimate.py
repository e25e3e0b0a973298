"""From audits and today's labels to the unmarked matches, and to the export's mistakes.

Each audit estimates the matches in each of its strata. Matches marked since are subtracted: they
are facts, but no sample. No chance enters here. docs/audits.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from ..chances import SETTLED_F1, Expected
from . import simulation
from .tally import Counts, Tally

LEVEL = 0.9
_UPPER = (1 + LEVEL) / 2

_TELLING = 1 / 3  # the widest interval of recall or precision that says something of an export

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Interval(Generic[Number]):
    low: Number
    best: Number
    high: Number

    @property
    def width(self) -> Number:
        return self.high - self.low

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Estimate:
    remaining: Interval[int]  # matches that are not marked, in the export or not
    missed: Interval[int]  # matches that the export lacks
    wrong: Interval[int]  # images of the export that do not match
    recall: Interval[float]
    precision: Interval[float]
    marked: int  # matches that are marked
    size: int  # of the export: those, and the unmarked images above the cut
    audited: int  # audit images that count
    undecided: int  # of those, the ones that are skipped or were passed over
    unsampled: int  # unmarked images for which even the widest audit cannot speak
    moved: int  # images that have crossed the cut since an audit was drawn, at the least
    refuted: bool  # more matches have been found since than the audits allow

    @property
    def conclusive(self) -> bool:
        """Whether `remaining` is known within a factor of three, or is small beside the marked."""
        return self.remaining.high <= self.marked + 3 * self.remaining.low

    @property
    def telling(self) -> bool:
        """Whether the export's intervals are narrow enough to go by."""
        return max(self.recall.width, self.precision.width) <= _TELLING and not self.refuted

    @property
    def finds_fault(self) -> bool:
        """Whether the export surely has faults, and is likely too poor to be called settled."""
        likely = Expected(self.size, self.wrong.best, self.missed.best)
        return self.missed.low + self.wrong.low > 0 and likely.f1 < SETTLED_F1

    def backs(self, expected: Expected) -> bool:
        """Whether the sample is telling, and agrees with what the chances expect."""
        wrong, missed = round(expected.wrong), round(expected.missed)
        return self.telling and self.wrong.holds(wrong) and self.missed.holds(missed)


def estimate(tallies: Sequence[Tally], marked: int) -> Estimate:
    """Takes at least one audit, the latest last."""
    left, out, inside = (
        f(tallies) for f in (simulation.remaining, simulation.missed, simulation.wrong)
    )
    unmarked = round(tallies[-1].left.sum() + tallies[-1].unsampled)
    exported = round(tallies[-1].exported.sum() + tallies[-1].unsampled_exported)
    size = marked + exported
    remaining = _interval(left.few, left.best, left.many, unmarked)
    missed = _interval(out.few, out.best, out.many, unmarked - exported)
    wrong = _interval(inside.many, inside.best, inside.few, exported)
    # They are simulated apart, and must not contradict each other.
    high = int(np.clip(missed.high, remaining.high - exported, remaining.high))
    missed = _ordered(min(missed.low, remaining.low), missed.best, high)
    right = size - wrong.best
    recall = _ordered(
        _recall(size, inside.few, wrong.high, out.many, missed.high, 1 - _UPPER),
        float(_share(right, missed.best)),
        _recall(size, inside.many, wrong.low, out.few, missed.low, _UPPER),
    )
    return Estimate(
        remaining=remaining,
        missed=missed,
        wrong=wrong,
        recall=recall,
        precision=Interval(
            *(float(_share(size - n, n)) for n in (wrong.high, wrong.best, wrong.low))
        ),
        marked=marked,
        size=size,
        audited=sum(tally.audited for tally in tallies),
        undecided=sum(int(tally.undecided.sum()) for tally in tallies),
        unsampled=round(min(tally.unsampled for tally in tallies)),
        moved=round(min(tally.moved for tally in tallies)),
        refuted=left.many is None and unmarked > 0,
    )


def _interval(lows: Counts | None, best: float, highs: Counts | None, most: int) -> Interval[int]:
    """An end whose simulations are all ruled out is as far out as can be."""
    low = 0 if lows is None else max(round(np.quantile(lows, 1 - _UPPER)), 0)
    high = most if highs is None else round(np.quantile(highs, _UPPER))
    return _ordered(low, round(best), min(high, most))


def _ordered(low: Number, best: Number, high: Number) -> Interval[Number]:
    low = min(low, high)
    return Interval(low, min(max(best, low), high), high)


def _recall(
    size: int, wrongs: Counts | None, wrong: int, misses: Counts | None, missed: int, end: float
) -> float:
    """One end of the recall. Both counts are seldom at their ends at once, so draws are paired."""
    if wrongs is None or misses is None:
        return float(_share(size - wrong, missed))
    count = min(len(wrongs), len(misses))
    return float(np.quantile(_share(size - wrongs[:count], misses[::-1][:count]), end))


def _share(part: Counts | float, rest: Counts | float) -> Counts:
    """Of nothing, nothing is lacking."""
    return 1 - np.divide(rest, np.maximum(np.add(part, rest), 1))
