"""Tensors from safetensors files, mapped one by one so that only those in use take memory.

The format's own library copies each tensor, and cannot give bfloat16 to NumPy.
"""

import json
from collections.abc import Sequence
from math import prod
from pathlib import Path

import numpy as np

from ...arrays import Floats

_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}


class Weights:
    """Raises OSError, ValueError or KeyError for a damaged file."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._stamps = self._fingerprint()
        self._tensors: dict[str, tuple[Path, int, str, tuple[int, ...]]] = {}
        for path in paths:
            self._read_header(path)

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    @property
    def have_changed(self) -> bool:
        try:
            return self._fingerprint() != self._stamps
        except OSError:
            return True

    def read(self, name: str, rows: Sequence[int] | None = None) -> Floats:
        path, offset, kind, shape = self._tensors[name]
        if kind not in _TYPES:
            raise ValueError(f"its weights are of type {kind}")
        mapped = np.memmap(path, _TYPES[kind], "r", offset, prod(shape)).reshape(shape)
        values = np.asarray(mapped if rows is None else mapped[list(rows)])
        if kind == "BF16":  # the upper half of a float32
            return (values.astype(np.uint32) << 16).view(np.float32)
        return np.require(values, np.float32, "A")

    def _read_header(self, path: Path) -> None:
        size = path.stat().st_size
        with path.open("rb") as file:
            start = 8 + int.from_bytes(file.read(8), "little")
            if start > size:
                raise ValueError(f"{path.name} is cut short")
            header = json.loads(file.read(start - 8))
        header.pop("__metadata__", None)
        for name, tensor in header.items():
            first, last = tensor["data_offsets"]
            if start + last > size:
                raise ValueError(f"{path.name} is cut short")
            self._tensors[name] = path, start + first, tensor["dtype"], tuple(tensor["shape"])

    def _fingerprint(self) -> list[tuple[int, int]]:
        return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, self._paths)]
