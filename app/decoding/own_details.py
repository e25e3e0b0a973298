"""The details that a picture's own file holds. Damage in one block costs no other."""

import re
import struct
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

from PIL.ExifTags import GPS, Base

from .blocks import Blocks, find_blocks
from .details import (
    Details,
    all_keywords,
    camera_of,
    degrees_of,
    first,
    first_known,
    keywords_of,
    moment_at,
    moment_of,
    moment_since_1970,
    place_of,
    rating_of,
    serial_of,
    text_of,
)
from .xmp import xmp_properties
from .xmp_details import from_properties

_IPTC_KEYWORD, _IPTC_DAY, _IPTC_TIME, _IPTC_CAPTION = 25, 55, 60, 120
_SETTING = re.compile(rb"([\w#]+)=([ -~]+)")


def read_details(file: BinaryIO) -> Details:
    """Raises only OSError. A time of modification is not a time of capture."""
    blocks = find_blocks(file)
    properties = xmp_properties(blocks.xmp)
    digitised = [blocks.exif.data(Base.DateTimeDigitized), *properties.pop("xmp:CreateDate", [])]
    exif, xmp, iptc = _from_exif(blocks), from_properties(properties), _from_iptc(blocks.iptc)
    return first_known(
        [
            # What people edit is most up to date in XMP.
            replace(all_keywords([xmp, iptc, exif]), rating=xmp.rating, caption=xmp.caption),
            Details(caption=iptc.caption),
            exif,
            _from_reconyx(blocks.exif.data(Base.MakerNote)),
            _from_picture_info(blocks.picture_info),
            xmp,
            iptc,
            Details(taken_at=first(map(moment_of, digitised))),  # a scan's is not the photograph's
        ]
    )


def _from_exif(blocks: Blocks) -> Details:
    main, exif, gps = blocks.main, blocks.exif, blocks.gps

    def coordinate(tag: GPS, side: GPS) -> float | None:
        value = gps.get(tag)
        return degrees_of(value if isinstance(value, tuple) else [value], text_of(gps.data(side)))

    from_windows = main.data(Base.XPKeywords).decode("utf-16-le", "ignore")
    return Details(
        taken_at=first(moment_of(each.data(Base.DateTimeOriginal)) for each in (exif, main)),
        camera=camera_of(main.data(Base.Make), main.data(Base.Model)),
        camera_serial=serial_of(
            exif.data(Base.BodySerialNumber) or main.data(Base.CameraSerialNumber)
        ),
        rating=rating_of(main.get(Base.Rating)),
        keywords=keywords_of(from_windows.split(";")) or None,
        caption=text_of(main.data(Base.ImageDescription)),
        place=place_of(
            coordinate(GPS.GPSLatitude, GPS.GPSLatitudeRef),
            coordinate(GPS.GPSLongitude, GPS.GPSLongitudeRef),
        ),
    )


def _from_iptc(block: bytes) -> Details:
    fields: dict[int, list[bytes]] = defaultdict(list)
    position = 0
    while position + 5 <= len(block) and block[position] == 0x1C:
        record, number, size = struct.unpack_from(">BBH", block, position + 1)
        position += 5 + size
        if record == 2:
            fields[number].append(block[position - size : position])
    day, time = (b"".join(fields[number][:1]) for number in (_IPTC_DAY, _IPTC_TIME))
    moment = re.match(rb"(\d{4})(\d\d)(\d\d) (?:(\d\d)(\d\d)(\d\d))?", day + b" " + time)
    return Details(
        taken_at=moment_at(*map(int, moment.groups(b"0"))) if moment else None,
        keywords=keywords_of(fields[_IPTC_KEYWORD]) or None,
        caption=first(map(text_of, fields[_IPTC_CAPTION])),
    )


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


def _from_picture_info(block: bytes) -> Details:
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
