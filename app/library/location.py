"""Finding a folder's data folder, also after the folder has moved."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ..errors import MorelikeError
from ..settings import Settings
from .database import FILE_NAME, Database
from .extraction import hash_file
from .paths import on_disk
from .walk import Walk

_SAMPLE = 32


@dataclass(frozen=True)
class _Known:
    directory: Path
    places: list[str]  # every root that it has had, the latest first
    sample: list[tuple[str, int | None, bytes | None]]  # path, size, hash; imports have just paths


def data_folder_for(root: Path, settings: Settings) -> Path:
    if settings.data_dir:
        return settings.data_dir.expanduser().resolve()
    home = (settings.data_home or platformdirs.user_data_path("morelike", False)).expanduser()
    home = home.resolve()
    known = list(_known_collections(home))
    for collection in known:
        if collection.places[0] == str(root):
            return collection.directory
    for collection in known:
        if str(root) in collection.places and not _is_at(collection, Path(collection.places[0])):
            return collection.directory
    strays = [c for c in known if c.sample and not _is_at(c, Path(c.places[0]))]
    if strays and (moved := _recognise(strays, root, settings)):
        return moved.directory
    return _unused_folder(home, root, {collection.directory for collection in known})


def _known_collections(home: Path) -> Iterator[_Known]:
    for path in sorted(home.glob(f"*/{FILE_NAME}")):
        # One unreadable or newer collection must not keep the others from opening.
        with suppress(MorelikeError), closing(Database(path.parent)) as database:
            if places := database.fact("places"):
                yield _Known(path.parent, places, _sample(database))


def _sample(database: Database) -> list[tuple[str, int | None, bytes | None]]:
    count = database.value("SELECT coalesce(max(row) + 1, 0) FROM images")
    query = """
        SELECT path, size, hash FROM images LEFT JOIN contents ON hash = described
        WHERE row >= ? AND present ORDER BY row LIMIT 1
    """
    found = {database.execute(query, [count * i // _SAMPLE]).fetchone() for i in range(_SAMPLE)}
    return [file for file in found if file]


def _is_at(collection: _Known, root: Path) -> bool:
    """Whether most of the collection's files are under `root`, by the same names."""
    held = sum(_holds(on_disk(root, path), size, None) for path, size, _ in collection.sample)
    return 2 * held > len(collection.sample)


def _recognise(strays: list[_Known], root: Path, settings: Settings) -> _Known | None:
    """Return the collection most of whose files are under `root`, by content."""
    for collection in strays:
        held = [_holds(on_disk(root, path), size, h) for path, size, h in collection.sample]
        if 2 * sum(held) > len(held):
            return collection
    sizes = {size for collection in strays for _, size, _ in collection.sample}
    hashes = set()
    with suppress(OSError):
        for listing in Walk(root, settings.exclude):
            for file in listing.files:
                if file.size in sizes and not file.problem:
                    with suppress(OSError, MorelikeError):
                        hashes.add(hash_file(on_disk(root, file.path)))
    for collection in strays:
        if 2 * sum(content in hashes for *_, content in collection.sample) > len(collection.sample):
            return collection
    return None


def _holds(path: Path, size: int | None, content: bytes | None) -> bool:
    try:
        if not path.is_file() or size not in (None, path.stat().st_size):
            return False
        return content is None or hash_file(path) == content
    except (OSError, MorelikeError):
        return False


def _unused_folder(home: Path, root: Path, taken: set[Path]) -> Path:
    name = re.sub(r"[^A-Za-z0-9_-]+", "-", root.name).strip("-")[:40] or "pictures"
    digest = hashlib.sha256(os.fsencode(root))
    # The plain name may belong to a collection that began here and has moved on.
    while (directory := home / f"{name}-{digest.hexdigest()[:8]}") in taken:
        digest.update(b"again")
    return directory
