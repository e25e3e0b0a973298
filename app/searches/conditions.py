"""Each condition that a scope can set, as the images that meet it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from .. import wording
from ..arrays import Mask, Rows
from ..catalog import detections, limits
from ..catalog.naming import Named
from ..decoding.details import Place
from ..indexing.collection import Collection
from ..paths import folded
from .settings import Near, Scope

Kind = Literal[
    "folder",
    "taken",
    "paths",
    "camera",
    "rating",
    "keyword",
    "near",
    "detected",
    "within",
    "not_within",
]
_SHOWN = 80


class RowSet:
    """A bit for each row, so that many can be kept. An inverted one holds all but its rows."""

    def __init__(self, rows: Rows, inverted: bool = False) -> None:
        mask = np.zeros(rows.max(initial=-1) + 1, dtype=bool)
        mask[rows] = True
        self._bits, self._inverted = np.packbits(mask), inverted

    def bits(self, count: int) -> NDArray[np.uint8]:
        """As `np.packbits` has the first `count` rows, though the last byte may hold more."""
        bits = self._bits[: (size := -(-count // 8))]
        bits = np.pad(bits, (0, size - len(bits)))
        return ~bits if self._inverted else bits

    def mask(self, count: int) -> Mask:
        return np.unpackbits(self.bits(count), count=count).view(bool)


_NO_ROWS = RowSet(np.zeros(0, np.int64))


@dataclass(frozen=True, eq=False)
class Condition:
    kind: Kind
    meets: RowSet
    refusal: str  # for when no image does
    unknown: RowSet = _NO_ROWS  # the images that it drops for having no value
    prefix: str = ""
    listed: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    name: str | None = None  # of the other search
    gone: bool = False  # that search, or its class


# What tells a condition from others in one state of the collection, and how to work it out.
Recipe = tuple[Hashable, Callable[[], Condition]]


def recipes(scope: Scope, collection: Collection) -> Iterator[Recipe]:
    """Of all but those about other searches."""
    days = (scope.taken_from, scope.taken_to)
    lines = None if scope.paths is None else tuple(line for line in scope.paths if line.strip())
    makers: dict[Callable[..., Condition], Hashable] = {
        _in_folder: folder_meant(scope, collection) or None,
        _in_days: days if any(days) else None,
        _in_list: lines,
        _by_camera: scope.camera or None,
        _rated: scope.min_rating,
        _with_keyword: scope.keyword or None,
        _near: scope.near,
        _detected: scope.detected or None,
    }
    for make, value in makers.items():
        if value is not None:
            yield (make, value), partial(make, value, collection)


def folder_meant(scope: Scope, collection: Collection) -> str:
    """Return the one folder that is meant, or else what was typed."""
    typed = scope.folder or ""
    fitting = collection.find_folders(typed)
    return fitting[0] if len(fitting) == 1 else typed.rstrip("/")


def _in_folder(folder: str, collection: Collection) -> Condition:
    catalog = collection.catalog
    rows = np.concatenate([catalog.rows_under(folder), catalog.rows_missing_from(folder)])
    refusal = f"The collection has no folder {folder[:_SHOWN]!r} with pictures in it."
    if not len(rows):
        beside = catalog.subfolders(folder.rpartition("/")[0])
        refusal += _hint(
            collection.find_folders(folder) or get_close_matches(folder[:_SHOWN], beside)
        )
    return Condition("folder", RowSet(rows), refusal, prefix=f"{folder.strip('/')}/")


def _in_list(lines: tuple[str, ...], collection: Collection) -> Condition:
    matches = collection.find_named([Named(line, "") for line in lines])
    rows = collection.catalog.rows_of([match.image for match in matches if match.image])
    refusal = "The list of paths is empty."
    if lines:
        refusal = (
            f"The list of {wording.counted(len(lines), 'path')} names no picture of this "
            f"collection. The first is {lines[0][:_SHOWN]!r}."
        )
    return Condition(
        "paths",
        RowSet(np.fromiter(rows.values(), np.int64)),
        refusal,
        listed=[match.path for match in matches if match.image],
        unmatched=[line for line, match in zip(lines, matches, strict=True) if not match.image],
    )


def _in_days(days: tuple[date | None, date | None], collection: Collection) -> Condition:
    first, last = days
    rows = limits.rows_taken(collection.database, str(first or date.min), str(last or date.max))
    words = f"on or after {first}" if first else f"on or before {last}"
    words = f"between {first} and {last}" if first and last else words
    return _by_detail("taken", rows, f"No picture was taken {words}.", collection)


def _by_camera(typed: str, collection: Collection) -> Condition:
    rows = limits.rows_by_camera(collection.database, typed)
    refusal = f"No picture is from a camera with {typed[:_SHOWN]!r} in its name."
    if not len(rows):
        names = {camera for camera, _, _ in limits.cameras(collection.database)}
        refusal += _hint(_like(typed, names))
    return _by_detail("camera", rows, refusal, collection)


def _rated(least: int, collection: Collection) -> Condition:
    if not least:
        rejected = limits.rows_rated(collection.database, -1, -1)
        return Condition("rating", RowSet(rejected, inverted=True), "Every rating is 'rejected'.")
    refusal = f"No picture has a rating of at least {wording.counted(least, 'star')}."
    return _by_detail("rating", limits.rows_rated(collection.database, least), refusal, collection)


def _with_keyword(keyword: str, collection: Collection) -> Condition:
    rows = limits.rows_with_keyword(collection.database, keyword)
    refusal = f"No picture has the keyword {keyword[:_SHOWN]!r}."
    if not len(rows):
        names = [name for name, _ in limits.keywords(collection.database)]
        refusal += _hint(_like(keyword, names))
    return _by_detail("keyword", rows, refusal, collection)


def _near(near: Near, collection: Collection) -> Condition:
    rows = limits.rows_near(collection.database, Place(near.latitude, near.longitude), near.km)
    refusal = (
        f"No picture's place is within {near.km:g} km of {near.latitude:g}, {near.longitude:g}."
    )
    return _by_detail("near", rows, refusal, collection)


def _detected(category: str, collection: Collection) -> Condition:
    which = "" if category == detections.ANY else f" of the category {category[:_SHOWN]!r}"
    rows = detections.rows_with(collection.database, category)
    refusal = f"No picture has a detector's box{which}."
    if not len(rows):
        refusal += _hint(_like(category, detections.categories(collection.database)))
    return Condition("detected", RowSet(rows), refusal)


def _by_detail(kind: Kind, rows: Rows, refusal: str, collection: Collection) -> Condition:
    if collection.is_imported:
        refusal += " An imported collection has metadata only after `morelike read-metadata`."
    known = limits.rows_with_a_value(collection.database, kind)
    return Condition(kind, RowSet(rows), refusal, RowSet(known, inverted=True))


def _like(typed: str, names: Iterable[str]) -> list[str]:
    spellings = {folded(name): name for name in names}
    return [spellings[each] for each in get_close_matches(folded(typed[:_SHOWN]), spellings)]


def _hint(names: list[str]) -> str:
    return f" Did you mean {' or '.join(map(repr, names[:2]))}?" if names else ""
