"""Deciding which image a file is, which is what keeps labels through every kind of change.

All methods write, and belong inside a transaction.
"""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..decoding.kinds import kind_of
from ..paths import folder_of
from ..scanning.walk import File
from .database import Database
from .images import Catalog
from .pairs import other_half, split_pairs


@dataclass(frozen=True)
class Content:
    hash: bytes
    pixels: bytes
    taken_at: str | None = None


class Matcher:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._catalog = Catalog(database)

    def doubt(self, paths: Iterable[str]) -> None:
        """Note that these files changed or went, so that their images may be claimed."""
        self._db.execute_many("UPDATE files SET fingerprint = NULL WHERE path = ?", zip(paths))

    def attach(self, file: File, content: Content) -> int:
        """Give a readable file its image, a new one if need be, and return the image's row."""
        row = self._known_image(file.path, content)
        if row is None:
            row = other_half(self._db, file.path, content.taken_at)
        if row is None:
            row = len(self._catalog)
            self._db.execute(
                "INSERT INTO images (row, id, path, taken_at, file_time) "
                "VALUES (?1, ?2, ?3, ?4, ?4)",
                [row, secrets.token_hex(8), file.path, content.taken_at],
            )
        self._db.execute(
            "REPLACE INTO contents VALUES (?, ?, ?, ?)",
            [content.hash, file.size, content.pixels, row],
        )
        self._put(file.path, file.fingerprint, content.hash, row, None)
        self._catalog.add_folder(folder_of(file.path))
        return row

    def skip(self, path: str, fingerprint: int | None, reason: str | None) -> None:
        """Record a file that is no image. It is listed if it has a reason.

        Without a fingerprint, it is read again.
        """
        self._put(path, fingerprint, None, None, reason)

    def remove(self, path: str) -> None:
        before = self._image_at(path)
        self._db.execute("DELETE FROM files WHERE path = ?", [path])
        if before is not None:
            self._choose_main_file(before)

    def join_split_pairs(self) -> None:
        """Make one image of each RAW and JPEG that an earlier version's rules left apart."""
        for kept, other in split_pairs(self._db):
            self._db.execute(
                "UPDATE files SET image = ?, secondary = 1 WHERE image = ?", [kept, other]
            )
            self._db.execute(
                "UPDATE contents SET image = ?1 WHERE hash IN "
                "(SELECT content FROM files WHERE image = ?1)",
                [kept],
            )
            self._choose_main_file(other)
            self._choose_main_file(kept)

    def _known_image(self, path: str, content: Content) -> int | None:
        same_place_and_pixels = """
            SELECT files.image FROM files JOIN contents ON hash = content
            WHERE path = ? AND pixels = ?
        """
        same_bytes = "SELECT image FROM contents WHERE hash = ?"
        same_pixels_as_a_lost_file = """
            SELECT row FROM contents JOIN images ON row = image WHERE pixels = ?2 AND NOT EXISTS (
                SELECT 1 FROM files JOIN contents AS held ON held.hash = content
                WHERE files.image = row AND fingerprint IS NOT NULL AND held.pixels = ?2)
            ORDER BY path = ?1 DESC
        """
        for query, parameters in (
            (same_place_and_pixels, (path, content.pixels)),
            (same_bytes, (content.hash,)),
            (same_pixels_as_a_lost_file, (path, content.pixels)),
        ):
            if (row := self._db.value(query, parameters)) is not None:
                return int(row)
        return None

    def _image_at(self, path: str) -> int | None:
        row: int | None = self._db.value("SELECT image FROM files WHERE path = ?", [path])
        return row

    def _put(
        self,
        path: str,
        fingerprint: int | None,
        content: bytes | None,
        row: int | None,
        reason: str | None,
    ) -> None:
        before = self._image_at(path)
        self._db.execute(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)",
            [path, folder_of(path), fingerprint, content, row, row is not None, reason],
        )
        for touched in {before, row}:
            if touched is not None:
                self._choose_main_file(touched)

    def _choose_main_file(self, row: int) -> None:
        files = list(self._first_of_each_content(row))
        if not files:
            self._db.execute("UPDATE images SET present = 0, stale = 0 WHERE row = ?", [row])
            return
        # The shortest name is most likely the original: "a.jpg", not "a copy.jpg".
        path, content, _ = min(files, key=lambda f: (kind_of(f[0]) == "raw", f[2], len(f[0]), f[0]))
        self._db.execute(
            "UPDATE files SET secondary = 1 WHERE path = (SELECT path FROM images WHERE row = ?1) "
            "AND image = ?1",
            [row],
        )
        self._db.execute("UPDATE files SET secondary = 0 WHERE path = ?", [path])
        self._db.execute(
            "UPDATE images SET present = 1, path = ?, stale = described IS NOT ?, "
            "metadata_version = 0 WHERE row = ?",
            [path, content, row],
        )

    def _first_of_each_content(self, row: int) -> Iterator[tuple[str, bytes, bool]]:
        """Leap over the copies, of which there may be thousands, along `files_by_image`."""
        query = """
            SELECT path, content, fingerprint IS NULL FROM files WHERE image = ? AND content > ?
            ORDER BY content, fingerprint IS NULL, length(path), path LIMIT 1
        """
        content = b""
        while found := self._db.execute(query, [row, content]).fetchall():
            yield found[0]
            content = found[0][1]
