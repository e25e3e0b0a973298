"""From a detector's file to boxes on a collection's images."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import xxhash

from ...catalog import detections
from ...catalog.database import Database
from ...catalog.detections import ANY, Detection, Import, Source
from ...catalog.images import Image
from ...catalog.naming import Named, path_like
from ...chunks import chunked
from ...decoding.for_training import orientation_of
from ...decoding.kinds import kind_of
from ...decoding.picture import Box
from ...decoding.turn import Turn
from ...errors import InvalidError, NotFoundError, UnreadableError
from ...paths import folded
from ...vectors.further_regions import DETECTED, disown, note_change, remove_files
from ..collection import Collection
from .formats import DetectorFile, Entry, read_detector_file

_SHAPE_TOLERANCE = 0.02  # a scaled copy's sides are rounded
_SHOWN = 120
_PAGE = 10_000


@dataclass(frozen=True)
class Outcome:
    stored: Import
    read: DetectorFile
    looked_at: int
    unmatched: list[tuple[str, str]]  # each path, and why


def import_boxes(
    collection: Collection,
    data: bytes,
    name: str,
    min_confidence: float | None,
    strip: str,
    folder: str,
) -> Outcome:
    """`strip` is taken off the start of the file's paths, and `folder` is put there."""
    read = read_detector_file(data, min_confidence)
    folder = _folder(collection, folder)
    placed, unmatched = _place(collection, read.entries, strip, folder)
    if not placed:
        raise InvalidError(_why_none(collection, unmatched))
    found = list(_detections(collection, read, placed))
    if not (found or read.below_floor or read.unusable):
        raise InvalidError("This file has no `bbox` for any picture of the collection.")
    if not found:
        raise InvalidError(
            f"No box is left to import: {read.below_floor:,} are below the confidence of "
            f"{read.min_confidence:g}, and {read.unusable:,} are crowds, have no known category, "
            "or cover no pixel of their picture."
        )
    rows = [image.row for _, image in placed]
    # The same file for the same folder, whatever it is called, is the same import.
    digest = f"{xxhash.xxh3_128_hexdigest(data)}/{folder}"
    source, database = Source(name, digest, read.format, read.min_confidence), collection.database
    with _changing(database):
        detections.add_import(database, source, read.categories, rows, found)
        stored = detections.imports(database)[0]
    collection.supervisor.follow_further()
    return Outcome(stored, read, len(rows), unmatched)


def remove_boxes(collection: Collection, number: int) -> None:
    with _changing(collection.database):
        if not detections.remove_import(collection.database, number):
            raise NotFoundError(f"There is no import of boxes with the number {number}.")
    collection.supervisor.follow_further()


@contextmanager
def _changing(database: Database) -> Iterator[None]:
    """An image whose boxes stay as they are keeps their vectors."""

    def fingerprints() -> dict[int, int]:
        boxes = detections.boxes_by_row(database, detections.rows_with(database, ANY))
        return {row: hash(tuple(each)) for row, each in boxes.items()}

    with database.transaction():
        before = fingerprints()
        yield
        after = fingerprints() if before else {}
        if before and not after:
            remove_files(database, DETECTED)
        disown(database, DETECTED, [row for row in before if before[row] != after.get(row)])
        note_change(database)


def _folder(collection: Collection, typed: str) -> str:
    fitting = collection.find_folders(typed)
    if len(fitting) != 1:
        raise InvalidError(f"The collection has no folder {typed[:_SHOWN]!r} with pictures in it.")
    return fitting[0]


def _place(
    collection: Collection, entries: Sequence[Entry], strip: str, folder: str
) -> tuple[list[tuple[Entry, Image]], list[tuple[str, str]]]:
    """An image that is named twice, as by its copies, goes by the first."""
    rows = _rows(collection, [_moved(entry.path, strip, folder) for entry in entries])
    images = _images(collection, [row for row in rows if isinstance(row, int)])
    placed: dict[int, tuple[Entry, Image]] = {}
    unmatched = []
    for entry, row in zip(entries, rows, strict=True):
        if isinstance(row, str):
            is_video = kind_of(entry.path) == "video"
            unmatched.append((entry.path, "Videos are passed over." if is_video else row))
        elif not (_fits(entry, image := next(images)) or _fits(entry, image, turned=True)):
            unmatched.append((entry.path, _other_shape(entry, image)))
        else:
            placed.setdefault(row, (entry, image))
    return list(placed.values()), unmatched


def _rows(collection: Collection, paths: list[str]) -> list[int | str]:
    """Each path's row, or why it has none. Most are plain, and a million of those must be quick."""
    plain = [path.replace("\\", "/") for path in paths]
    rows = collection.catalog.rows_at(plain)
    others = list({path for path, key in zip(paths, plain, strict=True) if key not in rows})
    matches = dict(zip(others, collection.find_named([Named(p, "") for p in others]), strict=True))
    by_id = collection.catalog.rows_of([match.image for match in matches.values() if match.image])
    loose: dict[str, int | str] = {
        p: by_id[m.image] if m.image else m.reason for p, m in matches.items()
    }
    return [rows[key] if key in rows else loose[p] for p, key in zip(paths, plain, strict=True)]


def _images(collection: Collection, rows: list[int]) -> Iterator[Image]:
    for page in chunked(rows, _PAGE):
        yield from collection.catalog.images(page)


def _moved(path: str, strip: str, folder: str) -> str:
    if strip:
        start, steps = _steps(strip), _steps(path)
        if list(map(folded, steps[: len(start)])) == list(map(folded, start)):
            path = "/".join(steps[len(start) :])
    return f"{folder}/{path.removeprefix('./')}" if folder else path


def _steps(path: str) -> list[str]:
    return [step for step in re.split(r"[\\/]", path) if step not in ("", ".")]


def _fits(entry: Entry, image: Image, turned: bool = False) -> bool:
    """Whether the detector saw this shape, at whatever scale."""
    if not (entry.size and image.width and image.height):
        return bool(entry.size or image.width or not entry.in_pixels)
    width, height = entry.size[::-1] if turned else entry.size
    return abs(width * image.height / (height * image.width) - 1) <= _SHAPE_TOLERANCE


def _other_shape(entry: Entry, image: Image) -> str:
    if not entry.size:
        return "Its boxes are in pixels, but its size is not known."
    return (
        f"The file has it as {entry.size[0]:g} × {entry.size[1]:g} pixels, "
        f"but it is {image.width} × {image.height}."
    )


def _detections(
    collection: Collection, read: DetectorFile, placed: list[tuple[Entry, Image]]
) -> Iterator[Detection]:
    """Each image's surest first.

    Some programs ignore a photo's EXIF orientation. That shows when sides are swapped, and then
    it holds for the upside-down photos of the same file too.
    """
    ignores_turns = any(not _fits(entry, image) for entry, image in placed)
    for entry, image in placed:
        is_upright = _fits(entry, image)
        turn = _turn(collection, image) if ignores_turns and entry.found else Turn()
        if turn.swaps == is_upright:
            if not is_upright:  # nothing says which way it was turned
                read.unusable += len(entry.found)
                continue
            turn = Turn()
        known = (image.width, image.height) if image.width and image.height else None
        for found in sorted(entry.found, key=lambda each: -(each.confidence or 0)):
            box = _inside(found.box, (entry.size or known) if entry.in_pixels else None)
            if box is None:
                read.unusable += 1
            else:
                yield Detection(image.row, found.category, found.confidence, turn.of_box(box))


def _turn(collection: Collection, image: Image) -> Turn:
    pictures = collection.pictures
    with suppress(NotFoundError, UnreadableError):
        return Turn.to_upright(pictures.call(orientation_of, pictures.location(image)))
    return Turn()


def _inside(box: Box, size: tuple[float, float] | None) -> Box | None:
    """In fractions, and cut off at the edge. Without a `size` it is in fractions already."""
    across, down = size or (1, 1)
    x, y, width, height = box[0] / across, box[1] / down, box[2] / across, box[3] / down
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, 1), min(y + height, 1)
    is_a_speck = size is not None and max(box[2:]) <= 1  # as when fractions are taken for pixels
    if is_a_speck or not (left < right and top < bottom):
        return None
    return left, top, right - left, bottom - top


def _why_none(collection: Collection, unmatched: list[tuple[str, str]]) -> str:
    if not unmatched:
        return "This file lists no picture that its detector could read."
    path, reason = unmatched[0]
    words = f"No picture of this file is in the collection. {path[:_SHOWN]!r}: {reason}"
    # Only a hint: cameras use the same few names everywhere, so a guess could be another site's.
    if alike := path_like(collection.database, "".join(_steps(path)[-1:])):
        words += (
            f" If it is {alike[:_SHOWN]!r} or the like, say what to strip from the start of the "
            "file's paths, or which folder they begin in."
        )
    return words
