"""Telling whether a folder holds a collection's pictures, by a sample of them."""

import json
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..data_files import IDENTITY
from ..decoding.workers import Workers
from ..encoders.extraction import Job, extract, hash_file
from ..errors import MorelikeError
from ..paths import on_disk
from ..scanning.walk import Walk
from ..scratch import replacing
from ..settings import Settings
from .database import Database
from .imported import is_imported

_SAMPLE = 32


class Sampled(NamedTuple):
    """The hashes are in hex. An imported collection lacks them until its files were in reach."""

    path: str
    size: int | None
    content: str | None
    pixels: str | None


class Identity(NamedTuple):
    places: list[str]  # every root that it has had, the latest first
    sample: list[Sampled]
    volume: list[int] | None = None  # where the root was when it was last recognised

    @property
    def has_hashes(self) -> bool:
        return any(file.content for file in self.sample)


def read_identity(connection: sqlite3.Connection | Database) -> Identity:
    def fact(name: str) -> list[object]:
        stored = connection.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return list(json.loads(stored[0])) if stored else []

    (count,) = connection.execute("SELECT coalesce(max(row) + 1, 0) FROM images").fetchone()
    query = """
        SELECT path, size, nullif(hex(hash), ''), nullif(hex(pixels), '')
        FROM images LEFT JOIN contents ON hash = described
        WHERE row >= ? AND present ORDER BY row LIMIT 1
    """
    found = fact("sample") or dict.fromkeys(
        connection.execute(query, [count * i // _SAMPLE]).fetchone() for i in range(_SAMPLE)
    )
    return Identity(list(map(str, fact("places"))), _sampled(found))


def recorded_identity(directory: Path) -> Identity | None:
    """The copy beside the database, by which even a damaged collection is recognised."""
    with suppress(OSError, ValueError, TypeError):
        places, sample, volume = json.loads((directory / IDENTITY).read_bytes())
        return Identity(places, _sampled(sample), volume)
    return None


def record_identity(database: Database, root: Path, settings: Settings) -> None:
    """Call once the root is known to be the collection's, and after what changes its images."""
    identity, directory = read_identity(database), database.path.parent
    if is_imported(database) and not identity.has_hashes:
        with closing(Workers(settings.workers, settings.decode_seconds)) as workers:
            read = [_read(file.path, root, settings, workers) for file in identity.sample]
        if sample := [file for file in read if file]:
            database.set_fact("sample", [list(file) for file in sample])
            identity = identity._replace(sample=sample)
    before = recorded_identity(directory)
    # An empty mount point must not take the place of the disk that belongs there.
    volume = _volume(root) if names_fit(identity, root) else before and before.volume
    if (identity := identity._replace(volume=volume or None)) != before:
        with suppress(OSError), replacing(directory / IDENTITY) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(json.dumps(identity))


def is_other_disk(identity: Identity, directory: Path, root: Path, settings: Settings) -> bool:
    """Whether the root is no longer the folder that it was, and has pictures, but not these."""
    recorded = recorded_identity(directory)
    # Memory cards that take turns in one reader cannot be told apart by their volume.
    unchanged = recorded and recorded.volume == _volume(root) and not os.path.ismount(root)
    if unchanged or settings.same_folder or not identity.has_hashes:
        return False
    try:
        if not any(listing.pictures for listing in Walk(root)):
            return False
    except OSError:
        return False
    with closing(Workers(settings.workers, settings.decode_seconds)) as workers:
        if any(holds(file, root, settings, workers) for file in identity.sample):
            return False
    return not hashes_under(root, identity.sample) & {f.content for f in identity.sample}


def other_disk_message(root: Path) -> str:
    return (
        f"The folder {root.name!r} holds none of this collection's pictures, but others, as when "
        "another disk is mounted there. Nothing has been erased. Put the right disk back, or give "
        "this one its own --data-dir. If you replaced them all, run once with "
        "MORELIKE_SAME_FOLDER=1."
    )


def most(found: list[bool]) -> bool:
    return 2 * sum(found) > len(found)


def names_fit(identity: Identity, root: Path) -> bool:
    """Whether most of the collection's file names are under `root`."""
    return most([os.path.isfile(on_disk(root, file.path)) for file in identity.sample])


def holds(file: Sampled, root: Path, settings: Settings, workers: Workers) -> bool:
    """Whether the picture is at its path, even if keywords were written into its file."""
    with suppress(OSError, MorelikeError):
        if hash_file(on_disk(root, file.path)).hex().upper() == file.content:
            return True
        found = _read(file.path, root, settings, workers)
        return found is not None and found.pixels == file.pixels
    return False


def hashes_under(root: Path, sample: list[Sampled]) -> set[str]:
    """Return the hashes of all files that could be one of the sample under another name."""
    sizes, hashes = {file.size for file in sample}, set()
    with suppress(OSError):
        for listing in Walk(root):
            for file in listing.files:
                if file.size in sizes and not file.problem:
                    with suppress(OSError, MorelikeError):
                        hashes.add(hash_file(on_disk(root, file.path)).hex().upper())
    return hashes


def _read(path: str, root: Path, settings: Settings, workers: Workers) -> Sampled | None:
    with suppress(OSError, MorelikeError):
        size = (location := on_disk(root, path)).stat().st_size
        found = workers.call(extract, Job(location, settings.max_pixels))
        return Sampled(path, size, found.content_hash.hex().upper(), found.pixel_hash.hex().upper())
    return None


def _sampled(files: Any) -> list[Sampled]:
    return [Sampled(*file) for file in files if file]


def _volume(root: Path) -> list[int] | None:
    try:
        status = root.stat()
        return [status.st_dev, status.st_ino, os.statvfs(root).f_fsid if os.name == "posix" else 0]
    except OSError:
        return None
