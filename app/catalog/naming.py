"""Finding the images that the rows of someone's table mean."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import unquote

from ..paths import escape, folded, from_url, spellings_of, under_root
from ..spelling import read_back
from .database import Database

_FILE_HEADINGS = (
    "file",
    "file name",
    "filename",
    "image",
    "image name",
    "photo",
    "picture",
    "name",
)
NAMING_COLUMNS = {
    "path": (
        *("path", "file path", "filepath", "image path", "relative path", "relativepath"),
        *("source file", "sourcefile", *_FILE_HEADINGS, "image id", "id"),
    ),
    "file": _FILE_HEADINGS,
    "folder": ("relative path", "relativepath", "subfolder", "folder", "directory"),
    "id": ("id", "image id"),
}
"""The columns of a table by which `Named.in_row` finds an image."""

_LABEL_STUDIO = re.compile(
    r"(?:https?://[^/]+)?/data/(?:local-files/?\?d=|upload/\d+/[0-9a-f]{8}-)(.+)"
)
_EACH = "(SELECT value FROM json_each(?1))"
_SEPARATORS = re.compile(r"[\\/]+")


@dataclass(frozen=True)
class Named:
    path: str
    id: str

    @classmethod
    def in_row(cls, cells: Mapping[str, str]) -> "Named":
        path, file, folder = cells["path"], cells.get("file"), cells.get("folder")
        if served := _LABEL_STUDIO.fullmatch(path):
            path = escape(unquote(served[1], errors="surrogateescape"))
        elif file and folder is not None and path in (file, folder):
            # Timelapse keeps the folder in a column of its own, which others fill with the path.
            steps = [step for step in _SEPARATORS.split(folder) if step]
            if steps[-1:] == [file]:
                path = folder
            elif steps and not _SEPARATORS.search(file):
                path = f"{_SEPARATORS.sub('/', folder).rstrip('/')}/{file}"
            else:
                path = file
        return cls(path, cells.get("id", ""))


@dataclass(frozen=True)
class Match:
    image: str | None
    reason: str = ""
    path: str = ""  # the file that was named


def find_named(database: Database, root: Path, rows: Sequence[Named]) -> list[Match]:
    """An exact path decides. An id follows a renamed file. A loose spelling must fit one image."""
    places = _places(database, root)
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
            matches.append(Match(known or there, path=path) if known or there else None)

    roots = {_folded(PurePath(place).name) for place in places}
    guesses = {
        at: _loose_spellings(_under_root(paths[at].strip(), places), roots)
        for at, match in enumerate(matches)
        if not match
    }
    fitting = _fitting(database, {key for keys in guesses.values() for key in keys})
    return [
        match or _only([fitting[key] for key in guesses[at] if key in fitting], paths[at])
        for at, match in enumerate(matches)
    ]


def find_folders(database: Database, root: Path, typed: str) -> list[str]:
    """Return the folders that fit: just one if it is spelt exactly, and "" for the whole."""
    places = _places(database, root)
    for spelling in (typed, typed.strip()):
        folder = _under_root(f"{read_back(spelling)}/", places).strip("/")
        if folder in ("", "."):
            return [""]
        if database.value("SELECT 1 FROM folders WHERE path = ?", [folder]):
            return [folder]
    wanted = _loose_spellings(folder, set())[0]
    folders = database.execute("SELECT path FROM folders ORDER BY path")
    return [path for (path,) in folders if _loose_spellings(path, set())[0] == wanted]


def path_like(database: Database, name: str) -> str | None:
    """Return the path of some image whose file has this name."""
    return min(_fitting(database, {_folded(name)}).get(_folded(name), {}).values(), default=None)


def _places(database: Database, root: Path) -> list[str]:
    """Every spelling of the collection's own folder, past and present."""
    return [escape(place) for place in [*database.fact("places", []), *spellings_of(root)]]


def _under_root(path: str, places: list[str]) -> str:
    if (plain := from_url(path)) != path:
        path = escape(plain)
    inside = under_root(path, places)
    return path if inside is None else inside


def _at_paths(database: Database, paths: list[str]) -> dict[str, str]:
    # In this order, so that a file that is there wins over one that once was.
    query = f"""
        SELECT path, id FROM images WHERE NOT present AND path IN {_EACH}
        UNION ALL SELECT path, id FROM images WHERE present AND path IN {_EACH}
        UNION ALL SELECT files.path, id FROM files JOIN images ON row = image
            WHERE secondary AND files.path IN {_EACH}
    """
    return dict(database.execute(query, [json.dumps(paths)]))


def _loose_spellings(path: str, roots: set[str]) -> list[str]:
    """The path as given, and what follows the collection's own folder in it."""
    # Other programs put an apostrophe before a name that looks like a formula.
    steps = [step.strip() for step in _folded(path.removeprefix("'")).split("/")]
    steps = [step for step in steps if step not in ("", ".")]
    starts = [0, *(at + 1 for at, step in enumerate(steps[:-1]) if step in roots)]
    return ["/".join(steps[start:]) for start in starts]


def _fitting(database: Database, wanted: set[str]) -> dict[str, dict[str, str]]:
    """Map each loose spelling to the images with such a path or such a file name, and to it."""
    query = """
        SELECT path, id FROM images WHERE present
        UNION ALL SELECT files.path, id FROM files JOIN images ON row = image WHERE secondary
    """
    fitting: dict[str, dict[str, str]] = {}
    for path, image in database.execute(query) if wanted else ():
        loose = _folded(path)
        for key in (loose, loose.rpartition("/")[2]):
            if key in wanted:
                fitting.setdefault(key, {}).setdefault(image, path)
    return fitting


def _only(candidates: list[dict[str, str]], path: str) -> Match:
    images = {image: file for fitting in candidates for image, file in fitting.items()}
    if len(images) == 1:
        image, file = images.popitem()
        return Match(image, path=file)
    if images:
        return Match(None, f"{len(images):,} images have this name. Give the exact path.")
    return Match(None, "No image has this path." if path else "The row has no path.")


def _folded(path: str) -> str:
    return _SEPARATORS.sub("/", folded(path))
