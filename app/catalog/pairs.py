"""Finding the other half of a shot that a camera saved both as RAW and as JPEG or HEIC."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from ..decoding.kinds import kind_of
from ..paths import folder_of
from .database import Database

_SAME_SHOT = timedelta(seconds=2)
_CAMERA_EXTENSIONS = (".jpg", ".jpeg", ".jpe", ".heic", ".heif", ".hif")
_SHOTS_AT_ONE_TIME = 1000  # more share a time only by a stopped clock, which then tells nothing
# What Pixel phones and Apple Photos add to the name of a pair's halves.
_SUFFIX = re.compile(r"\.raw-\d\d(\..*)?\Z|(?<=-[0-9a-f]{12})_4\Z")
_NAMED_BY_TIME = re.compile(r"\d{8}_\d{6}")
_WORD = re.compile(r"[^\W_]+")


def other_half(database: Database, path: str, taken_at: str | None) -> int | None:
    """Return the image of this RAW's JPEG, or of this JPEG's RAW."""
    role, name = _role(path), _shot_name(path)
    if role is None:
        return None
    for other, row in _candidates(database, path, name, taken_at):
        if (
            _role(other) not in (role, None)
            and _shot_name(other) == name
            and (role == "raw" or not _has_other_jpeg(database, row, path))
        ):
            return row
    return None


def split_pairs(database: Database) -> Iterator[tuple[int, int]]:
    """For each pair that is two images: the one to keep, and the other, which nobody marked.

    If both were marked they stay apart, so that no label is lost.
    """
    query = "SELECT row FROM images WHERE id IN (SELECT image FROM labels)"
    marked = set(database.integers(query).tolist())
    images = database.execute("SELECT row, path, file_time FROM images WHERE present")
    for raw, path, taken_at in [image for image in images if _role(image[1]) == "raw"]:
        developed = other_half(database, path, taken_at)
        if developed is not None and not {raw, developed} <= marked:
            yield (raw, developed) if raw in marked else (developed, raw)


def _candidates(
    database: Database, path: str, name: str, taken_at: str | None
) -> Iterator[tuple[str, int]]:
    """In its own folder, a name is enough if a time is unknown. Elsewhere the times must agree."""
    folder, window = folder_of(path), _window(taken_at)
    start = path[: path.rfind("/") + 1 + len(name)]
    beside = """
        SELECT files.path, row, file_time FROM files INDEXED BY files_by_lower_path
        CROSS JOIN images ON row = image
        WHERE lower(files.path) > lower(?1 || ?2) AND lower(files.path) < lower(?1 || ?3)
    """
    for ending in ((".", "/"), ("_4.", "_4/")):
        for other, row, time in database.execute(beside, [start, *ending]).fetchall():
            in_time = not (window and time) or window[0] <= time <= window[1]
            if in_time and folder_of(other) == folder:
                yield other, row
    if window:
        at_that_time = """
            SELECT path, row FROM (
                SELECT files.path, row FROM images INDEXED BY images_by_file_time
                CROSS JOIN files ON image = row WHERE file_time BETWEEN ? AND ? LIMIT ?
            ) WHERE instr(lower(path), lower(?))
        """
        parameters = [*window, _SHOTS_AT_ONE_TIME, start.rpartition("/")[2]]
        for other, row in database.execute(at_that_time, parameters).fetchall():
            if _NAMED_BY_TIME.search(name) or _are_related(folder, folder_of(other)):
                yield other, row


def _role(path: str) -> str | None:
    if kind_of(path) == "raw":
        return "raw"
    return "developed" if path.lower().endswith(_CAMERA_EXTENSIONS) else None


def _shot_name(path: str) -> str:
    name = path.rpartition("/")[2].lower().rpartition(".")[0]
    if kind_of(name) == "raw":  # as in DSC_1.NEF.jpg
        name = name.rpartition(".")[0]
    return _SUFFIX.sub("", name)


def _window(taken_at: str | None) -> tuple[str, str] | None:
    if taken_at is None:
        return None
    moment = datetime.fromisoformat(taken_at)
    moment = min(max(moment, datetime.min + _SAME_SHOT), datetime.max - _SAME_SHOT)
    return (moment - _SAME_SHOT).isoformat(), (moment + _SAME_SHOT).isoformat()


def _are_related(first: str, second: str) -> bool:
    """Two cameras that fire together also agree in name and time, but not in their folders."""
    if first == folder_of(second) or second == folder_of(first):
        return True
    return _without_formats(first) == _without_formats(second)


def _without_formats(folder: str) -> list[str]:
    """`Trip/RAW`, `JPEGs/Trip` and `Trip NEF files` are all `trip`."""
    words = _WORD.findall(folder.lower())
    return [
        word
        for word in words
        if word != "files" and not (_role(f".{word}") or _role(f".{word.removesuffix('s')}"))
    ]


def _has_other_jpeg(database: Database, row: int, path: str) -> bool:
    query = "SELECT path FROM files WHERE image = ? AND path != ? AND fingerprint IS NOT NULL"
    return any(kind_of(p) != "raw" for (p,) in database.execute(query, [row, path]).fetchall())
