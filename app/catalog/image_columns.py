"""Many images' facts, column by column, which is several times as quick as an `Image` for each."""

import json
from collections.abc import Iterable
from typing import Any

from ..arrays import Rows
from .database import Database

_NAMES = ["path", "id", "taken_at", "camera", "camera_serial", "rating", "keywords"]
_NAMES += ["latitude", "longitude"]
# A cross join keeps the order of its left side.
_FACTS = f"""
    SELECT {", ".join(f"images.{name}" for name in _NAMES)}
    FROM json_each(?) CROSS JOIN images ON row = value
"""
_NOT_ONE_FILE = """
    SELECT key FROM json_each(?) CROSS JOIN images ON row = value WHERE NOT present OR EXISTS (
        SELECT 1 FROM files INDEXED BY files_by_image WHERE image = row AND secondary
    )
"""


def only_files_by_path(database: Database) -> Iterable[tuple[int, str]]:
    """Yield the row and path of every image that has exactly one file."""
    return database.execute("""
        SELECT row, path FROM images WHERE present
        AND row NOT IN (SELECT image FROM files INDEXED BY files_secondary WHERE secondary)
        ORDER BY path
    """)


def image_columns(database: Database, rows: Rows) -> tuple[dict[str, list[Any]], Rows]:
    """Return the columns, with keywords as JSON, and the positions that lack or have more files."""
    wanted = [json.dumps(rows.tolist())]
    columns = map(list, zip(*database.execute(_FACTS, wanted), strict=True))
    return dict(zip(_NAMES, columns, strict=True)), database.integers(_NOT_ONE_FILE, wanted)
