"""Which images are in a burst, and which pairs of files were found to show the same."""

from collections.abc import Iterator, Mapping

import numpy as np

from ..arrays import Rows
from .database import Database


def shots_in_order(database: Database, count: int) -> Iterator[tuple[int, int, int, int, float]]:
    """Yield the row, sketch, width, height and time of each of the first `count` images."""
    query = """
        SELECT row, sketch, width, height, coalesce(strftime('%s', taken_at), 'nan') FROM images
        WHERE present AND sketch IS NOT NULL AND row < ? ORDER BY taken_at, path
    """
    return ((r, s, w, h, float(time)) for r, s, w, h, time in database.execute(query, [count]))


def stored_bursts(database: Database) -> Rows:
    """Return (n, 2): each row that is in a burst, in order, with the row that leads it."""
    found = database.execute("SELECT row, burst FROM images WHERE burst IS NOT NULL")
    return np.array(sorted(found), dtype=np.int64).reshape(-1, 2)


def store_bursts(database: Database, leaders: Mapping[int, int], complete: bool) -> bool:
    """Return whether anything changed."""
    stored = dict(stored_bursts(database).tolist())
    rows = [row for row in {*leaders, *stored} if leaders.get(row) != stored.get(row)]
    with database.transaction():
        changes = [(leaders.get(row), row) for row in rows]
        database.execute_many("UPDATE images SET burst = ? WHERE row = ?", changes)
        database.set_fact("bursts_due", not complete)
    return bool(rows)


def verdict_on(database: Database, pair: tuple[int, int]) -> bool | None:
    """Whether two rows show the same, or None if they have not been compared."""
    query = """
        SELECT same FROM images AS a, images AS b, verdicts WHERE a.row = ? AND b.row = ?
        AND first = min(a.described, b.described) AND second = max(a.described, b.described)
    """
    same = database.value(query, pair)
    return None if same is None else bool(same)


def store_verdicts(database: Database, verdicts: list[tuple[bytes, bytes, bool]]) -> None:
    with database.transaction():
        query = "REPLACE INTO verdicts VALUES (min(?1, ?2), max(?1, ?2), ?3)"
        database.execute_many(query, verdicts)
