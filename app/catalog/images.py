"""Questions about which images a collection has, and where their files are."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..decoding.details import Place
from ..decoding.kinds import kind_of
from ..errors import NotFoundError
from ..paths import folder_of, on_disk, span
from . import detections
from .database import Database

_FILES_LOOKED_FOR = 32
_EACH = "(SELECT value FROM json_each(?))"
_IN_SPAN = "path >= ?1 AND path < ?2"
_BY_MAIN_FILE = f"SELECT row, path FROM images WHERE present AND {_IN_SPAN}"
# Images that are in a folder only through a copy.
_BY_COPY = """
    SELECT image AS row, min(files.path) AS path
    FROM files INDEXED BY files_secondary CROSS JOIN images ON row = image
    WHERE secondary AND files.path >= ?1 AND files.path < ?2
        AND NOT (images.path >= ?1 AND images.path < ?2)
    GROUP BY image
"""


@dataclass
class Image:
    row: int
    id: str
    path: str
    missing: bool
    width: int | None
    height: int | None
    taken_at: str | None
    camera: str | None = None
    camera_serial: str | None = None
    rating: int | None = None
    version: int = 0
    keywords: list[str] = field(default_factory=list)
    place: Place | None = None
    copies: list[str] = field(default_factory=list)
    companions: list[str] = field(default_factory=list)

    def having(self, wanted: Callable[[str], bool]) -> "Image | None":
        """Return the image with only some of its files: itself if all, and None if none."""
        pictures = list(filter(wanted, [self.path, *self.copies]))
        companions = list(filter(wanted, self.companions))
        if len(pictures) > len(self.copies) and companions == self.companions:
            return self
        if not pictures:
            pictures, companions = companions, []
        if not pictures:
            return None
        return replace(self, path=pictures[0], copies=pictures[1:], companions=companions)


class Catalog:
    def __init__(self, database: Database) -> None:
        self._db = database

    def __len__(self) -> int:
        """The number of rows, missing images included."""
        return int(self._db.value("SELECT coalesce(max(row) + 1, 0) FROM images"))

    def present(self) -> Mask:
        mask = np.ones(len(self), dtype=bool)
        missing = self._db.integers("SELECT row FROM images WHERE NOT present")
        mask[missing[missing < len(mask)]] = False
        return mask

    def image(self, image_id: str) -> Image:
        return self.images([self.rows_of([image_id])[image_id]])[0]

    def images(self, rows: Iterable[int]) -> list[Image]:
        """Return the images of these rows, in the same order."""
        wanted = [int(row) for row in rows]
        if not wanted:
            return []
        as_json = [json.dumps(wanted)]
        query = f"""
            SELECT row, id, path, NOT present, keywords, latitude, longitude,
                width, height, taken_at, camera, camera_serial, rating, version
            FROM images WHERE row IN {_EACH}
        """
        found = {}
        for row, image_id, path, missing, keywords, north, east, *details in self._db.execute(
            query, as_json
        ):
            image = found[row] = Image(row, image_id, path, bool(missing), *details)
            if missing:  # it may have been moved to a folder that is excluded
                image.camera = image.camera_serial = image.rating = None
                continue
            if keywords:
                image.keywords = json.loads(keywords)
            if north is not None:
                image.place = Place(north, east)
        for row, path in self._db.execute(
            f"SELECT image, path FROM files INDEXED BY files_by_image "
            f"WHERE image IN {_EACH} AND secondary ORDER BY path",
            as_json,
        ):
            image = found[row]
            is_companion = kind_of(path) == "raw" and kind_of(image.path) != "raw"
            (image.companions if is_companion else image.copies).append(path)
        return [found[row] for row in wanted]

    def only_files(self, rows: Rows) -> Iterable[tuple[int, str]]:
        """Yield the row and path of those images that have exactly one file."""
        query = f"""
            SELECT row, path FROM images WHERE row IN {_EACH} AND present AND NOT EXISTS (
                SELECT 1 FROM files INDEXED BY files_by_image WHERE image = row AND secondary
            )
        """
        return self._db.execute(query, [json.dumps(np.sort(rows).tolist())])

    def contents_of(self, row: int) -> bytes | None:
        """The hash of the file that an image's vectors were made from."""
        found: bytes | None = self._db.value("SELECT described FROM images WHERE row = ?", [row])
        return found

    def size_of(self, row: int) -> tuple[int, int]:
        """An image's upright width and height."""
        [(width, height)] = self._db.execute(
            "SELECT width, height FROM images WHERE row = ?", [row]
        )
        return width, height

    def surest_boxes(self, rows: Rows, category: str) -> Floats:
        return detections.surest_boxes(self._db, rows, category)

    def path_of(self, row: int) -> str:
        return str(self._db.value("SELECT path FROM images WHERE row = ?", [row]))

    def in_path_order(self) -> tuple[Rows, list[str]]:
        """Return the rows and the paths of the images that are not missing."""
        with self._db.reading():
            paths = self._db.execute("SELECT path FROM images WHERE present ORDER BY path")
            return self.rows_by_path(), [path for (path,) in paths]

    def rows_by_path(self) -> Rows:
        return self._db.integers("SELECT row FROM images WHERE present ORDER BY path")

    def has_any_file(self, root: Path, first_row: int = 0) -> bool:
        """Whether any of a few images, from `first_row` on, has its file under `root`."""
        some = np.linspace(first_row, len(self) - 1, _FILES_LOOKED_FOR, dtype=np.int64)
        return any(os.path.lexists(on_disk(root, image.path)) for image in self.images(some))

    def rows_of(self, image_ids: Sequence[str]) -> dict[str, int]:
        """Map ids to rows, or raise NotFoundError for the first that is unknown."""
        query = f"SELECT id, row FROM images WHERE id IN {_EACH}"
        rows = dict(self._db.execute(query, [json.dumps(list(image_ids))]))
        for image_id in image_ids:
            if image_id not in rows:
                raise NotFoundError(f"There is no image with the id {image_id[:40]!r}.")
        return rows

    def rows_at(self, paths: Sequence[str]) -> dict[str, int]:
        """Map those paths that are an image's file, or a copy or companion of it, to rows."""
        query = f"""
            SELECT path, row FROM images WHERE present AND path IN {_EACH}
            UNION ALL SELECT path, image FROM files WHERE secondary AND path IN {_EACH}
        """
        return dict(self._db.execute(query, [json.dumps(list(paths))] * 2))

    def rows_under(self, folder: str) -> Rows:
        return self._db.integers(f"{_BY_MAIN_FILE} UNION ALL {_BY_COPY}", span(folder))

    def rows_missing_from(self, folder: str) -> Rows:
        query = f"SELECT row FROM images WHERE NOT present AND {_IN_SPAN}"
        return self._db.integers(query, span(folder))

    def page(self, folder: str, limit: int, offset: int) -> tuple[list[Image], int]:
        """Return a page of the images under a folder, in path order, and their number."""
        bounds = span(folder)
        if not folder.strip("/"):
            source, bounds_used = "SELECT row, path FROM images WHERE present", list[Any]()
            missing = self._db.value("SELECT count(*) FROM images WHERE NOT present")
            total = len(self) - missing
        else:
            by_copy = self._db.value(f"SELECT count(*) FROM ({_BY_COPY})", bounds)
            total = by_copy + self._db.value(f"SELECT count(*) FROM ({_BY_MAIN_FILE})", bounds)
            source = f"{_BY_MAIN_FILE} UNION ALL {_BY_COPY}" if by_copy else _BY_MAIN_FILE
            bounds_used = list(bounds)
        size = max(min(limit, total - offset), 0)
        # SQLite steps over every row before an offset, so start from the nearer end.
        backwards = offset > total - offset - size
        skipped, order = (total - offset - size, "DESC") if backwards else (offset, "")
        query = f"{source} ORDER BY 2 {order} LIMIT {size:d} OFFSET {skipped:d}"
        rows = self._db.integers(query, bounds_used)
        return self.images(rows[::-1] if backwards else rows), total

    def subfolders(self, parent: str) -> list[str]:
        query = """
            SELECT path FROM folders AS f WHERE parent = ? AND (
                EXISTS (SELECT 1 FROM images WHERE present
                        AND path >= f.path || '/' AND path < f.path || '0')
                OR EXISTS (SELECT 1 FROM files WHERE secondary
                           AND path >= f.path || '/' AND path < f.path || '0'))
            ORDER BY path
        """
        return [path for (path,) in self._db.execute(query, [parent.strip("/")])]

    def add_folder(self, folder: str) -> None:
        """Make a folder and those above it known to `subfolders`. Call inside a transaction."""
        while folder:
            parent = folder_of(folder)
            self._db.execute("INSERT OR IGNORE INTO folders VALUES (?, ?)", [parent, folder])
            folder = parent

    def skipped(self, limit: int, offset: int) -> list[tuple[str, str]]:
        query = "SELECT path, reason FROM files WHERE reason IS NOT NULL ORDER BY path"
        return self._db.execute(f"{query} LIMIT ? OFFSET ?", [limit, offset]).fetchall()

    def skipped_count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM files WHERE reason IS NOT NULL"))

    def burst(self, row: int) -> list[Image]:
        """Return the shots of an image's burst in time order: just itself, if it has none."""
        query = """
            SELECT row FROM images WHERE burst = (SELECT burst FROM images WHERE row = ?)
            AND present ORDER BY taken_at, path
        """
        return self.images(self._db.integers(query, [row]).tolist() or [row])
