"""One encoder's vectors: colour and texture, a model's, or imported ones."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ..arrays import Block, Vectors
from ..catalog.database import Database
from ..catalog.imported import Imported
from ..encoders import appearance
from .region_file import RegionFile
from .vector_file import ImportedFile, SideBySide, VectorFile

SetName = Literal["appearance", "model", "imported"]


@dataclass(frozen=True)
class VectorSet:
    """Vectors can be compared if their sets have the same `key`, at whatever precision."""

    name: SetName
    blocks: tuple[Block, ...]
    file: VectorFile
    model: str | None = None
    revision: str | None = None
    regions: RegionFile | None = None

    @property
    def key(self) -> str:
        return self.file.key

    @property
    def recomputable(self) -> bool:
        return self.name != "imported"

    def with_regions(self, database: Database, count: int) -> "VectorSet":
        regions = RegionFile(database, self.key, count, self.blocks[0].size) if count else None
        return replace(self, regions=regions)

    @classmethod
    def of_appearance(cls, database: Database) -> "VectorSet":
        size = sum(block.size for block in appearance.BLOCKS)
        file = VectorFile(database, f"appearance-{appearance.VERSION}", size, np.float16)
        return cls("appearance", appearance.BLOCKS, file)

    @classmethod
    def of_model(cls, database: Database, model: str, revision: str, size: int) -> "VectorSet":
        # A folder's revision is a digest of its contents, and its place does not matter.
        origin = "" if Path(model).is_absolute() else model
        digest = hashlib.sha256(f"{origin}@{revision}".encode()).hexdigest()[:16]
        file = VectorFile(database, f"model-{digest}", size, np.float16)
        return cls("model", (Block("model", "model", size),), file, model, revision)

    @classmethod
    def of_import(cls, database: Database, record: Imported) -> "VectorSet":
        blocks = (Block("model", "model", record.size),)
        return cls("imported", blocks, ImportedFile(database, record), record.model)


def side_by_side(sets: Sequence[VectorSet], count: int) -> Vectors:
    blocks = tuple(block for each in sets for block in each.blocks)
    return SideBySide(blocks, tuple(each.file.array() for each in sets), count)


def key_of(sets: Sequence[VectorSet]) -> str:
    """Differs whenever vectors cannot be compared. Concept files and indexes carry it."""
    return "+".join(each.key for each in sets)
