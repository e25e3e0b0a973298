"""Which boxes an export holds: those of one or more searches, a class each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import compress
from typing import Literal

import numpy as np

from ..arrays import Mask, Rows
from ..catalog import detections
from ..catalog.detections import ANY, Detection
from ..decoding.picture import Box
from ..indexing.collection import Collection
from ..learning.regions.boxes import overlaps
from ..paths import folded
from ..searches.search import Search
from ..searches.sorting import Sorting
from .presence import Presence
from .selection import select_from
from .splits import Recipe, split_rows

BoxSource = Literal["drawn", "confirmed", "imported", "proposed"]

_SAME_THING = 0.5  # of overlap, as detectors are judged
_OUTLINES_CONSULTED = 60


@dataclass(frozen=True, slots=True)
class ClassBox:
    name: str
    box: Box
    source: BoxSource
    marked: bool  # a person marked its image as a match
    confidence: float | None = None  # the detector's


@dataclass
class BoxSet:
    """Fixed when it is made, so that labels given during a download do not change it."""

    categories: dict[str, str | None] = field(default_factory=dict)  # each class's detector's
    searches: dict[str, list[str]] = field(default_factory=dict)  # each class's, by id
    boxes: dict[int, list[ClassBox]] = field(default_factory=dict)  # by row
    files: dict[int, Presence] = field(default_factory=dict)
    unboxed: int = 0  # matches without a box, once for each search
    disputed: int = 0  # imported or proposed boxes that two classes claim
    missing: dict[int, str] = field(default_factory=dict)
    reachable: bool = True
    splits: dict[int, str] = field(default_factory=dict)  # each row's, if it is split
    leaking: int = 0  # images that are left out, since their duplicates are in another split


def box_set(
    searches: Sequence[Search], collection: Collection, marked: bool, imported: bool, proposed: bool
) -> BoxSet:
    """An image's boxes are a person's if it has any, else the detector's, else the learner's.

    Classes of the same name are one.
    """
    found, shared, database = BoxSet(), set(), collection.database
    everywhere = cache(partial(detections.categories, database))
    for search in searches:
        for name, rows, files in _classes(search, collection, marked):
            detected = detections.detections_of(database, rows) if imported else []
            category = _category(search, name, rows, detected, everywhere) if detected else None
            found.categories[name] = category or found.categories.get(name)
            found.searches.setdefault(name, []).append(search.record.id)
            wanted = [each for each in detected if category in (each.category, ANY)]
            boxes = _boxes_of(search, name, rows, wanted, proposed)
            shared |= boxes.keys() & found.boxes.keys()
            for row, some in boxes.items():
                found.boxes.setdefault(row, []).extend(some)
                found.files.setdefault(row, files)
            found.unboxed += len(rows) - len(boxes)
            found.missing |= files.missing
            found.reachable = files.reachable
    _settle(found, shared)
    return found


def split(
    found: BoxSet, collection: Collection, search_id: str, recipe: Recipe, keep: bool
) -> None:
    """Each image is dealt with its rarest class, so that every split gets some of those."""
    sizes = Counter(box.name for boxes in found.boxes.values() for box in boxes)
    places = {name: place for place, (name, _) in enumerate(sizes.most_common())}
    rows = np.fromiter(found.boxes, np.int64)
    classes = np.array([max(places[b.name] for b in boxes) for boxes in found.boxes.values()])
    dealt = split_rows(collection, search_id, recipe, rows, classes, rows >= 0, keep)
    for row, name in zip(rows.tolist(), dealt.names(), strict=True):
        if name:
            found.splits[row] = name
        else:
            del found.boxes[row]
            found.leaking += 1


def _classes(
    search: Search, collection: Collection, marked: bool
) -> Iterator[tuple[str, Rows, Presence]]:
    """Each name, with its images that have files. A search that sorts has several."""
    if not isinstance(search, Sorting):
        name = search.settings.title or f"search {search.record.id}"
        if marked:  # which needs no vectors, and so works on a backup
            rows = np.array([e.row for e in search.labelled if e.label == "relevant"], np.int64)
            rows, files = rows[search.scope.covers(rows)], Presence(collection, search.scope)
            yield name, rows[files.keep(rows)], files
        else:
            matches = select_from(search, collection, "matches")
            yield name, matches.rows, matches.files
        return
    every = search.given[search.scope.covers(search.given.rows)] if marked else search.sorted()
    for place, name in enumerate(search.classes):
        rows, files = every.rows[every.classes == place], Presence(collection, search.scope)
        yield name, rows[files.keep(rows)], files


def _boxes_of(
    search: Search, name: str, rows: Rows, detected: list[Detection], proposed: bool
) -> dict[int, list[ClassBox]]:
    boxes: dict[int, list[ClassBox]] = {}
    for row, _, confidence, box in detected:
        is_marked = search.labels.get(row) == "relevant"
        boxes.setdefault(row, []).append(ClassBox(name, box, "imported", is_marked, confidence))
    for row in np.intersect1d(rows, list(search.boxes)).astype(int).tolist():
        own = [ClassBox(name, b.fractions, b.source, True) for b in search.boxes[row]]
        theirs = boxes.get(row, [])
        others = [
            b for b, same in zip(theirs, _same_thing(theirs, own), strict=True) if not same.any()
        ]
        # Accepting one of a detector's boxes says nothing against the others.
        only_accepts = len(others) < len(theirs) and all(b.source == "confirmed" for b in own)
        boxes[row] = own + others if only_accepts else own
    if proposed:
        for row, box in _outlines(search, [row for row in rows.tolist() if row not in boxes]):
            boxes[row] = [ClassBox(name, box, "proposed", search.labels.get(row) == "relevant")]
    return boxes


def _outlines(search: Search, rows: list[int]) -> Iterator[tuple[int, Box]]:
    described = search.snapshot.described
    rows = [row for row in rows if row < len(described) and described[row]]
    for row, box in zip(rows, search.proposed(rows) if rows else [], strict=True):
        if box:
            yield row, box.fractions


def _category(
    search: Search,
    title: str,
    rows: Rows,
    detected: list[Detection],
    everywhere: Callable[[], dict[str, tuple[int, int]]],
) -> str | None:
    """Which of the detector's categories a class is about. A dog's owner is no dog."""
    if search.settings.scope and search.settings.scope.detected:
        return search.settings.scope.detected
    among = Counter(name for _, name in {each[:2] for each in detected})
    if named := [name for name in among if folded(name) == folded(title)]:
        return min(named)

    def likeness(name: str) -> float:
        images, _ = everywhere().get(name, (among[name], 0))
        return among[name] / (len(rows) + images - among[name])

    # The one whose images are most nearly the class's, provided that the outlines agree.
    usual = sorted(name for name in among if 2 * among[name] >= len(rows))
    outlines = dict(_outlines(search, rows[:_OUTLINES_CONSULTED].tolist())) if usual else {}
    for name in sorted(usual, key=likeness, reverse=True):
        boxes = (each for each in detected if each.category == name and each.row in outlines)
        agreeing = {each.row for each in boxes if _holds_middle(each.box, outlines[each.row])}
        if 3 * len(agreeing) >= len(outlines):
            return name
    return None


def _settle(found: BoxSet, rows: set[int]) -> None:
    """A person's box outranks the others. A box that two classes claim goes to neither."""

    def is_own(box: ClassBox) -> bool:
        return box.source in ("drawn", "confirmed")

    for row in rows:
        boxes = sorted(found.boxes[row], key=lambda each: (not is_own(each), not each.marked))
        kept: dict[tuple[str, Box], ClassBox] = {}
        disputed = set()
        for box, same in zip(boxes, _same_thing(boxes, boxes), strict=True):
            rivals = [e for e in compress(boxes, same) if e.name != box.name or is_own(e)]
            if is_own(box) or not rivals:
                kept.setdefault((box.name, box.box), box)
            elif not any(map(is_own, rivals)):
                disputed.add(box.box)
        found.disputed += len(disputed)
        found.boxes[row] = list(kept.values())
        if not kept:
            del found.boxes[row]


def _same_thing(some: list[ClassBox], others: list[ClassBox]) -> Mask:
    """(len(some), len(others))."""
    first, second = (np.reshape([b.box for b in each], (-1, 4)) for each in (some, others))
    return np.asarray(overlaps(first, second) >= _SAME_THING)


def _holds_middle(box: Box, other: Box) -> bool:
    return all(0 <= other[n] + other[n + 2] / 2 - box[n] <= box[n + 2] for n in (0, 1))
