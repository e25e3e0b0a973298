"""What was read from each image's main file, and which must be read again.

An image is `stale` when its file has other contents now, and `outdated` when it was read by
decoders that have since been mended. Call what writes inside a transaction.
"""

from collections.abc import Iterable, Sequence

from ..arrays import Rows
from ..encoders.extraction import Extract
from ..similar.burst_candidates import sketch_of
from .database import Database


def store_readings(database: Database, extracts: Sequence[tuple[int, Extract]]) -> None:
    database.execute_many(
        "UPDATE images SET width = ?, height = ?, file_time = ?, described = ?, sketch = ?, "
        "stale = 0, outdated = 0 WHERE row = ?",
        [
            (e.width, e.height, e.gathered.file_time, e.content_hash, sketch_of(e.signature), row)
            for row, e in extracts
        ],
    )


def stale_rows(database: Database) -> Rows:
    return database.integers("SELECT row FROM images WHERE stale")


def set_stale(database: Database, rows: Iterable[int]) -> None:
    database.execute_many("UPDATE images SET stale = 1 WHERE row = ?", zip(rows))


def outdated_images(database: Database) -> list[tuple[int, str]]:
    """Return rows and paths. A missing image stays outdated until it is back."""
    query = "SELECT row, path FROM images INDEXED BY images_outdated WHERE outdated AND present"
    return database.execute(query).fetchall()


def outdated_size(database: Database, row: int) -> tuple[int, int] | None:
    query = "SELECT width, height FROM images WHERE row = ? AND outdated"
    size: tuple[int, int] | None = database.execute(query, [row]).fetchone()
    return size


def set_up_to_date(database: Database, rows: Iterable[int]) -> None:
    database.execute_many("UPDATE images SET outdated = 0 WHERE row = ?", zip(rows))
