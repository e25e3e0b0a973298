"""The day on which each image was taken."""

import numpy as np
from numpy.typing import NDArray

from .database import Database

_AT_ONCE = 1 << 17


def days_taken(database: Database, count: int) -> NDArray[np.int32]:
    """For each of the first `count` rows, a number such as 20240501, or 0 if it has no date."""
    # As two texts, which take far less time than a tuple for each row.
    query = """
        SELECT group_concat(row), group_concat(replace(substr(taken_at, 1, 10), '-', ''))
        FROM images WHERE row >= ? AND row < ? AND taken_at IS NOT NULL
    """
    days = np.zeros(count, np.int32)
    for start in range(0, count, _AT_ONCE):
        texts = database.execute(query, [start, min(start + _AT_ONCE, count)]).fetchone()
        rows, numbers = (np.fromstring(text or "", np.int64, sep=",") for text in texts)
        days[rows] = numbers
    return days
