"""Where a sorter gets its points: an index, or any vectors."""

from dataclasses import dataclass
from typing import Protocol

from ...arrays import Rows, Vectors
from ..space import Points, Space


class Source(Protocol):
    @property
    def space(self) -> Space: ...

    def points(self, rows: Rows) -> Points: ...


@dataclass(frozen=True)
class Projected:
    vectors: Vectors
    space: Space

    def points(self, rows: Rows) -> Points:
        return self.space.project(self.vectors.take(rows))
