"""Some of a collection's rows, clustered into cells and compressed. Never changed once built."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO

import faiss
import numpy as np
import xxhash
from numpy.typing import NDArray

from ...arrays import Block, Floats, Rows, Vectors
from ..kernel import squared_distances
from ..space import Space

# A code is 4 bits for each group of columns. Fast scan adds them up in 16 bits.
_MOST_GROUPS, _COLUMNS_CODED_SINGLY = 384, 64
_TRAINING_ROWS_PER_CELL, _CODE_TRAINING_ROWS = 48, 2048
_CHUNK = 4096
_WITNESSES = 16


@dataclass(frozen=True, eq=False)
class Segment:
    """A row is coded as its offset from its cell's centre, and that offset's energy by block."""

    space: Space  # shared by all of a collection's segments; everything below is in its units
    measured_on: int  # the collection's size when the space was measured
    fingerprint: int  # of a few of its rows' vectors
    centres: Floats  # (cells, columns)
    energies: Floats  # (cells, blocks): the mean squared length of the offsets
    rows: NDArray[np.uint32]  # cell after cell
    starts: Rows  # (cells + 1,): where each cell begins in `rows`
    index: Any

    @classmethod
    def build(
        cls,
        vectors: Vectors,
        rows: Rows,
        space: Space,
        measured_on: int,
        report: Callable[[int, int], None] = lambda *_: None,
    ) -> "Segment":
        """Needs at least 16 rows. `report` is told how many are done, and of how many."""
        report(0, len(rows))
        if sys.platform != "linux":  # there faiss crashes on threads of PyTorch's own OpenMP
            faiss.omp_set_num_threads(1)
        rng = np.random.default_rng(0)
        cells = max(1, round(len(rows) ** 0.5 / 4))
        count = min(len(rows), max(cells * _TRAINING_ROWS_PER_CELL, _CODE_TRAINING_ROWS))
        sample = space.project(vectors.take(rng.choice(rows, count, replace=False))).values
        clusters = faiss.Kmeans(sample.shape[1], cells, niter=10, min_points_per_centroid=1)
        clusters.train(sample)
        centres = clusters.centroids

        def place(values: Floats) -> tuple[Rows, Floats]:
            cell = squared_distances(values, centres).argmin(axis=1)
            return cell, space.points(values - centres[cell]).energies

        cell, offsets = place(sample)
        energies = np.zeros((cells, len(space.blocks)), np.float32)
        np.add.at(energies, cell, offsets)
        energies /= np.maximum(np.bincount(cell, minlength=cells), 1)[:, None]
        few = slice(_CODE_TRAINING_ROWS)
        index = _empty_index(centres, _lay_out(sample[few], (offsets - energies[cell])[few]))
        cell_of = np.empty(len(rows), np.uint16)
        for start in range(0, len(rows), _CHUNK):
            part = slice(start, start + _CHUNK)
            values = space.project(vectors.take(rows[part])).values
            cell, offsets = place(values)
            index.add_with_ids(_lay_out(values, offsets - energies[cell]), rows[part])
            cell_of[part] = cell
            report(start + len(values), len(rows))
        starts = np.cumsum([0, *np.bincount(cell_of, minlength=cells)])
        by_cell = rows[np.argsort(cell_of, kind="stable")].astype(np.uint32)
        fingerprint = _fingerprint(vectors, by_cell)
        return cls(space, measured_on, fingerprint, centres, energies, by_cell, starts, index)

    def describes(self, vectors: Vectors, space: Space) -> bool:
        """False if the vectors are not those that it was built from, as after a restore."""
        return (
            int(self.rows.max()) < len(vectors)
            and np.array_equal(self.space.centre, space.centre)
            and self.fingerprint == _fingerprint(vectors, self.rows)
        )

    def best(
        self,
        cells: Rows,
        slopes: Floats,
        energy_slopes: Floats,
        count: int,
        bits: NDArray[np.uint8] | None,
    ) -> tuple[Rows, Floats]:
        """Return each cell's `count` rows with the largest first-order gain.

        Both answers are (len(cells), count), best first, with row −1 where a cell runs out.
        `bits`, if given, has a bit set for each row that may be returned.
        """
        queries, cells = _lay_out(slopes, energy_slopes), np.ascontiguousarray(cells, np.int64)
        shape = (len(cells), count)
        rows, gains = np.empty(shape, np.int64), np.empty(shape, np.float32)
        levels = np.zeros(len(cells), np.float32)
        selector = None if bits is None else faiss.IDSelectorBitmap(bits)
        parameters = faiss.SearchParametersIVF(nprobe=1, sel=selector)
        threads = faiss.omp_get_max_threads()
        # A scan takes less time than a second thread spins for after it. The count is per thread.
        faiss.omp_set_num_threads(1)
        try:
            self.index.search_preassigned_c(
                len(cells),
                faiss.swig_ptr(queries),
                count,
                *map(faiss.swig_ptr, (cells, levels, gains, rows)),
                False,
                parameters,
            )
        finally:
            faiss.omp_set_num_threads(threads)
        return rows, gains

    def write(self, file: BinaryIO) -> None:
        space = self.space
        for array in (space.centre, space.scale, self.centres, self.energies, self.rows):
            np.save(file, array)
        np.save(file, self.starts)
        np.save(file, [self.measured_on, self.fingerprint])
        faiss.write_index(self.index, faiss.PyCallbackIOWriter(file.write))

    @classmethod
    def read(cls, file: BinaryIO, blocks: tuple[Block, ...]) -> "Segment":
        centre, scale, centres, energies, rows, starts = (np.load(file) for _ in range(6))
        measured_on, fingerprint = np.load(file).tolist()
        index = faiss.read_index(faiss.PyCallbackIOReader(file.read))
        space = Space(blocks, centre, scale)
        return cls(space, measured_on, fingerprint, centres, energies, rows, starts, index)


def _fingerprint(vectors: Vectors, rows: NDArray[np.uint32]) -> int:
    witnesses = np.append(rows[:: max(1, len(rows) // _WITNESSES)], rows.max()).astype(np.int64)
    return xxhash.xxh3_64_intdigest(vectors.take(witnesses).tobytes()) >> 1


def _group_size(columns: int) -> int:
    return 1 if columns <= _COLUMNS_CODED_SINGLY else max(2, -(-columns // _MOST_GROUPS))


def _lay_out(values: Floats, energies: Floats) -> Floats:
    """Put both side by side, so that each energy has a group of columns to itself."""
    columns, size = values.shape[1], _group_size(values.shape[1])
    padded = columns + -columns % size
    laid = np.zeros((len(values), padded + size * energies.shape[1]), np.float32)
    laid[:, :columns] = values
    laid[:, padded::size] = energies
    return laid


def _empty_index(centres: Floats, sample: Floats) -> Any:
    width, groups = sample.shape[1], sample.shape[1] // _group_size(centres.shape[1])
    cells = faiss.IndexFlatL2(width)
    cells.add(np.pad(centres, [(0, 0), (0, width - centres.shape[1])]))
    index = faiss.IndexIVFPQFastScan(
        cells, width, len(centres), groups, 4, faiss.METRIC_INNER_PRODUCT
    )
    index.by_residual = True
    index.pq.cp.niter, index.pq.cp.min_points_per_centroid = 8, 1
    index.train(sample)
    return index
