"""Finding the images that the rows of someone's table mean."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import unquote

from ..library.collection import Collection
from ..library.database import Database
from ..library.paths import escape
from .exports.spelling import read_back

PATH_HEADINGS = (
    *("path", "file path", "filepath", "image path", "relative path", "source file"),
    *("sourcefile", "file", "file name", "filename", "image", "image name", "photo"),
    *("picture", "name", "image id", "id"),
)
_EACH = "(SELECT value FROM json_each(?1))"
_SEPARATORS = re.compile(r"[\\/]+")


@dataclass(frozen=True)
class Named:
    path: str
    id: str


@dataclass(frozen=True)
class Match:
    image: str | None
    reason: str = ""


def find_named(collection: Collection, rows: Sequence[Named]) -> list[Match]:
    """An exact path decides. An id follows a renamed file. A loose spelling must fit one image."""
    database = collection.database
    places = [escape(place) for place in database.fact("places", [str(collection.root)])]
    paths = [_under_root(read_back(row.path), places) for row in rows]
    by_path = _at_paths(database, paths)
    query = f"SELECT id, path FROM images WHERE id IN {_EACH}"
    ids = [value for row in rows for value in (row.id, row.path)]
    path_of = dict(database.execute(query, [json.dumps(ids)]))

    matches: list[Match | None] = []
    for row, path in zip(rows, paths, strict=True):
        known = next((value for value in (row.id, row.path) if value in path_of), None)
        there = by_path.get(path)
        if known and there not in (None, known) and path_of[known] != path:
            matches.append(Match(None, "Its path and its id belong to different images."))
        else:
            matches.append(Match(known or there) if known or there else None)

    roots = {_folded(PurePath(place).name) for place in places}
    guesses = {
        at: _loose_spellings(paths[at], roots) for at, match in enumerate(matches) if not match
    }
    fitting = _fitting(database, {key for keys in guesses.values() for key in keys})
    return [
        match or _only([fitting[key] for key in guesses[at] if key in fitting], paths[at])
        for at, match in enumerate(matches)
    ]


def _under_root(path: str, places: list[str]) -> str:
    if path.startswith("file://"):
        path = escape(unquote(path.removeprefix("file://"), errors="surrogateescape"))
    inside = (path[len(place) + 1 :] for place in places if path.startswith(f"{place}/"))
    return next(inside, path)


def _at_paths(database: Database, paths: list[str]) -> dict[str, str]:
    # In this order, so that a file that is there wins over one that once was.
    query = f"""
        SELECT path, id FROM images WHERE NOT present AND path IN {_EACH}
        UNION ALL SELECT path, id FROM images WHERE present AND path IN {_EACH}
        UNION ALL SELECT files.path, id FROM files JOIN images ON row = image
            WHERE spare AND files.path IN {_EACH}
    """
    return dict(database.execute(query, [json.dumps(paths)]))


def _loose_spellings(path: str, roots: set[str]) -> list[str]:
    """The path as given, and what follows the collection's own folder in it."""
    # Other programs put an apostrophe before a name that looks like a formula.
    steps = [step for step in _folded(path.removeprefix("'")).split("/") if step not in ("", ".")]
    starts = [0, *(at + 1 for at, step in enumerate(steps[:-1]) if step in roots)]
    return ["/".join(steps[start:]) for start in starts]


def _fitting(database: Database, wanted: set[str]) -> dict[str, set[str]]:
    """Map each loose spelling to the images with such a path or such a file name."""
    query = """
        SELECT path, id FROM images WHERE present
        UNION ALL SELECT files.path, id FROM files JOIN images ON row = image WHERE spare
    """
    fitting: dict[str, set[str]] = {}
    for path, image in database.execute(query) if wanted else ():
        folded = _folded(path)
        for key in (folded, folded.rpartition("/")[2]):
            if key in wanted:
                fitting.setdefault(key, set()).add(image)
    return fitting


def _only(candidates: list[set[str]], path: str) -> Match:
    images = set[str]().union(*candidates)
    if len(images) == 1:
        return Match(images.pop())
    if images:
        return Match(None, f"{len(images):,} images have this name. Give the exact path.")
    return Match(None, "No image has this path." if path else "The row has no path.")


def _folded(path: str) -> str:
    """Without the differences that Windows and macOS ignore."""
    return _SEPARATORS.sub("/", unicodedata.normalize("NFC", path).casefold())
