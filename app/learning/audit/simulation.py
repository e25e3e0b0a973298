"""Plausible numbers of unmarked matches, missed matches and wrong images, given the answers.

Each count is simulated twice, with a little imagined evidence for its lower end and for its upper.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .tally import Counts, Tally

_SIMULATIONS = 4000
_LEAST_POSSIBLE = 80  # of the simulations; with fewer, later labels have refuted the audits
# Imagined answers, so that a stratum whose answers all agree still leaves room for doubt.
_SLOPE = 0.7  # an audit's imagined matches are shared among its strata, the best ranked first
_IMAGINED_OTHERS = 0.5  # in each stratum
_IMAGINED_IN_EXPORT = 0.7  # for the wrong images: matches in each stratum, and others in all
_TINY = 1e-6


@dataclass(frozen=True)
class Draws:
    """A count, simulated with few matches and with many. None where later labels rule that out."""

    few: Counts | None
    best: float
    many: Counts | None


_Imagined = Counts | float
# Takes an audit and each stratum's unmarked matches, (..., strata). Returns the count's share.
_Count = Callable[[Tally, Counts], Counts]


def remaining(tallies: Sequence[Tally]) -> Draws:
    sizes = [tally.audited for tally in tallies]
    level = max(float(np.average([tally.best.sum() for tally in tallies], weights=sizes)), 1)
    variances = [
        1 + (level + t.found_since) * t.sizes.sum() / t.audited + t.unsampled**2 / 4
        for t in tallies
    ]
    return _simulate(
        tallies,
        variances,
        few=lambda _, matches: matches.sum(axis=-1),
        best=lambda _, matches: matches.sum(axis=-1),
        many=lambda tally, matches: matches.sum(axis=-1) + tally.unsampled,
    )


def missed(tallies: Sequence[Tally]) -> Draws:
    def outside(tally: Tally, matches: Counts, skill: float) -> Counts:
        return _total(_possible(tally, matches) - _exported(tally, matches, skill))

    return _simulate(
        tallies,
        _variances(tallies, exported=False),
        few=lambda tally, matches: outside(tally, matches, 1),
        best=lambda tally, matches: outside(tally, matches, 0.5),
        many=lambda tally, matches: (
            outside(tally, matches, 0) + tally.unsampled - tally.unsampled_exported
        ),
    )


def wrong(tallies: Sequence[Tally]) -> Draws:
    """Its `few` are for the upper end."""

    def inside(tally: Tally, matches: Counts, skill: float) -> Counts:
        return _total(tally.exported - _exported(tally, matches, skill))

    return _simulate(
        tallies,
        _variances(tallies, exported=True),
        few=lambda tally, matches: inside(tally, matches, 0) + tally.unsampled_exported,
        best=lambda tally, matches: inside(tally, matches, 0.5),
        many=lambda tally, matches: inside(tally, matches, 1),
        imagine=_imagined_in_export,
    )


def _exported(tally: Tally, matches: Counts, skill: float) -> Counts:
    """Return how many of each stratum's matches the export holds.

    The cut has moved through a stratum since it was drawn, and the answers cannot say how well,
    since they taught it. With a `skill` of 1 it took the matches first; with 0, it took by lot.
    """
    matches = _possible(tally, matches)
    by_lot = matches * tally.exported / tally.left
    return skill * np.minimum(matches, tally.exported) + (1 - skill) * by_lot


def _total(by_stratum: Counts) -> Counts:
    return np.asarray(by_stratum.sum(axis=-1))


def _possible(tally: Tally, matches: Counts) -> Counts:
    return np.clip(matches, 0, tally.left)


def _variances(tallies: Sequence[Tally], exported: bool) -> list[float]:
    """For the mistakes on one side of the cut, from the designs and one common rate."""
    sides = [t.exported if exported else t.left - t.exported for t in tallies]
    counts = [
        side @ np.abs(exported - _possible(t, t.best) / t.left)
        for t, side in zip(tallies, sides, strict=True)
    ]
    level = max(float(np.average(counts, weights=[t.audited for t in tallies])), 1)
    variances = []
    for t, side in zip(tallies, sides, strict=True):
        per_answer = float(side @ (t.left / t.asked) / max(side.sum(), 1))
        unsampled = t.unsampled_exported if exported else t.unsampled - t.unsampled_exported
        variances.append(1 + (level + per_answer) * per_answer + (unsampled + t.moved) ** 2 / 4)
    return variances


def _imagined(tally: Tally) -> tuple[Counts, float]:
    """Return each stratum's imagined matches, and its imagined others."""
    slope = 1 + _SLOPE * (1 - 2 * tally.places)
    return tally.imagined * (tally.asked / tally.audited) * slope, _IMAGINED_OTHERS


def _imagined_in_export(tally: Tally) -> tuple[float, Counts]:
    """The others go where one more would count the most."""
    effects = tally.exported**2 / tally.asked + _TINY
    return _IMAGINED_IN_EXPORT, _IMAGINED_IN_EXPORT * effects / effects.sum()


def _simulate(
    tallies: Sequence[Tally],
    variances: Sequence[float],
    few: _Count,
    best: _Count,
    many: _Count,
    imagine: Callable[[Tally], tuple[_Imagined, _Imagined]] = _imagined,
) -> Draws:
    """Weigh audits by the variances that their designs promise.

    Their own spreads would not do: an audit that missed the matches also seems precise.
    """
    rng, weights = np.random.default_rng(0), 1 / np.array(variances)
    counts, totals, middle = np.zeros((2, _SIMULATIONS)), np.zeros((2, _SIMULATIONS)), 0.0
    for tally, weight in zip(tallies, weights / weights.sum(), strict=True):
        more, others = imagine(tally)
        fewest = _matches(tally, tally.matches, 0, weight * others, rng)
        most = _matches(tally, tally.matches + tally.undecided, weight * more, 0, rng)
        ends = np.array([few(tally, fewest), many(tally, most)])
        if tally.scale > 1:  # the frame is itself a sample
            ends += rng.normal(0, np.sqrt(np.abs(ends) * (tally.scale - 1)))
        counts += weight * ends
        totals += weight * np.array([fewest.sum(axis=1), most.sum(axis=1) + tally.unsampled])
        middle += weight * float(best(tally, tally.best))
    possible = [
        np.rint(count[np.rint(total) >= 0]) for count, total in zip(counts, totals, strict=True)
    ]
    low, high = (each if len(each) >= _LEAST_POSSIBLE else None for each in possible)
    return Draws(low, middle, high)


def _matches(
    tally: Tally, seen: Counts, more: _Imagined, others: _Imagined, rng: np.random.Generator
) -> Counts:
    """Return each stratum's unmarked matches, had its sample held these. Some are negative."""
    shape = (_SIMULATIONS, len(seen))
    rates = rng.beta(seen + more + _TINY, tally.asked - seen + others + _TINY, shape)
    unseen = rng.binomial(np.rint(tally.sizes - tally.asked).astype(np.int64), rates)
    matches: Counts = seen + unseen - tally.found
    return matches
