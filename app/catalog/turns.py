"""Keeping boxes on their things when an image looks different, as after a rotation.

An image's `version` counts those changes. Stored boxes are always in its latest version's frame.
Those that fit it in no way, as after a crop, are set aside with the look that they were drawn on,
and come back if that does.
"""

import json
from collections.abc import Mapping
from itertools import product
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Pixels
from ..decoding.turn import Turn
from . import detections
from .database import Database
from .images import Catalog

_LEAST_CORRELATION = 0.9
_SHAPE_TOLERANCE = 0.03
_SIDES = ("x", "y", "width", "height")
_BOXES = 4  # their place in each label of an undone round


class Look(NamedTuple):
    signature: list[int]  # a square RGB miniature, flat
    aspect: float

    @classmethod
    def of(cls, signature: Pixels, width: int | None, height: int | None) -> "Look":
        return cls(signature.tolist(), (width or 1) / (height or 1))

    def grey(self) -> Any:
        side = round((len(self.signature) / 3) ** 0.5)
        return np.reshape(self.signature, (side, side, 3)).mean(axis=2)


def follow_changes(database: Database, changes: Mapping[int, tuple[Look, Look]]) -> None:
    """Take each row's look before and after. Call inside a transaction."""
    if not changes:
        return
    database.execute_many("UPDATE images SET version = version + 1 WHERE row = ?", zip(changes))
    for row, (before, after) in changes.items():
        detections.follow_turn(database, row, _turn_between(before, after))
    looks = {image.id: changes[image.row] for image in Catalog(database).images(changes)}
    query = """
        SELECT search, image, round, boxes FROM searches CROSS JOIN labels ON search = searches.id
        WHERE image IN (SELECT value FROM json_each(?)) AND boxes IS NOT NULL
    """
    boxed = database.execute(query, [json.dumps(list(looks))]).fetchall()
    database.execute_many(
        "UPDATE labels SET boxes = ? WHERE search = ? AND image = ? AND round = ?",
        [(_followed(boxes, *looks[image]), search, image, n) for search, image, n, boxes in boxed],
    )
    database.execute_many(
        "UPDATE searches SET revision = revision + 1, rewritten = revision + 1 WHERE id = ?",
        zip({search for search, *_ in boxed}),
    )
    query = "SELECT search, id, labels FROM undone_rounds WHERE instr(labels, 'width')"
    for search, round_id, text in database.execute(query).fetchall():
        labels = json.loads(text)
        for label in labels:
            if label[0] in looks and len(label) > _BOXES and label[_BOXES]:
                label[_BOXES] = _followed(label[_BOXES], *looks[label[0]])
        query = "UPDATE undone_rounds SET labels = ? WHERE search = ? AND id = ?"
        database.execute(query, [json.dumps(labels), search, round_id])


def is_set_aside(stored: str) -> bool:
    return stored.startswith("{")


def _followed(stored: str, before: Look, after: Look) -> str:
    boxes = json.loads(stored)
    if is_set_aside(stored):
        before, boxes = Look(*boxes["look"]), boxes["boxes"]
    if not (turn := _turn_between(before, after)):
        return json.dumps({"look": before, "boxes": boxes})
    for box in boxes:
        box.update(zip(_SIDES, turn.of_box(itemgetter(*_SIDES)(box)), strict=True))
    return json.dumps(boxes)


def _turn_between(before: Look, after: Look) -> Turn | None:
    """Of those that fit equally well, the least."""
    old, new = before.grey(), after.grey()
    old, new = old - old.mean(), new - new.mean()
    scale = np.linalg.norm(old) * np.linalg.norm(new)
    fits = {
        turn: np.vdot(turn.of_pixels(old), new) / scale if scale else 1
        for turn in map(Turn._make, product((False, True), repeat=3))
        if abs(before.aspect ** (-1 if turn.swaps else 1) / after.aspect - 1) < _SHAPE_TOLERANCE
    }
    best = max(fits, key=fits.__getitem__, default=None)
    return best if best and fits[best] >= _LEAST_CORRELATION else None
