"""A ZIP archive, made as it is sent (PKWARE's APPNOTE, sections 4.3 and 4.5.3).

`zipfile` keeps every entry in memory, cannot hold a name that is not UTF-8, and cannot take back an
entry whose file fails halfway. Nothing is compressed, as pictures already are.
"""

import struct
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO

_CHUNK = 1 << 20
_MOST_32, _MOST_16 = 0xFFFF_FFFF, 0xFFFF
_PLAIN_VERSION, _ZIP64_VERSION = 20, 45
_MADE_ON_UNIX = 3 << 8 | _ZIP64_VERSION
_ORDINARY_FILE = 0o100644 << 16
_UTF8_NAME = 1 << 11
_EARLIEST, _LATEST = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 23, 59, 58)


class ZipStream:
    def __init__(self, scratch: IO[bytes]) -> None:
        """`scratch` holds the archive's directory until the end."""
        self._directory = scratch
        self._offset = self._count = 0

    def add(self, name: bytes, file: IO[bytes], modified: float) -> Iterator[bytes]:
        """Yield one entry. After an OSError the archive is sound, and does not list the entry."""
        # Reading twice puts the checksum in the header, where every unpacker can use it.
        size = checksum = 0
        file.seek(0)
        for chunk in iter(partial(file.read, _CHUNK), b""):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
        file.seek(0)

        offset, short_size = self._offset, min(size, _MOST_32)
        sizes = [size, size] if size >= _MOST_32 else []
        wide = sizes + ([offset] if offset >= _MOST_32 else [])
        shared = struct.pack(
            "<5H3IH",
            _ZIP64_VERSION if wide else _PLAIN_VERSION,
            _UTF8_NAME if _is_utf8(name) else 0,
            0,  # stored
            *_dos_time(modified),
            checksum,
            short_size,
            short_size,
            len(name),
        )
        extra = _zip64_field(sizes)
        header = b"PK\3\4" + shared + struct.pack("<H", len(extra)) + name + extra
        self._offset += len(header) + size
        yield header
        yield from _exactly(file, size, checksum)

        extra = _zip64_field(wide)
        place = struct.pack("<4H2I", len(extra), 0, 0, 0, _ORDINARY_FILE, min(offset, _MOST_32))
        made_by = struct.pack("<H", _MADE_ON_UNIX)
        self._directory.write(b"PK\1\2" + made_by + shared + place + name + extra)
        self._count += 1

    def finish(self) -> Iterator[bytes]:
        count, size, start = self._count, self._directory.tell(), self._offset
        self._directory.seek(0)
        yield from iter(partial(self._directory.read, _CHUNK), b"")
        if count >= _MOST_16 or max(size, start) >= _MOST_32:
            record = (44, _MADE_ON_UNIX, _ZIP64_VERSION, 0, 0, count, count, size, start)
            yield b"PK\6\6" + struct.pack("<Q2H2I4Q", *record)
            yield b"PK\6\7" + struct.pack("<IQI", 0, start + size, 1)
        count, size, start = min(count, _MOST_16), min(size, _MOST_32), min(start, _MOST_32)
        yield b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, size, start, 0)


def _exactly(file: IO[bytes], size: int, checksum: int) -> Iterator[bytes]:
    """Yield the `size` bytes that the header promised, whatever has become of the file."""
    sent = 0
    with suppress(OSError):
        while size and (chunk := file.read(min(size, _CHUNK))):
            size, sent = size - len(chunk), zlib.crc32(chunk, sent)
            yield chunk
    for left in range(size, 0, -_CHUNK):
        yield bytes(min(left, _CHUNK))
    if size or sent != checksum:
        raise OSError(0, "it changed, or its drive failed, while it was being read")


def _zip64_field(values: list[int]) -> bytes:
    return struct.pack(f"<2H{len(values)}Q", 1, 8 * len(values), *values) if values else b""


def _is_utf8(name: bytes) -> bool:
    return name.decode(errors="ignore").encode() == name


def _dos_time(seconds: float) -> tuple[int, int]:
    moment = time.localtime(min(max(seconds, 0), 2**33))[:6]
    year, month, day, hour, minute, second = min(max(moment, _EARLIEST), _LATEST)
    return hour << 11 | minute << 5 | second // 2, (year - 1980) << 9 | month << 5 | day
