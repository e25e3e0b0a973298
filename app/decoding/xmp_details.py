"""The details in an XMP packet, from inside a picture or from its sidecar."""

import re
from collections.abc import Iterator, Mapping

from .details import (
    Details,
    camera_of,
    degrees_of,
    first,
    keywords_of,
    line_of,
    moment_of,
    place_of,
    rating_of,
    serial_of,
    text_of,
)
from .xmp import xmp_properties

_TIMES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")
_TREES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/"}
_YEAR_OR_MONTH = re.compile(r"(\d{4})([:-]\d\d)?")


def from_xmp(packet: bytes) -> Details:
    return from_properties(xmp_properties(packet))


def from_properties(properties: Mapping[str, list[str]]) -> Details:
    def values(*names: str) -> Iterator[str]:
        return (value for name in names for value in properties.get(name, ()))

    def coordinate(name: str) -> float | None:
        """As in "43,28.0469N", "43,28,3N" or "-43.47"."""
        text = first(values(name)) or ""
        side = text[-1:] if text[-1:].isalpha() else ""
        return degrees_of(text.removesuffix(side).split(","), side or first(values(f"{name}Ref")))

    paths = (
        tuple(filter(None, map(line_of, path.split(separator))))
        for name, separator in _TREES.items()
        for path in values(name)
    )
    # darktable keeps its own notes, such as "darktable|format|jpg", among them.
    hierarchies = tuple(dict.fromkeys(p for p in paths if p and p[0] != "darktable"))
    keywords = keywords_of([*values("dc:subject"), *(path[-1] for path in hierarchies)])
    return Details(
        taken_at=first(map(_moment, values(*_TIMES))),
        camera=camera_of(first(values("tiff:Make")), first(values("tiff:Model"))),
        camera_serial=first(map(serial_of, values("exifEX:BodySerialNumber", "aux:SerialNumber"))),
        rating=first(map(rating_of, values("xmp:Rating"))),
        keywords=keywords if keywords or "dc:subject" in properties else None,
        hierarchies=hierarchies,
        caption=first(map(text_of, values("dc:description"))),
        place=place_of(coordinate("exif:GPSLatitude"), coordinate("exif:GPSLongitude")),
    )


def _moment(text: str) -> str | None:
    """Of an old print, only the year or the month may be known. Its first day stands for it."""
    vague = _YEAR_OR_MONTH.fullmatch(text)
    return moment_of(f"{vague[1]}{vague[2] or '-01'}-01" if vague else text)
