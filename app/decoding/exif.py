"""EXIF's directories. A tag is read only when it is asked for, and damage in it costs no other.

The libraries read every tag, and are too slow or give up at damage: see docs/metadata.md.
"""

import io
import math
import struct
from contextlib import suppress
from typing import BinaryIO

_ORDERS = {b"II": "<", b"MM": ">"}
# By the number of a tag's type. Two letters are a fraction.
_CODES = {1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii"}
_CODES |= {11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q"}
_MOST_TAGS, _MOST_NUMBERS, _MOST_BYTES = 1000, 4, 1 << 24


class Directory:
    """The first of a TIFF structure, or the one `at` an offset in it."""

    def __init__(self, file: BinaryIO, at: int | None = None) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)
        self._entries: dict[int, tuple[int, int, bytes]] = {}
        head = self._read(0, 16)
        self._order = order = _ORDERS.get(head[:2], "")
        # Some RAW formats have a signature of their own, so only BigTIFF's is looked at.
        is_big = head[2:4] in (b"+\0", b"\0+")
        self._offset = offset = struct.Struct(order + ("Q" if is_big else "I"))
        if not order or len(head) < 2 * offset.size:
            return
        at = offset.unpack_from(head, offset.size)[0] if at is None else at
        counter = struct.Struct(order + ("Q" if is_big else "H"))
        entry = struct.Struct(order + ("HHQ8s" if is_big else "HHI4s"))
        with suppress(struct.error):
            [count] = counter.unpack(self._read(at, counter.size))
            table = self._read(at + counter.size, min(count, _MOST_TAGS) * entry.size)
            entries = list(entry.iter_unpack(table[: len(table) - len(table) % entry.size]))
            self._entries = {each[0]: each[1:] for each in reversed(entries)}  # the first counts

    @classmethod
    def of(cls, block: bytes | None) -> "Directory":
        while block and block.startswith(b"Exif\0\0"):
            block = block[6:]
        return cls(io.BytesIO(block or b""))

    def data(self, tag: int) -> bytes:
        """A tag's bytes, whichever type it claims: Photoshop calls its IPTC block integers."""
        kind, count, field = self._entries.get(tag, (0, 0, b""))
        if kind not in _CODES:
            return b""
        size = count * struct.calcsize(f"<{_CODES[kind]}")
        if size <= len(field):
            return field[:size]
        return self._read(self._offset.unpack(field)[0], size)

    def numbers(self, tag: int) -> list[float]:
        """The first few. A fraction such as 0/0 is NaN."""
        if not (data := self.data(tag)):
            return []
        layout = struct.Struct(self._order + _CODES[self._entries[tag][0]])
        whole = min(len(data) // layout.size, _MOST_NUMBERS) * layout.size
        return [
            each[0] if len(each) == 1 else each[0] / each[1] if each[1] else math.nan
            for each in layout.iter_unpack(data[:whole])
        ]

    def number(self, tag: int) -> float | None:
        return next(iter(self.numbers(tag)), None)

    def inner(self, pointer: int) -> "Directory":
        at = self.number(pointer)
        return Directory(self._file, at) if at and isinstance(at, int) else _NONE

    def _read(self, start: int, size: int) -> bytes:
        if not 0 <= start < self._size:
            return b""
        self._file.seek(start)
        return self._file.read(min(size, self._size - start, _MOST_BYTES))


_NONE = Directory.of(None)
