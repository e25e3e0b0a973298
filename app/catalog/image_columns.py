"""Many images' facts, column by column, which is several times as quick as an `Image` for each."""

import json
from collections.abc import Iterable
from typing import Any

from ..arrays import Rows
from .database import Database

_NAMES = ["path", "id", "taken_at", "camera", "camera_serial", "rating", "keywords"]
_NAMES += ["latitude", "longitude"]
# A JSON array for each column is twice as quick to fetch as rows. `quote` keeps the floats whole.
_ARRAYS = [f"json_group_array(images.{name})" for name in _NAMES[:-2]]
_ARRAYS += [f"'[' || lower(group_concat(quote({name}))) || ']'" for name in _NAMES[-2:]]
# A cross join keeps the order of its left side.
_FACTS = f"SELECT {', '.join(_ARRAYS)} FROM json_each(?) CROSS JOIN images ON row = value"
_NOT_ONE_FILE = """
    SELECT row FROM images WHERE NOT present
    UNION ALL SELECT image FROM files INDEXED BY files_secondary WHERE secondary AND image NOTNULL
"""


def only_files_by_path(database: Database) -> Iterable[tuple[int, str]]:
    """Yield the row and path of every image that has exactly one file."""
    query = f"SELECT row, path FROM images WHERE present AND row NOT IN ({_NOT_ONE_FILE})"
    return database.execute(f"{query} ORDER BY path")


def not_one_file(database: Database) -> Rows:
    """Return the rows of the images that are missing, or have copies or companions."""
    return database.integers(_NOT_ONE_FILE)


def image_columns(database: Database, rows: Rows) -> dict[str, list[Any]]:
    """Of at least one row. Each image's keywords are still JSON."""
    [arrays] = database.execute(_FACTS, [json.dumps(rows.tolist())])
    return dict(zip(_NAMES, map(json.loads, arrays), strict=True))
