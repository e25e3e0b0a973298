"""From verdicts on pairs to groups of duplicates, with the best copy first."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import scipy

from .duplicate_verdicts import Flaw, Likeness, Verdict

Judged = tuple[int, int, Verdict]  # two rows

_VIEWS_OF_A_FIXED_CAMERA = 4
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
    frames = _fixed_frames(judged, copies)
    groups, flaws = scipy.cluster.hierarchy.DisjointSet(copies), defaultdict[int, int](int)
    # What tells one shot from another: its time, or else being a frame of a fixed camera.
    shots = {row: copy.taken_at or (row if row in frames else None) for row, copy in copies.items()}
    for first, second, verdict in sorted(judged, key=lambda each: (each[2].apart, each[:2])):
        ours, theirs = copies[first], copies[second]
        # A RAW is the source of its JPEG, and neither can stand in for the other.
        if not verdict.is_duplicate or ours.is_raw != theirs.is_raw:
            continue
        # A copy may fit several shots, and must not chain them.
        known = {shots[groups[first]], shots[groups[second]]} - {None}
        if len(known) < 2 or verdict.likeness == Likeness.IDENTICAL:
            groups.merge(first, second)
            shots[groups[first]] = min(known, key=str, default=None)
            flaws[first] |= verdict.first
            flaws[second] |= verdict.second
    # A missing image still joins its copies, which may never have been compared.
    present = ([copies[r] for r in rows if not copies[r].missing] for rows in groups.subsets())
    return [_best_first(group, flaws) for group in present if len(group) > 1], flaws


def _fixed_frames(judged: Sequence[Judged], copies: Mapping[int, Copy]) -> set[int]:
    """Where one view is seen with many changes, a doubtful pair are two more frames of it.

    Not so if some have a time: a camera gives one to all of its frames or to none.
    """
    rows = {row for first, second, _ in judged for row in (first, second)}
    views, pictures = (scipy.cluster.hierarchy.DisjointSet(rows) for _ in range(2))
    for first, second, verdict in judged:
        views.merge(first, second)
        if verdict.is_duplicate:
            pictures.merge(first, second)
    changes = Counter(views[row] for row in {pictures[row] for row in rows})
    for row in rows:
        if copies[row].taken_at:
            del changes[views[row]]
    doubtful = [
        (first, second, (verdict.first | verdict.second) & Flaw.WATERMARKED)
        for first, second, verdict in judged
        if verdict.likeness == Likeness.DOUBTFUL
        and changes[views[first]] >= _VIEWS_OF_A_FIXED_CAMERA
    ]
    # Empty frames come in crowds. Just two that show the very same are a frame and its copy.
    twins = Counter(row for *pair, marked in doubtful if not marked for row in pair)
    return {
        row
        for *pair, marked in doubtful
        if marked or max(twins[r] for r in pair) > 1
        for row in pair
    }


def _best_first(group: list[Copy], flaws: Mapping[int, int]) -> list[int]:
    def faults(copy: Copy) -> tuple[int, int, bool]:
        return flaws[copy.row], -copy.width * copy.height, copy.taken_at is None

    ranked = sorted(group, key=lambda copy: (faults(copy), -copy.size, copy.path))
    least = _AS_LARGE * ranked[0].size
    equals = [copy for copy in ranked if faults(copy) == faults(ranked[0]) and copy.size >= least]
    # The shortest name is most likely the original: "a.jpg", not "a mirrored.jpg".
    best = min(equals, key=lambda copy: (len(copy.path.rpartition("/")[2]), copy.path))
    return [best.row, *(copy.row for copy in ranked if copy is not best)]
