"""Details that cameras keep in their maker's own ways, outside the usual tags."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from .details import (
    Details,
    camera_of,
    first,
    moment_at,
    moment_of,
    moment_since_1970,
    rating_of,
    serial_of,
)
from .exif import Directory

_SETTING = re.compile(rb"([\w#]+)=([ -~]+)")
_X3F_SETTING = re.compile(r"(CAMMANUF|CAMMODEL|CAMSERIAL|(?<=\0)TIME)\0([ -~]+)")
_FITS_SETTING = re.compile(rb"(DATE-OBS|TIME-OBS|INSTRUME)= *'([ -&(-~]*)'")
_CANON_SERIAL, _NIKON_SERIALS = 0x0C, (0x1D, 0xA0)
_FUJIFILM_RATING, _SONY_RATING = 0x1431, 0x2002
_HEADER = b"II*\0\x08\0\0\0"  # for a directory that has none
_CIFF_NAMES, _CIFF_SERIAL, _CIFF_TIME = 0x080A, 0x180B, 0x180E
_MOST_CIFF_RECORDS = 1000


def from_maker_note(note: bytes, make: bytes) -> Details:
    if note.startswith(b"Nikon\0\2"):
        serials = map(Directory.of(note[10:]).data, _NIKON_SERIALS)
        return Details(camera_serial=first(serial_of(s.removeprefix(b"NO= ")) for s in serials))
    if make.startswith(b"Canon"):
        number = Directory.of(_HEADER + note).number(_CANON_SERIAL)
        return Details(camera_serial=serial_of(str(number)) if isinstance(number, int) else None)
    if note.startswith(b"FUJIFILM"):
        return Details(rating=rating_of(Directory.of(_HEADER + note[12:]).number(_FUJIFILM_RATING)))
    if make.startswith(b"SONY"):
        tags = Directory.of(_HEADER + note[12 if note.startswith(b"SONY") else 0 :])
        return Details(rating=rating_of(tags.number(_SONY_RATING)))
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


def from_casio_info(block: bytes) -> Details:
    """The QV-7000SX's, with its time as 1998.10.24.12.08.57."""
    day, time = block[0x49:0x53], block[0x54:0x5C]
    return Details(moment_of((day + b" " + time).replace(b".", b":")))


def from_x3f(file: bytes) -> Details:
    """Sigma's earliest RAW files have no EXIF."""
    start = file.rfind(b"SECp")
    settings = dict(_X3F_SETTING.findall(file[start : start + 8192].decode("utf-16-le", "replace")))
    time, make, model, serial = map(settings.get, ("TIME", "CAMMANUF", "CAMMODEL", "CAMSERIAL"))
    return Details(moment_since_1970(time), camera_of(make, model), serial_of(serial))


def from_fits(header: bytes) -> Details:
    """When the observation began. Until 1999 its day was written as 31/12/98."""
    settings = dict(reversed(_FITS_SETTING.findall(header)))
    day = re.sub(rb"^(\d\d)/(\d\d)/(\d\d)", rb"19\3-\2-\1", settings.get(b"DATE-OBS", b""))
    time = moment_of(b"%b %b" % (day.strip(), settings.get(b"TIME-OBS", b"")))
    return Details(time, camera_of(None, settings.get(b"INSTRUME")))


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
