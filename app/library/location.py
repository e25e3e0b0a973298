"""Finding a folder's data folder, also after the folder has moved."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ..errors import MorelikeError
from ..settings import Settings
from .database import FILE_NAME, peek
from .extraction import Job, extract, hash_file
from .paths import on_disk
from .walk import Walk
from .workers import Workers

_SAMPLE = 32


class _File(NamedTuple):
    """An imported collection knows only the path."""

    path: str
    size: int | None
    content: bytes | None
    pixels: bytes | None


@dataclass(frozen=True)
class _Known:
    directory: Path
    places: list[str]  # every root that it has had, the latest first
    sample: list[_File]


def data_folder_for(root: Path, settings: Settings) -> Path:
    if settings.data_dir:
        return settings.data_dir.expanduser().resolve()
    home = (settings.data_home or platformdirs.user_data_path("morelike", False)).expanduser()
    home = home.resolve()
    known = list(_known_collections(home))
    for collection in known:
        if collection.places[0] == str(root):
            return collection.directory
    # One that is still at its last place has been copied, not moved, unless it was here before.
    strays = [c for c in known if str(root) in c.places or not _is_at(c, Path(c.places[0]))]
    strays = [collection for collection in strays if collection.sample]
    for recognise in (_by_names_and_pixels, _by_bytes):
        if strays and (moved := recognise(strays, root, settings)):
            return moved.directory
    return _unused_folder(home, root, {collection.directory for collection in known})


def places_of(connection: sqlite3.Connection) -> list[str]:
    """Return every root that a collection has had, the latest first."""
    stored = connection.execute("SELECT value FROM facts WHERE name = 'places'").fetchone()
    return list(json.loads(stored[0])) if stored else []


def _known_collections(home: Path) -> Iterator[_Known]:
    """Yield newer ones too, so that they are refused by name, not passed over for an empty one."""
    for path in sorted(home.glob(f"*/{FILE_NAME}")):
        places, sample = [], []
        # One unreadable collection must not keep the others from opening.
        with suppress(MorelikeError, ValueError), peek(path.parent) as connection:
            places = places_of(connection)
            sample = _sample(connection)
        if places:
            yield _Known(path.parent, places, sample)


def _sample(connection: sqlite3.Connection) -> list[_File]:
    (count,) = connection.execute("SELECT coalesce(max(row) + 1, 0) FROM images").fetchone()
    query = """
        SELECT path, size, hash, pixels FROM images LEFT JOIN contents ON hash = described
        WHERE row >= ? AND present ORDER BY row LIMIT 1
    """
    found = {connection.execute(query, [count * i // _SAMPLE]).fetchone() for i in range(_SAMPLE)}
    return [_File(*file) for file in found if file]


def _most(found: list[bool]) -> bool:
    return 2 * sum(found) > len(found)


def _is_at(collection: _Known, root: Path) -> bool:
    """Whether most of the collection's file names are under `root`."""
    return _most([os.path.isfile(on_disk(root, file.path)) for file in collection.sample])


def _by_names_and_pixels(strays: list[_Known], root: Path, settings: Settings) -> _Known | None:
    """Find a collection that moved whole, even if keywords were written into its files."""
    with closing(Workers(settings.workers, settings.decode_seconds)) as workers:

        def holds(file: _File) -> bool:
            location = on_disk(root, file.path)
            if file.content is None:
                return os.path.isfile(location)
            with suppress(OSError, MorelikeError):
                if hash_file(location) == file.content:
                    return True
                job = Job(location, settings.max_pixels)
                return workers.call(extract, job).pixel_hash == file.pixels
            return False

        for collection in strays:
            if _is_at(collection, root) and _most([holds(file) for file in collection.sample]):
                return collection
    return None


def _by_bytes(strays: list[_Known], root: Path, settings: Settings) -> _Known | None:
    """Find a collection whose files were also renamed or sorted into other folders."""
    sizes = {file.size for collection in strays for file in collection.sample}
    hashes = set()
    with suppress(OSError):
        for listing in Walk(root, settings.exclude):
            for file in listing.files:
                if file.size in sizes and not file.problem:
                    with suppress(OSError, MorelikeError):
                        hashes.add(hash_file(on_disk(root, file.path)))
    return next((c for c in strays if _most([f.content in hashes for f in c.sample])), None)


def _unused_folder(home: Path, root: Path, taken: set[Path]) -> Path:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", root.name).strip("-")[:40] or "pictures"
    digest = hashlib.sha256(os.fsencode(root))
    # The plain name may belong to a collection that began here and has moved on.
    while (directory := home / f"{name}-{digest.hexdigest()[:8]}") in taken:
        digest.update(b"again")
    return directory
