"""Photoshop's numbered resources, which JPEG and TIFF files carry too."""

import struct
from collections.abc import Iterator

IPTC, PROFILE, VERSION, EXIF, XMP = 1028, 1039, 1057, 1058, 1060


def resources(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 12 <= len(data):
        number, name_size = struct.unpack_from(">HB", data, position + 4)
        start = position + 12 + name_size // 2 * 2
        size = int.from_bytes(data[start - 4 : start])
        yield number, data[start : start + size]
        position = start + size + size % 2
