"""Details that cameras keep in their maker's own ways, outside the usual tags."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .details import Details, camera_of, first, moment_at, moment_of, moment_since_1970, serial_of
from .exif import Directory

_SETTING = re.compile(rb"([\w#]+)=([ -~]+)")
_CANON_SERIAL, _NIKON_SERIALS = 0x0C, (0x1D, 0xA0)
_CIFF_NAMES, _CIFF_SERIAL, _CIFF_TIME = 0x080A, 0x180B, 0x180E
_MOST_CIFF_RECORDS = 1000


def from_maker_note(note: bytes, make: bytes) -> Details:
    if note.startswith(b"Nikon\0\2"):
        serials = map(Directory.of(note[10:]).data, _NIKON_SERIALS)
        return Details(camera_serial=first(serial_of(s.removeprefix(b"NO= ")) for s in serials))
    if make.startswith(b"Canon"):  # a directory without a header
        number = Directory.of(b"II*\0\x08\0\0\0" + note).number(_CANON_SERIAL)
        return Details(camera_serial=serial_of(str(number)) if isinstance(number, int) else None)
    return _from_reconyx(note)


def _from_reconyx(note: bytes) -> Details:
    """These camera traps keep their time and serial number in a maker note of fixed layout."""
    with suppress(struct.error):
        if note.startswith(b"\x01\xf1"):
            order = "<" if note[29:30] == b"\0" else ">"  # by the month: some swap this one field
            second, minute, hour, month, day, year = struct.unpack_from(f"{order}6H", note, 0x16)
            model, serial = "HyperFire", note[0x2A:0x48].decode("utf-16-le", "ignore")
        elif note.startswith(b"RECONYXUF\0"):
            second, minute, hour, day, month, year = struct.unpack_from("<5BH", note, 0x3B)
            model, serial = "UltraFire", note[0x4B:0x5A].decode("latin-1")
        elif note.startswith(b"RECONYXH2\0"):
            second, minute, hour, day, month, year = struct.unpack_from("<6H", note, 0x3E)
            model, serial = "HyperFire 2", note[0x7E:0x9C].decode("utf-16-le", "ignore")
        else:
            return Details()
        taken_at = moment_at(year, month, day, hour, minute, second)
        return Details(taken_at, f"RECONYX {model}", serial_of(serial.partition("\0")[0]))
    return Details()


def from_picture_info(block: bytes) -> Details:
    """The maker's name, and then lines such as `TimeDate=909698819`."""
    if b"[picture info]" not in block:
        return Details()
    settings = dict(_SETTING.findall(block))
    time = settings.get(b"TimeDate")
    return Details(
        taken_at=moment_since_1970(time) or moment_of(time),
        camera=camera_of(block.partition(b"[")[0], settings.get(b"Type")),
        camera_serial=serial_of(settings.get(b"Serial#")),
    )


def from_ciff(file: bytes) -> Details:
    """Canon's CRW, which has no EXIF."""
    records: dict[int, memoryview] = {}
    with suppress(struct.error, RecursionError):
        heap = memoryview(file)[int.from_bytes(file[2:6], "little") :]
        records.update(islice(_ciff_records(heap), _MOST_CIFF_RECORDS))
    make, _, model = bytes(records.get(_CIFF_NAMES, b"")).partition(b"\0")
    time, serial = (
        int.from_bytes(records.get(tag, b"")[:4], "little") for tag in (_CIFF_TIME, _CIFF_SERIAL)
    )
    return Details(moment_since_1970(time), camera_of(make, model), serial_of(str(serial)))


def _ciff_records(heap: memoryview) -> Iterator[tuple[int, memoryview]]:
    table = int.from_bytes(heap[-4:], "little")
    for number in range(int.from_bytes(heap[table : table + 2], "little")):
        at = table + 2 + 10 * number
        tag, size, start = struct.unpack_from("<HII", heap, at)
        body = heap[at + 2 : at + 10] if tag & 0x4000 else heap[start : start + size]
        yield tag & 0x3FFF, body
        if tag >> 11 in (5, 6):  # a heap of its own
            yield from _ciff_records(body)
