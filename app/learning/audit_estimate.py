"""From audits and today's labels to the number of matches that are not yet marked.

Each audit estimates the matches among the images that it was drawn from. Matches marked since are
subtracted: they are facts, but no sample. docs/audits.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows
from .audit_sample import OUTSIDE, Sample
from .kernel import Reals

LEVEL = 0.9

_SIMULATIONS = 4000
_LEAST_POSSIBLE = 80  # of the simulations; with fewer, later labels have refuted the audits
# Imagined answers, so that a stratum whose answers all agree still leaves room for doubt.
_IMAGINED_MATCHES = 0.6  # for the upper end, shared among all strata of all audits,
_TILT = 0.7  # and more of it to the best ranked
_IMAGINED_OTHERS = 0.5  # for the lower end, in each stratum
_TINY = 1e-6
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


@dataclass(frozen=True)
class Estimate:
    low: int
    best: int
    high: int
    marked: int  # matches that are marked
    audited: int  # audit images that count
    undecided: int  # of those, the ones that are skipped or were passed over
    unsampled: int  # unmarked images for which even the widest audit cannot speak
    refuted: bool  # more matches have been found since than the audits allow

    @property
    def conclusive(self) -> bool:
        """Whether it is known within a factor of three, or is small beside what is marked."""
        return self.high <= self.marked + 3 * self.low


def counted(sample: Sample, marks: Marks) -> Rows:
    """Return the drawn rows that count as a sample: those that were worked through in order.

    A later one may have been marked only because a batch or the results showed it.
    """
    drawn = sample.drawn[marks.allowed[sample.drawn]]
    lead = np.cumsum(marks.answered(drawn) - _LEAST_ANSWERED)
    return drawn[: np.argmax([0, *lead])]


def estimate_remaining(samples: Sequence[Sample], marks: Marks) -> Estimate | None:
    """Return None if no audit image has been answered."""
    unmarked = int(np.count_nonzero(marks.allowed)) - len(marks.relevant) - len(marks.irrelevant)
    tallies = [_Tally(sample, marks, unmarked) for sample in samples if len(counted(sample, marks))]
    if not tallies:
        return None
    rng = np.random.default_rng(0)
    fewest, most, best = np.zeros(_SIMULATIONS), np.zeros(_SIMULATIONS), 0.0
    for tally, weight in zip(tallies, _weights(tallies), strict=True):
        fewest += weight * tally.fewest(weight, rng)
        most += weight * tally.most(weight, rng)
        best += weight * tally.best

    fewest, most = np.rint(fewest), np.rint(most)
    fewest, most = fewest[fewest >= 0], most[most >= 0]
    refuted = len(most) < _LEAST_POSSIBLE
    low = np.quantile(fewest, (1 - LEVEL) / 2) if len(fewest) >= _LEAST_POSSIBLE else 0
    high = unmarked if refuted else np.quantile(most, (1 + LEVEL) / 2)
    high = min(round(high), unmarked)
    low = min(round(low), high)
    return Estimate(
        low=low,
        best=min(max(round(best), low), high),
        high=high,
        marked=len(marks.relevant),
        audited=sum(tally.audited for tally in tallies),
        undecided=sum(int(tally.undecided.sum()) for tally in tallies),
        unsampled=min(tally.unsampled for tally in tallies),
        refuted=refuted and unmarked > 0,
    )


class _Tally:
    """One audit's counts, for each stratum that has both answers and images still unmarked."""

    def __init__(self, sample: Sample, marks: Marks, unmarked: int) -> None:
        strata = np.full(len(marks.allowed), OUTSIDE, np.uint8)
        strata[: len(sample.strata)] = sample.strata

        def count(rows: Rows | Mask) -> Rows:
            return np.bincount(strata[rows], minlength=256)

        rows = counted(sample, marks)
        sizes, asked, found = count(marks.allowed), count(rows), count(marks.relevant)
        left = sizes - found - count(marks.irrelevant)
        matches = count(rows[np.isin(rows, marks.relevant)])
        undecided = asked - matches - count(rows[np.isin(rows, marks.irrelevant)])
        kept = (asked > 0) & (left > 0)
        self.sizes, self.asked, self.found = sizes[kept], asked[kept], found[kept]
        self.matches, self.undecided = matches[kept], undecided[kept]
        self.audited = len(rows)
        self._places = (np.cumsum(asked) - asked / 2)[kept] / len(rows)  # from 0, the top, to 1
        self.unsampled = unmarked - int(left[kept].sum())
        self.found_since = int((found - matches)[asked > 0].sum())

    @property
    def best(self) -> float:
        rates = self.matches / np.maximum(self.asked - self.undecided, 1)
        return float(self.sizes @ rates - self.found.sum())

    def fewest(self, weight: float, rng: np.random.Generator) -> Rows:
        return self._simulate(self.matches, 0, weight * _IMAGINED_OTHERS, rng)

    def most(self, weight: float, rng: np.random.Generator) -> Rows:
        shares = self.asked / self.audited
        tilt = 1 + _TILT * (1 - 2 * self._places)
        imagined = weight * _IMAGINED_MATCHES * shares * tilt
        return self.unsampled + self._simulate(self.matches + self.undecided, imagined, 0, rng)

    def _simulate(
        self, matches: Rows, more: Reals | float, others: float, rng: np.random.Generator
    ) -> Rows:
        """Return plausible numbers of unmarked matches, had the sample held these matches."""
        shape = (_SIMULATIONS, len(matches))
        rates = rng.beta(matches + more + _TINY, self.asked - matches + others + _TINY, shape)
        totals = matches + rng.binomial(self.sizes - self.asked, rates)
        remaining: Rows = (totals - self.found).sum(axis=1)
        return remaining


def _weights(tallies: Sequence[_Tally]) -> NDArray[np.float64]:
    """Weigh audits by the precision that their designs promise.

    Their own spreads would not do: an audit that missed the matches also seems precise.
    """
    sizes = np.array([tally.audited for tally in tallies])
    remaining = max(float(np.average([tally.best for tally in tallies], weights=sizes)), 1)
    variances = np.array(
        [
            1 + (remaining + tally.found_since) * tally.sizes.sum() / size + tally.unsampled**2 / 4
            for tally, size in zip(tallies, sizes, strict=True)
        ]
    )
    weights: NDArray[np.float64] = 1 / variances / (1 / variances).sum()
    return weights
