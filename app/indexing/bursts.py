"""Grouping shots that show the same thing.

Signatures suggest pairs, which the workers compare. Shots that such pairs link are then compared
each with each, so that a slow change cannot chain up. A pair with no verdict counts as different.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import combinations

import numpy as np

from ..arrays import Pixels, Rows
from ..catalog.bursts import shots_in_order, store_bursts, store_verdicts, verdict_on
from ..catalog.images import Catalog
from ..constants import MAX_BURST
from ..decoding.files import InaccessibleError
from ..decoding.workers import Workers
from ..paths import on_disk
from ..progress import Progress
from ..similar.burst_candidates import find_candidates
from ..similar.shot_pairs import Shot, compare
from .context import Context
from .task import in_commits

_PATIENCE_IN_SORTS = 30

_Pair = tuple[int, int]  # of rows


def regroup(context: Context, signatures: Pixels, seconds: float) -> bool:
    """Work out every burst afresh, comparing for about this long. Returns whether time ran out."""
    database, began = context.database, time.monotonic()
    rows, candidates = find_candidates(shots_in_order(database, len(signatures)), signatures)
    deadline = time.monotonic() + seconds + _PATIENCE_IN_SORTS * (time.monotonic() - began)
    same = partial(verdict_on, database)
    with closing(context.workers()) as workers:
        pairs = [(first, second) for first, second in rows[candidates].tolist()]
        complete = _compare(context, workers, pairs, deadline)
        links = candidates[np.array([bool(same(pair)) for pair in pairs], dtype=bool)]
        runs = list(_linked_runs(rows, links))
        pairs = [pair for run in runs for pair in combinations(run, 2)]
        complete &= _compare(context, workers, pairs, deadline)
    bursts = [burst for run in runs for burst in _split(run, same) if len(burst) > 1]
    if store_bursts(database, {row: burst[0] for burst in bursts for row in burst}, complete):
        context.publish()
    return not complete and time.monotonic() >= deadline


def _compare(context: Context, workers: Workers, pairs: list[_Pair], deadline: float) -> bool:
    """Compare those that have no verdict, until the deadline. Returns whether all have one."""
    database = context.database
    unknown = [pair for pair in pairs if verdict_on(database, pair) is None]
    if unknown and time.monotonic() < deadline:
        progress = Progress("comparing", len(pairs), len(pairs) - len(unknown))
        context.task.report(progress)
        jobs = ((shot_of(context, first), shot_of(context, second)) for first, second in unknown)
        for group in in_commits(workers.map(compare, jobs), context.task):
            # A file that is out of reach gets no verdict, so that it is tried again.
            verdicts = [
                (first.content, second.content, outcome is True)
                for (first, second), outcome in group
                if not isinstance(outcome, InaccessibleError)
            ]
            store_verdicts(database, verdicts)
            context.task.report(progress := progress.plus(len(group)))
            if time.monotonic() >= deadline:
                break
    return all(verdict_on(database, pair) is not None for pair in unknown)


def shot_of(context: Context, row: int) -> Shot:
    catalog = Catalog(context.database)
    path = on_disk(context.root, catalog.path_of(row))
    return Shot(path, catalog.contents_of(row) or b"", context.settings.max_pixels)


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


def _split(run: list[int], same: Callable[[_Pair], bool | None]) -> list[list[int]]:
    """Put each shot in the first burst of which it equals every member."""
    bursts: list[list[int]] = []
    for shot in run:
        for burst in bursts:
            if all(same((member, shot)) for member in burst):
                burst.append(shot)
                break
        else:
            bursts.append([shot])
    return bursts
