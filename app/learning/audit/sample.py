"""Which rows an audit asks about: a stratified random sample, spread over ranks and looks."""

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from ...arrays import Mask, Rows
from ..index import Index
from ..kernel import squared_distances
from ..parallel import own_threads
from ..weights import FIRST_MODEL_SHARE, with_model_share
from .design import lay_out
from .frame import Frame

OUTSIDE = 0  # the stratum of the rows that could not be drawn
UNFRAMED = 255  # and of those that chance left out of the frame, which stands for them

_CLUSTERED_PER_DRAW, _MOST_CLUSTERED = 20, 3000


@dataclass(frozen=True)
class Sample:
    strata: NDArray[np.uint8]  # of each row of the collection, from 1 for the best ranked
    drawn: Rows  # in an order whose every beginning is a stratified random sample too
    imagined: float  # see Design


def draw_sample(
    index: Index, frame: Frame, unlabelled: Mask, size: int, rng: np.random.Generator
) -> Sample:
    """Draw `size` of the frame's rows, or all of them if there are fewer."""
    design = lay_out(frame, size)
    strata = np.where(unlabelled, UNFRAMED, OUTSIDE).astype(np.uint8)
    drawn, turns = [], []
    for stratum, (members, quota) in enumerate(
        zip(np.split(frame.rows, design.edges[1:-1]), design.quotas, strict=True), 1
    ):
        strata[members] = stratum
        if stratum == len(design.quotas) and 1 < quota < len(members):
            members = _by_look(index, members, quota, rng)
        # Evenly spaced from a random start: equal chances, and less left to luck.
        start = rng.integers(len(members))
        drawn.append(members[(start + np.arange(quota) * len(members)) // quota])
        turns.append((rng.permutation(quota) + rng.random(quota)) / quota)
    return Sample(strata, np.concatenate(drawn)[np.argsort(np.concatenate(turns))], design.imagined)


@own_threads()
def _by_look(index: Index, rows: Rows, quota: int, rng: np.random.Generator) -> Rows:
    """Return a random subset with like rows together, so that even steps pass over no large look.

    The search's own weights are not used: they were learnt without the looks that it misses.
    """
    count = min(len(rows), _CLUSTERED_PER_DRAW * quota, max(_MOST_CLUSTERED, quota))
    rows = rng.choice(rows, count, replace=False)
    weights = with_model_share(index.space.blocks, FIRST_MODEL_SHARE)
    values = index.points(rows).values * index.space.per_column(np.sqrt(weights))
    squared = scipy.spatial.distance.squareform(squared_distances(values, values), checks=False)
    tree = scipy.cluster.hierarchy.ward(np.sqrt(squared))
    ordered: Rows = rows[scipy.cluster.hierarchy.leaves_list(tree)]
    return ordered
