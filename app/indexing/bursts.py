"""Grouping shots that show the same thing.

Signatures suggest pairs, which the workers compare. Shots that such pairs link are then compared
each with each, so that a slow change cannot chain up. A pair with no verdict counts as different.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import combinations

import numpy as np

from ..arrays import Rows
from ..progress import Progress
from ..similar.burst_candidates import find_candidates
from .parts import Parts
from .verdicts import Pair, Verdicts

MAX_BURST = 12  # each with each is 5.5 comparisons a shot

_PATIENCE_IN_SORTS = 30


def regroup(parts: Parts, seconds: float, show: Callable[[Progress], None]) -> bool:
    """Work out every burst afresh, comparing for about this long, and store what changed.

    Returns whether time ran out. Raises InterruptedError when told to stop.
    """
    database, began = parts.database, time.monotonic()
    rows, candidates = find_candidates(database, parts.stores.signatures.array())
    deadline = time.monotonic() + seconds + _PATIENCE_IN_SORTS * (time.monotonic() - began)

    with closing(Verdicts(parts)) as verdicts:

        def settle(pairs: list[Pair]) -> bool:
            """Return whether every pair has a verdict by the end."""
            unknown = [pair for pair in pairs if verdicts.of(pair) is None]
            if unknown and time.monotonic() < deadline:
                show(progress := Progress("comparing", len(pairs), len(pairs) - len(unknown)))
                verdicts.reach(unknown, progress, deadline)
            return all(verdicts.of(pair) is not None for pair in unknown)

        pairs = [(first, second) for first, second in rows[candidates].tolist()]
        complete = settle(pairs)
        links = candidates[np.array([bool(verdicts.of(pair)) for pair in pairs], dtype=bool)]
        runs = list(_linked_runs(rows, links))
        complete &= settle([pair for run in runs for pair in combinations(run, 2)])
        bursts = [burst for run in runs for burst in _split(run, verdicts) if len(burst) > 1]

    found = {row: burst[0] for burst in bursts for row in burst}
    stored = dict(database.execute("SELECT row, burst FROM images WHERE burst IS NOT NULL"))
    changes = [(found.get(r), r) for r in found.keys() | stored if found.get(r) != stored.get(r)]
    with database.transaction():
        database.execute_many("UPDATE images SET burst = ? WHERE row = ?", changes)
        database.set_fact("bursts_due", not complete)
    if changes:
        parts.snapshots.publish()
    return not complete and time.monotonic() >= deadline


def _linked_runs(rows: Rows, links: Rows) -> Iterator[list[int]]:
    """Yield the rows that links connect, in order, a burst's worth at a time."""
    if not len(links):
        return
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links)), links.T), shape=(len(rows), len(rows)))
    components = connected_components(graph, directed=False)[1]
    members: dict[int, list[int]] = {}
    linked = np.unique(links)
    for component, row in zip(components[linked].tolist(), rows[linked].tolist(), strict=True):
        members.setdefault(component, []).append(row)
    for shots in members.values():
        for start in range(0, len(shots), MAX_BURST):
            yield shots[start : start + MAX_BURST]


def _split(run: list[int], verdicts: Verdicts) -> list[list[int]]:
    """Put each shot in the first burst of which it equals every member."""
    bursts: list[list[int]] = []
    for shot in run:
        for burst in bursts:
            if all(verdicts.of((member, shot)) for member in burst):
                burst.append(shot)
                break
        else:
            bursts.append([shot])
    return bursts
