"""Reading a .npy file of vectors, a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...constants import MAX_VECTOR_SIZE
from ...errors import InvalidError

# Fewer numbers than this are measurements or map coordinates, whose lengths matter.
_LEAST_EMBEDDING = 16
_CHUNK_NUMBERS = 1 << 18
_LONGEST = float(np.finfo(np.float32).max)


class BadVectorError(InvalidError):
    def __init__(self, position: int, fault: str) -> None:
        super().__init__(fault)
        self.position = position


class VectorList:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._array = array = _open(path)
        if array.dtype.kind != "f":
            raise InvalidError(
                f"{path} holds {array.dtype.name} values. Save the vectors as float16 or float32."
            )
        if array.ndim != 2 or not array.size:
            raise InvalidError(
                f"{path} has the shape {array.shape}. It needs (images, numbers for each image)."
            )
        self.size: int = array.shape[1]
        if self.size > MAX_VECTOR_SIZE:
            raise InvalidError(
                f"The vectors in {path} have {self.size:,} numbers each, and the limit is "
                f"{MAX_VECTOR_SIZE:,}. If each image is a column, transpose the array."
            )

    def __len__(self) -> int:
        return len(self._array)

    @property
    def stored_as(self) -> str:
        return "<f2" if self._array.itemsize == 2 and self.size >= _LEAST_EMBEDDING else "<f4"

    def chunks(self, dtype: str) -> Iterator[NDArray[Any]]:
        """Yield embeddings at unit length, since a model's scale means nothing."""
        step = _CHUNK_NUMBERS // self.size
        for start in range(0, len(self), step):
            if start % (64 * step) == 0:  # a new map, so that the pages read so far are let go
                self._array = _open(self.path)
            chunk = np.array(self._array[start : start + step], np.float64, order="C")
            with np.errstate(over="ignore", invalid="ignore"):
                lengths = np.sqrt(np.vecdot(chunk, chunk))
            bad = np.flatnonzero(~(lengths < _LONGEST))
            if len(bad):
                fault = "NaN" if np.isnan(chunk[bad[0]]).any() else "an infinite value"
                raise BadVectorError(start + int(bad[0]), fault)
            if self.size >= _LEAST_EMBEDDING:
                chunk /= np.where(lengths > 0, lengths, 1)[:, None]
            yield chunk.astype(dtype)


def _open(path: Path) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise InvalidError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # NumPy passes on whatever a damaged header makes its parser raise
        raise InvalidError(
            f"{path} is not a whole .npy file of numbers. Save one array with numpy.save; "
            "the vectors come first in the command, and then the paths."
        ) from error
    return array
