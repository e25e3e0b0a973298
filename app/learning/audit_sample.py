"""Which images an audit asks about: a stratified random sample that leans to the likely matches.

The ranking only decides where the sample is dense. Every unlabelled image has a known chance of
being drawn, so a poor ranking costs precision and causes no bias.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Mask, Rows
from .round import Round

OUTSIDE = 0  # the stratum of the rows that could not be drawn

# Rows ranked below this are one stratum, so that a large collection need not be scored whole.
_RANKED = 20_000
_MOST_STRATA = 20
_PER_STRATUM = 10  # fewer answers than this would understate a stratum's uncertainty
_LEAST_HEAD = 20  # the chance of being drawn halves over at least this many ranks
_EVEN_SHARE = 0.35  # of the sample is spread evenly, in case the ranking is wrong


@dataclass(frozen=True)
class Sample:
    strata: NDArray[np.uint8]  # of each row of the collection, from 1 for the best ranked
    drawn: Rows  # in an order whose every beginning is a stratified random sample too


def draw_sample(round: Round, unlabelled: Mask, size: int, rng: np.random.Generator) -> Sample:
    """Draw `size` of the unlabelled rows, or all of them if there are fewer."""
    ranked = np.empty(0, np.int64)
    predicted = 0
    if round.concept.trained:
        rows, scores = round.ranking(_RANKED)
        ranked, predicted = rows[unlabelled[rows]], int(np.count_nonzero(scores > 0))
    return stratified_sample(unlabelled, ranked, predicted, size, rng)


def stratified_sample(
    unlabelled: Mask, ranked: Rows, predicted: int, size: int, rng: np.random.Generator
) -> Sample:
    """`ranked` holds the best of the unlabelled rows; about `predicted` of them should match."""
    unranked = unlabelled.copy()
    unranked[ranked] = False
    rows = np.concatenate([ranked, rng.permutation(np.flatnonzero(unranked))])
    size = min(size, len(rows))
    expected = np.concatenate([[0], np.cumsum(_chances(len(rows), predicted, size))])

    count = min(size // _PER_STRATUM, _MOST_STRATA)
    cuts = np.searchsorted(expected, np.linspace(0, size, count + 1)[1:-1])
    edges = np.unique([0, *np.minimum(cuts, len(ranked)), len(rows)])
    if len(edges) > 2 and size - expected[edges[-2]] < 2:
        edges = np.delete(edges, -2)
    quotas = np.diff(np.floor(expected[edges] + 0.5)).astype(np.int64)

    strata = np.full(len(unlabelled), OUTSIDE, np.uint8)
    drawn, turns = [], []
    for stratum, (members, quota) in enumerate(
        zip(np.split(rows, edges[1:-1]), quotas, strict=True)
    ):
        strata[members] = stratum + 1
        # Evenly spaced ranks from a random start: equal chances, and less left to luck.
        start = rng.integers(len(members))
        drawn.append(members[(start + np.arange(quota) * len(members)) // quota])
        turns.append((rng.permutation(quota) + rng.random(quota)) / quota)
    return Sample(strata, np.concatenate(drawn)[np.argsort(np.concatenate(turns))])


def _chances(count: int, predicted: int, size: int) -> NDArray[np.float64]:
    """Return each rank's chance of being drawn: at most 1, and `size` in all."""
    falling = 1 / (np.arange(count) + max(predicted, _LEAST_HEAD))
    shares = (1 - _EVEN_SHARE) * falling / falling.sum() + _EVEN_SHARE / count
    # The first `certain` ranks are all drawn, and the rest share what is left.
    scales = (size - np.arange(size)) / np.cumsum(shares[::-1])[::-1][:size]
    certain = np.count_nonzero(shares[:size] * scales > 1)
    chances: NDArray[np.float64] = np.minimum(shares * scales[min(certain, size - 1)], 1)
    return chances
