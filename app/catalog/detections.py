"""The boxes that were imported from a detector, each import as it came."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Rows
from ..decoding.picture import Box
from ..decoding.turn import Turn
from .database import Database

ANY = "*"  # as a category

_PRESENT = "image NOT IN (SELECT row FROM images WHERE NOT present)"
_REPLACE = """
    UPDATE detections SET replaced = NOT replaced WHERE replaced != EXISTS (
        SELECT 1 FROM detector_images AS later JOIN detector_categories USING (import)
        WHERE later.image = detections.image AND import > detections.import AND name = category
    )
"""


class Detection(NamedTuple):
    row: int
    category: str
    confidence: float | None
    box: Box  # in fractions of the upright image


@dataclass(frozen=True)
class Source:
    """A detector's file."""

    name: str
    digest: str
    format: str
    min_confidence: float


@dataclass(frozen=True)
class Import:
    id: int
    name: str
    format: str
    min_confidence: float
    created_at: str
    images: int
    boxes: int


def add_import(
    database: Database,
    source: Source,
    categories: Collection[str],
    rows: Iterable[int],
    detections: Collection[Detection],
) -> None:
    """It takes the place of an earlier import of the same file. Call inside a transaction.

    `rows` are all the images that the detector looked at, also those in which it found nothing.
    """
    database.execute("DELETE FROM detector_imports WHERE digest = ?", [source.digest])
    now = datetime.now(UTC).isoformat(timespec="seconds")
    counts = len({each.row for each in detections}), len(detections)
    number: int = database.value(
        "INSERT INTO detector_imports VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        [source.name, source.digest, source.format, source.min_confidence, now, *counts],
    )
    database.execute_many(
        "INSERT INTO detector_categories VALUES (?, ?)", ((number, name) for name in categories)
    )
    database.execute_many(
        "INSERT INTO detector_images (image, import) VALUES (?, ?)", ((row, number) for row in rows)
    )
    database.execute_many(
        "INSERT INTO detections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0)",
        (
            (row, number, at, category, confidence, *box)
            for at, (row, category, confidence, box) in enumerate(detections)
        ),
    )
    database.execute(_REPLACE)


def remove_import(database: Database, number: int) -> bool:
    """The boxes that it replaced count again. Call inside a transaction."""
    found = database.execute("DELETE FROM detector_imports WHERE id = ?", [number]).rowcount
    database.execute(_REPLACE)
    return bool(found)


def follow_turn(database: Database, row: int, turn: Turn | None) -> None:
    """An image looks different. If no turn explains that, its boxes count no more."""
    if turn is None:
        database.execute("UPDATE detections SET outdated = 1 WHERE image = ?", [row])
        return
    query = "SELECT import, number, x, y, width, height FROM detections WHERE image = ?"
    for number, at, x, y, width, height in database.execute(query, [row]).fetchall():
        database.execute(
            "UPDATE detections SET x = ?, y = ?, width = ?, height = ? "
            "WHERE image = ? AND import = ? AND number = ?",
            [*turn.of_box((x, y, width, height)), row, number, at],
        )


def imports(database: Database) -> list[Import]:
    """The newest first."""
    columns = "id, name, format, min_confidence, created_at, images, boxes"
    query = f"SELECT {columns} FROM detector_imports ORDER BY id DESC"
    return [Import(*each) for each in database.execute(query)]


def categories(database: Database) -> dict[str, tuple[int, int]]:
    """Each category's images and boxes, the most common first."""
    query = f"""
        SELECT category, count(DISTINCT image), count(*) FROM current_detections WHERE {_PRESENT}
        GROUP BY category ORDER BY 2 DESC, category
    """
    return {name: (images, boxes) for name, images, boxes in database.execute(query)}


def rows_with(database: Database, category: str) -> Rows:
    """The images that have a box of this category, or of `ANY`."""
    if category == ANY:
        return database.integers("SELECT DISTINCT image FROM current_detections")
    query = "SELECT DISTINCT image FROM current_detections WHERE category = ?"
    return database.integers(query, [category])


def detections_of(database: Database, rows: Iterable[int]) -> list[Detection]:
    """By row, and then as their files had them."""
    query = """
        SELECT image, category, confidence, x, y, width, height FROM current_detections
        WHERE image IN (SELECT value FROM json_each(?)) ORDER BY image, import, number
    """
    found = database.execute(query, [json.dumps([int(row) for row in rows])])
    return [Detection(each[0], each[1], each[2], each[3:]) for each in found]


def surest_boxes(database: Database, rows: Rows, category: str) -> Floats:
    """(n, 4): each image's first box of a category, or of `ANY`. NaN if it has none."""
    found = reversed(detections_of(database, rows))
    first = {each.row: each.box for each in found if category in (each.category, ANY)}
    boxes = [first.get(row, (np.nan,) * 4) for row in rows.tolist()]
    return np.array(boxes, np.float32).reshape(-1, 4)


def boxes_by_row(database: Database, rows: Iterable[int]) -> dict[int, list[Box]]:
    boxes: dict[int, list[Box]] = {}
    for each in detections_of(database, rows):
        boxes.setdefault(each.row, []).append(each.box)
    return boxes
