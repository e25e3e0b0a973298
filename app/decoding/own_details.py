"""The details that a picture's own file holds. Damage in one block costs no other."""

import re
import struct
from collections import defaultdict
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
    place_of,
    rating_of,
    serial_of,
    text_of,
    with_time,
)
from .maker_details import from_maker_note
from .xmp import xmp_properties
from .xmp_details import from_properties

_IPTC_KEYWORD, _IPTC_DAY, _IPTC_TIME, _IPTC_CAPTION = 25, 55, 60, 120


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
            from_maker_note(blocks.exif.data(Base.MakerNote), blocks.main.data(Base.Make)),
            blocks.other,
            replace(xmp, taken_at=with_time(xmp.taken_at, iptc.taken_at)),
            iptc,
            Details(taken_at=first(map(moment_of, digitised))),  # a scan's is not the photograph's
        ]
    )


def _from_exif(blocks: Blocks) -> Details:
    main, exif, gps = blocks.main, blocks.exif, blocks.gps

    def coordinate(tag: GPS, side: GPS) -> float | None:
        return degrees_of(gps.numbers(tag), text_of(gps.data(side)))

    from_windows = main.data(Base.XPKeywords).decode("utf-16-le", "ignore")
    return Details(
        taken_at=first(moment_of(each.data(Base.DateTimeOriginal)) for each in (exif, main)),
        camera=camera_of(main.data(Base.Make), main.data(Base.Model)),
        camera_serial=serial_of(
            exif.data(Base.BodySerialNumber) or main.data(Base.CameraSerialNumber)
        ),
        rating=first(rating_of(each.number(Base.Rating)) for each in (main, exif)),
        keywords=keywords_of(from_windows.split(";")) or None,
        caption=text_of(main.data(Base.ImageDescription)),
        place=place_of(
            coordinate(GPS.GPSLatitude, GPS.GPSLatitudeRef),
            coordinate(GPS.GPSLongitude, GPS.GPSLongitudeRef),
        ),
    )


def iptc_fields(block: bytes) -> dict[int, list[bytes]]:
    """The values of each dataset of the application record, none if it is absent."""
    fields: dict[int, list[bytes]] = defaultdict(list)
    position = 0
    while position + 5 <= len(block) and block[position] == 0x1C:
        record, number, size = struct.unpack_from(">BBH", block, position + 1)
        position += 5 + size
        if record == 2:
            fields[number].append(block[position - size : position])
    return fields


def _from_iptc(block: bytes) -> Details:
    fields = iptc_fields(block)
    day, time = (b"".join(fields[number][:1]) for number in (_IPTC_DAY, _IPTC_TIME))
    moment = re.match(rb"(\d{4})(\d\d)(\d\d) (?:(\d\d)(\d\d)(\d\d))?", day + b" " + time)
    return Details(
        taken_at=moment_at(*map(int, moment.groups(b"0"))) if moment else None,
        keywords=keywords_of(fields[_IPTC_KEYWORD]) or None,
        caption=first(map(text_of, fields[_IPTC_CAPTION])),
    )
