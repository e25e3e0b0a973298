"""Choosing how a collection's vectors are searched."""

from pathlib import Path

from ..arrays import Mask, Rows, Vectors
from ..learning.pool import ExactPool, Pool


class Pools:
    def __init__(self, directory: Path, exact_limit: int) -> None:
        self._directory = directory
        self._exact_limit = exact_limit

    def open(self, key: str, vectors: Vectors, usable: Mask) -> Pool:
        return ExactPool(vectors, usable)

    def forget(self, key: str, rows: Rows) -> None:
        """Note that these rows' vectors were rewritten. An exact pool keeps nothing."""
