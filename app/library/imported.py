"""A collection whose vectors were computed elsewhere. Unlike other vectors, they are precious."""

import mmap
from dataclasses import asdict, dataclass

import numpy as np

from ..arrays import Block, Vectors
from ..errors import StorageError
from .database import Database
from .vector_file import SideBySide

VECTORS_FILE = "imported.bin"


@dataclass(frozen=True)
class Imported:
    """Describes VECTORS_FILE, which has a row for each image and only ever grows."""

    key: str
    size: int
    dtype: str
    model: str | None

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


def imported_vectors(database: Database, count: int) -> tuple[str, Vectors]:
    """Return a name for the features, and the first `count` vectors."""
    record, path = Imported.of(database), database.path.parent / VECTORS_FILE
    assert record is not None
    if not path.is_file() or path.stat().st_size < count * record.row_bytes:
        raise StorageError(
            f"The imported vectors in {path} are missing or cut short. Restore that file from a "
            "backup. The labels are unharmed."
        )
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), count * record.row_bytes, access=mmap.ACCESS_READ)
    array = np.frombuffer(mapped, record.dtype).reshape(count, record.size)
    return record.key, SideBySide((Block("model", "model", record.size),), (array,), count)
