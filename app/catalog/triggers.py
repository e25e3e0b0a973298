"""Triggers: the frames that one camera took seconds apart, as a camera trap does.

Without a serial number, cameras of one make are told apart by their folders.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from ..arrays import Rows
from ..constants import MAX_FRAMES, TRIGGER_SECONDS
from .database import Database

_GAP = timedelta(seconds=TRIGGER_SECONDS)
_MOST_AT_ONCE = 2000  # images with one time, past which reading them all would be slow and in vain
_FRAMES = """
    SELECT row, taken_at, coalesce(camera, '') || char(10)
        || coalesce(camera_serial, '/' || rtrim(path, replace(path, '/', ''))) AS source
    FROM images WHERE present AND taken_at IS NOT NULL
"""
_Frame = tuple[int, str, str]


def trigger_of(database: Database, row: int) -> list[int]:
    """Return an image's trigger in time order, or just itself. A long one is cut down around it."""
    own = database.execute(f"{_FRAMES} AND row = ?", [row]).fetchone()
    at_once = "SELECT count(*) FROM (SELECT 1 FROM images WHERE taken_at = ? LIMIT ?)"
    if own is None or database.value(at_once, [own[1], _MOST_AT_ONCE]) == _MOST_AT_ONCE:
        return [row]
    taken, reach = datetime.fromisoformat(own[1]), MAX_FRAMES * _GAP
    first = (taken - min(reach, taken - datetime.min)).isoformat()
    last = (taken + min(reach, datetime.max - taken)).isoformat()
    query = f"{_FRAMES} AND taken_at BETWEEN ? AND ? AND source = ? ORDER BY taken_at, path"
    for run in _runs(database.execute(query, [first, last, own[2]])):
        if row in run:
            start = max(min(run.index(row) - MAX_FRAMES // 2, len(run) - MAX_FRAMES), 0)
            return run[start : start + MAX_FRAMES]
    return [row]


def trigger_leaders(database: Database) -> tuple[Rows, Rows]:
    """Return the rows that are in a trigger, sorted, and the first frame of each one's."""
    runs = _runs(database.execute(f"{_FRAMES} ORDER BY source, taken_at, path"))
    pairs = np.array(sorted((row, run[0]) for run in runs for row in run), np.int64).reshape(-1, 2)
    return pairs[:, 0], pairs[:, 1]


def _runs(frames: Iterable[_Frame]) -> Iterator[list[int]]:
    timed = [(row, datetime.fromisoformat(taken), source) for row, taken, source in frames]
    breaks = [
        at
        for at, (before, after) in enumerate(pairwise(timed), 1)
        if after[2] != before[2] or after[1] - before[1] > _GAP
    ]
    for start, end in pairwise([0, *breaks, len(timed)]):
        # Many frames in one instant are a stopped clock, or a date that stands for a whole day.
        if end - start > 1 and (end - start <= MAX_FRAMES or timed[start][1] != timed[end - 1][1]):
            yield [row for row, *_ in timed[start:end]]
