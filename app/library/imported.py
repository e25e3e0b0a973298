"""A collection whose vectors were computed elsewhere."""

import numpy as np

from ..arrays import Block, Vectors
from .database import Database
from .vector_file import SideBySide


def is_imported(database: Database) -> bool:
    return database.fact("imported") is not None


def imported_vectors(database: Database, count: int) -> tuple[str, Vectors]:
    """Return a name for the features, and the first `count` vectors."""
    record = database.fact("imported")
    path = database.path.parent / "imported.bin"
    array = np.memmap(path, record["dtype"], "r", shape=(count, record["size"]))
    return record["key"], SideBySide((Block("model", "model", record["size"]),), (array,), count)
