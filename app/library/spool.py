"""Pixels set aside for the model, so that colour can come first without decoding twice."""

import shutil
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np

from ..arrays import Pixels

_MAX_BYTES = 8 * 2**30
_SHARE_OF_FREE_SPACE = 0.1


class Spool:
    """A nameless file that vanishes with the process. What does not fit is decoded again."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None
        self._room = 0
        self._places: dict[int, tuple[int, tuple[int, ...]]] = {}

    def put(self, row: int, pixels: Pixels | None) -> None:
        with self._lock, suppress(OSError):
            self._places.pop(row, None)
            if pixels is None:
                return
            if self._file is None:
                free = shutil.disk_usage(self._directory).free
                self._room = min(_MAX_BYTES, int(free * _SHARE_OF_FREE_SPACE))
                self._file = tempfile.TemporaryFile(dir=self._directory, buffering=0)  # noqa: SIM115
            end = self._file.seek(0, 2)
            fits = end + pixels.nbytes <= self._room
            if fits and self._file.write(pixels.tobytes()) == pixels.nbytes:
                self._places[row] = (end, pixels.shape)

    def pop(self, row: int) -> Pixels | None:
        with self._lock:
            if self._file is None or row not in self._places:
                return None
            start, shape = self._places.pop(row)
            self._file.seek(start)
            pixels = np.frombuffer(self._file.read(int(np.prod(shape))), np.uint8).reshape(shape)
            if not self._places:
                self._file.close()
                self._file = None
            return pixels
