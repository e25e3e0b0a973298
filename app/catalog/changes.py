"""What differs between a folder and the catalog, found without opening a file."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..progress import Progress
from ..scanning.walk import File, Listing
from .database import Database


@dataclass
class Changes:
    fresh: list[File] = field(default_factory=list)  # new or changed
    gone: list[str] = field(default_factory=list)
    files: int = 0  # that look like pictures
    videos: int = 0


def find_changes(
    database: Database, listings: Iterable[Listing], progress: Progress, stop: threading.Event
) -> Changes:
    changes = Changes()
    unvisited = {folder for (folder,) in database.execute("SELECT DISTINCT folder FROM files")}
    for listing in listings:
        if stop.is_set():
            raise InterruptedError
        unvisited.discard(listing.folder)
        known = dict(
            database.execute("SELECT path, stamp FROM files WHERE folder = ?", [listing.folder])
        )
        changes.fresh += [f for f in listing.files if known.pop(f.path, None) != f.stamp]
        changes.gone += known
        changes.files += listing.pictures
        changes.videos += listing.videos
        progress.done = changes.files
    for folder in unvisited:
        query = "SELECT path FROM files WHERE folder = ?"
        changes.gone += [path for (path,) in database.execute(query, [folder])]
    return changes
