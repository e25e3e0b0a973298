"""From verdicts on pairs to groups of duplicates, with the best copy first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .duplicate_verdicts import Flaw, Likeness, Verdict

Judged = tuple[int, int, Verdict]  # two rows
_Pair = tuple[int, int]

_VIEWS_OF_A_FIXED_CAMERA = 4
_QUIETEST, _WELL_UNDER = 0.1, 0.75  # a quantile of the frames' differences, and a share of it
_AS_LARGE = 0.85  # of the largest file's bytes


@dataclass(frozen=True)
class Copy:
    row: int
    path: str
    width: int
    height: int
    size: int
    taken_at: str | None
    is_raw: bool
    missing: bool


def group_duplicates(
    judged: Sequence[Judged], copies: Mapping[int, Copy]
) -> tuple[list[list[int]], dict[int, int]]:
    """Return the groups of rows, and each row's flaws. The closest pairs count first."""
    unsure, sure = _among_frames(judged, copies)
    # Empty frames come in crowds. Just two that show the very same are a frame and its copy.
    twins = [pair for pair, verdict in unsure.items() if not verdict.is_marked]
    crowd = Counter(row for pair in twins for row in pair)
    frames = {row for pair in twins if max(crowd[r] for r in pair) > 1 for row in pair}
    groups, flaws = scipy.cluster.hierarchy.DisjointSet(copies), defaultdict[int, int](int)
    # What tells one shot from another: its time, or else being a frame of a fixed camera.
    shots = {row: copy.taken_at or (row if row in frames else None) for row, copy in copies.items()}
    for first, second, verdict in sorted(judged, key=lambda j: (j[2].is_marked, j[2].apart, j[:2])):
        ours, theirs, pair = copies[first], copies[second], (first, second)
        # A RAW is the source of its JPEG, and neither can stand in for the other.
        if not verdict.is_duplicate or ours.is_raw != theirs.is_raw:
            continue
        if verdict.is_marked and pair in unsure:  # it may be an animal, or a stamp of the time
            continue
        # A copy may fit several shots, and must not chain them.
        known = {shots[groups[first]], shots[groups[second]]} - {None}
        if len(known) < 2 or verdict.likeness == Likeness.IDENTICAL or pair in sure:
            groups.merge(first, second)
            shots[groups[first]] = min(known, key=str, default=None)
            flaws[first] |= verdict.first
            flaws[second] |= verdict.second
    # A missing image still joins its copies, which may never have been compared.
    present = ([copies[r] for r in rows if not copies[r].missing] for rows in groups.subsets())
    return [_best_first(group, flaws) for group in present if len(group) > 1], flaws


def _among_frames(
    judged: Sequence[Judged], copies: Mapping[int, Copy]
) -> tuple[dict[_Pair, Verdict], set[_Pair]]:
    """Return the doubtful pairs that may be two frames of a fixed camera, and those that cannot.

    A copy has its original's noise, so the two differ less than any two frames do.
    """
    views = scipy.cluster.hierarchy.DisjointSet(copies)
    for first, second, _ in judged:
        views.merge(first, second)
    fixed, noises = _fixed_views(judged, copies, views), defaultdict[int, list[float]](list)
    for first, _, verdict in judged:
        if verdict.likeness == Likeness.CHANGED and views[first] in fixed:
            noises[views[first]].append(verdict.apart)
    floors = {view: np.quantile(each, _QUIETEST) for view, each in noises.items()}
    doubtful = {
        (first, second): verdict
        for first, second, verdict in judged
        if verdict.likeness == Likeness.DOUBTFUL and views[first] in fixed
    }
    sure = {p for p, v in doubtful.items() if v.apart < _WELL_UNDER * floors.get(views[p[0]], 0)}
    return {pair: verdict for pair, verdict in doubtful.items() if pair not in sure}, sure


def _fixed_views(judged: Sequence[Judged], copies: Mapping[int, Copy], views: Any) -> set[int]:
    """Those that are seen with many changes, watermarks aside, as one photograph may get many.

    Not if some have a time: a camera gives one to all of its frames or to none.
    """
    pictures, marked = scipy.cluster.hierarchy.DisjointSet(copies), set[int]()
    for first, second, verdict in judged:
        if verdict.is_marked:
            marked.add(first if verdict.first & Flaw.WATERMARKED else second)
        elif verdict.is_duplicate:
            pictures.merge(first, second)
    changes = Counter(views[min(rows)] for rows in pictures.subsets() if marked.isdisjoint(rows))
    timed = {views[row] for row, copy in copies.items() if copy.taken_at}
    return {view for view, count in changes.items() if count >= _VIEWS_OF_A_FIXED_CAMERA} - timed


def _best_first(group: list[Copy], flaws: Mapping[int, int]) -> list[int]:
    def faults(copy: Copy) -> tuple[int, int, bool]:
        return flaws[copy.row], -copy.width * copy.height, copy.taken_at is None

    ranked = sorted(group, key=lambda copy: (faults(copy), -copy.size, copy.path))
    least = _AS_LARGE * ranked[0].size
    equals = [copy for copy in ranked if faults(copy) == faults(ranked[0]) and copy.size >= least]
    # The shortest name is most likely the original: "a.jpg", not "a mirrored.jpg".
    best = min(equals, key=lambda copy: (len(copy.path.rpartition("/")[2]), copy.path))
    return [best.row, *(copy.row for copy in ranked if copy is not best)]
