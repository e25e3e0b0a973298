"""Choosing how a collection's vectors are searched: exactly, or through a compressed index."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Mask, Rows, Vectors
from ..data_files import INDEX
from ..learning.index import ExactIndex, Index
from ..progress import Progress, Report

if TYPE_CHECKING:
    from .segment_files import SegmentFiles

LEAST_COMPRESSED = 256


class Indexes:
    def __init__(self, directory: Path, exact_limit: int, report: Report = lambda _: None) -> None:
        self._folder = directory / INDEX
        self._exact_limit = exact_limit
        self._report = report
        self._files: SegmentFiles | None = None

    def open(self, key: str, vectors: Vectors, usable: Mask) -> Index:
        """One caller at a time. Compresses the rows that are not yet in the index."""
        # An exact index holds missing images too, so it is the number of rows that counts.
        if len(usable) <= self._exact_limit or np.count_nonzero(usable) < LEAST_COMPRESSED:
            return ExactIndex(vectors, usable)
        # faiss takes a while to import, and a small collection does without.
        from ..learning.compressed import CompressedIndex
        from .segment_files import SegmentFiles

        if self._files is None or self._files.folder != self._folder / key:
            self._files = SegmentFiles(self._folder / key, vectors)
        began = Progress("optimising")
        segments, loose = self._files.cover(
            vectors,
            usable,
            lambda done, total: self._report(replace(began, total=total).plus(done)),
        )
        return CompressedIndex(vectors, usable, segments, loose)

    def forget(self, rows: Rows) -> None:
        """Note that these rows' vectors were rewritten, so that no index vouches for them."""
        if self._folder.exists():
            from .segment_files import mark_stale

            mark_stale(self._folder, rows)
        if self._files:
            self._files.forget(rows)
