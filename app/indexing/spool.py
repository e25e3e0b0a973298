"""Pixels set aside for the model, so that colour can come first without decoding twice."""

import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ..arrays import Pixels
from ..constants import MAX_SPOOL_BYTES, MAX_SPOOL_SHARE


class Input(NamedTuple):
    row: int
    content: bytes  # the hash of the file that the pixels came from
    pixels: Pixels


class Spool:
    """A nameless file that vanishes with the process. What does not fit is decoded again."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.RLock()
        self._file: IO[bytes] | None = None
        self._room = 0
        self._places: dict[int, tuple[bytes, int, tuple[int, ...]]] = {}

    def put(self, row: int, content: bytes, pixels: Pixels | None) -> None:
        with self._lock, suppress(OSError):
            self._places.pop(row, None)
            if pixels is None:
                return
            if self._file is None:
                free = shutil.disk_usage(self._directory).free
                self._room = min(MAX_SPOOL_BYTES, int(free * MAX_SPOOL_SHARE))
                self._file = tempfile.TemporaryFile(dir=self._directory, buffering=0)  # noqa: SIM115
            end = self._file.seek(0, 2)
            fits = end + pixels.nbytes <= self._room
            if fits and self._file.write(pixels.tobytes()) == pixels.nbytes:
                self._places[row] = (content, end, pixels.shape)

    def pop(self, row: int) -> Input | None:
        with self._lock:
            if self._file is None or row not in self._places:
                return None
            content, start, shape = self._places.pop(row)
            self._file.seek(start)
            pixels = np.frombuffer(self._file.read(int(np.prod(shape))), np.uint8).reshape(shape)
            return Input(row, content, pixels)

    def clear(self) -> None:
        with self._lock:
            self._places.clear()
            if self._file is not None:
                self._file.close()
                self._file = None
