"""Questions about how large a collection's images are."""

from ..arrays import Rows
from .database import Database

_LARGE = "present AND max(width, height) >= ?"


def rows_at_least(database: Database, longer_side: float) -> Rows:
    return database.integers(f"SELECT row FROM images WHERE {_LARGE}", [longer_side])


def sizes_at_least(database: Database, longer_side: float) -> list[tuple[int, int, int, int]]:
    """Each width and height, with how many images have it and the row of one. The usual first."""
    query = f"""
        SELECT width, height, count(*), min(row) FROM images WHERE {_LARGE}
        GROUP BY width, height ORDER BY 3 DESC
    """
    return database.execute(query, [longer_side]).fetchall()
