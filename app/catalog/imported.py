"""A collection whose vectors were computed elsewhere. Unlike other vectors, they are precious."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import xxhash

from ..data_files import IMPORTED
from ..errors import DamagedError
from ..paths import folder_of
from .database import Database
from .images import Catalog

_PIECE = 1 << 22


@dataclass(frozen=True)
class Imported:
    """Describes IMPORTED, which has a row for each image and only ever grows."""

    key: str
    size: int
    dtype: str
    model: str | None
    checksum: str | None = None  # of all its rows; format 1 kept none

    @classmethod
    def of(cls, database: Database) -> "Imported | None":
        record = database.fact("imported")
        return None if record is None else cls(**record)

    def save(self, database: Database) -> None:
        database.set_fact("imported", asdict(self))

    @property
    def row_bytes(self) -> int:
        return self.size * np.dtype(self.dtype).itemsize


def is_imported(database: Database) -> bool:
    return Imported.of(database) is not None


def checksum_of(path: Path, length: int) -> str | None:
    """Of a file's first `length` bytes; None if it has fewer."""
    digest = xxhash.xxh3_64()
    try:
        with path.open("rb") as file:
            while piece := file.read(min(_PIECE, length - file.tell())):
                digest.update(piece)
            return digest.hexdigest() if file.tell() == length else None
    except FileNotFoundError:
        return None


def check_vectors(database: Database) -> Imported | None:
    """Raise DamagedError unless any imported vectors are whole. Returns them with a checksum."""
    with database.reading():
        record, count = Imported.of(database), len(Catalog(database))
    if record is None:
        return None
    path = database.path.parent / IMPORTED
    found = checksum_of(path, count * record.row_bytes)
    if found is None or record.checksum not in (None, found):
        raise DamagedError(
            f"The imported vectors in {path} are {'damaged' if found else 'missing or cut short'}. "
            "Restore that file from a backup. The labels are unharmed: without a backup, export "
            "them with --format labels, and import vectors and labels into a new --data-dir."
        )
    return replace(record, checksum=found)


def add_imported(database: Database, images: list[tuple[int, str, str]]) -> None:
    """Add images by their row, id and path, inside a transaction."""
    database.execute_many("INSERT INTO images (row, id, path) VALUES (?, ?, ?)", images)
    for folder in {folder_of(path) for *_, path in images}:
        Catalog(database).add_folder(folder)


def first_repeat(database: Database, first_row: int) -> list[tuple[int, int, str]]:
    """The first row from `first_row` on that repeats a path, the earlier row, and the path."""
    query = """
        SELECT later.row, earlier.row, later.path FROM images AS later
        CROSS JOIN images AS earlier ON earlier.path = later.path AND earlier.present
        WHERE later.row >= ? AND earlier.row < later.row ORDER BY later.row LIMIT 1
    """
    return database.execute(query, [first_row]).fetchall()
