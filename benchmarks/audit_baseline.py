"""The sample of morelike's first release, which leans on ranks alone. Its estimator is today's."""

import numpy as np
from numpy.typing import NDArray

from morelike.arrays import Mask
from morelike.learning.audit.sample import OUTSIDE, Sample
from morelike.learning.round import Round

_MOST_STRATA, _PER_STRATUM, _LEAST_HEAD, _EVEN_SHARE, _IMAGINED = 20, 10, 20, 0.35, 0.6


def first_release_sample(
    round: Round, unlabelled: Mask, size: int, rng: np.random.Generator
) -> Sample:
    rows, scores = round.ranking(len(unlabelled))
    rows, predicted = rows[unlabelled[rows]], int(np.count_nonzero(scores > 0))
    expected = np.concatenate([[0], np.cumsum(_densities(len(rows), predicted, size))])
    count = min(size // _PER_STRATUM, _MOST_STRATA)
    cuts = np.searchsorted(expected, np.linspace(0, size, count + 1)[1:-1])
    edges = np.unique([0, *cuts, len(rows)])
    quotas = np.diff(np.floor(expected[edges] + 0.5)).astype(np.int64)

    strata, drawn = np.full(len(unlabelled), OUTSIDE, np.uint8), []
    for stratum, (members, quota) in enumerate(
        zip(np.split(rows, edges[1:-1]), quotas, strict=True), 1
    ):
        strata[members] = stratum
        start = rng.integers(len(members))
        drawn.append(members[(start + np.arange(quota) * len(members)) // quota])
    return Sample(strata, np.concatenate(drawn), _IMAGINED)


def _densities(count: int, predicted: int, size: int) -> NDArray[np.float64]:
    falling = 1 / (np.arange(count) + max(predicted, _LEAST_HEAD))
    shares = (1 - _EVEN_SHARE) * falling / falling.sum() + _EVEN_SHARE / count
    scales = (size - np.arange(size)) / np.cumsum(shares[::-1])[::-1][:size]
    certain = np.count_nonzero(shares[:size] * scales > 1)
    densities: NDArray[np.float64] = np.minimum(shares * scales[min(certain, size - 1)], 1)
    return densities
