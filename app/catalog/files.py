"""What the last scan saw of each file, and what differs in the folder now."""

from dataclasses import dataclass, field

from ..scanning.walk import File, Listing, Sidecars
from .database import Database
from .metadata import changed_sidecars


@dataclass
class Changes:
    """Found without opening a file."""

    unvisited: set[str]  # folders that had files
    fresh: list[File] = field(default_factory=list)  # new or changed
    gone: list[str] = field(default_factory=list)
    sidecars: dict[str, Sidecars] = field(default_factory=dict)  # of the pictures where they differ
    files: int = 0  # that look like pictures
    videos: int = 0


class Files:
    def __init__(self, database: Database) -> None:
        self._db = database

    def start_comparing(self) -> Changes:
        return Changes({f for (f,) in self._db.execute("SELECT DISTINCT folder FROM files")})

    def compare(self, listing: Listing, changes: Changes) -> None:
        changes.unvisited.discard(listing.folder)
        query = "SELECT path, fingerprint FROM files WHERE folder = ?"
        known = dict(self._db.execute(query, [listing.folder]))
        changes.fresh += [f for f in listing.files if known.pop(f.path, None) != f.fingerprint]
        changes.gone += known
        changes.sidecars |= changed_sidecars(self._db, listing)
        changes.files += listing.pictures
        changes.videos += listing.videos

    def as_indexed(self, path: str) -> tuple[int | None, bytes] | None:
        """Return a file's fingerprint and hash. An imported collection has none."""
        query = "SELECT fingerprint, content FROM files WHERE path = ?"
        found: tuple[int | None, bytes] | None = self._db.execute(query, [path]).fetchone()
        return found

    def knows_size(self, size: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM contents WHERE size = ?", [size]))

    def pixel_hash(self, content: bytes) -> bytes | None:
        found: bytes | None = self._db.value(
            "SELECT pixels FROM contents WHERE hash = ?", [content]
        )
        return found

    def main_files(self, rows: list[int]) -> list[File]:
        query = """
            SELECT path, size, coalesce(fingerprint, 0) FROM images JOIN files USING (path)
            JOIN contents ON hash = content WHERE row = ?
        """
        return [File(*file) for row in rows for file in self._db.execute(query, [row])]

    def retry_skipped(self) -> None:
        self._db.execute("UPDATE files SET fingerprint = NULL WHERE reason IS NOT NULL")
