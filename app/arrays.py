"""The array types that pass between layers."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

Family = Literal["colour", "texture", "model"]


@dataclass(frozen=True)
class Block:
    """A run of a vector's columns that describes one thing, such as a colour histogram."""

    name: str
    family: Family
    size: int


class Vectors(Protocol):
    """A collection's vectors: its blocks side by side, possibly far larger than memory."""

    @property
    def blocks(self) -> tuple[Block, ...]: ...

    def __len__(self) -> int: ...

    def take(self, rows: Rows) -> Floats:
        """Return a new (len(rows), total size of the blocks) array."""
        ...
