"""The ISO base media container, which HEIF, AVIF and JPEG XL share."""

import io
import struct
from collections.abc import Iterator

from .partial import pad

_METADATA_ITEMS = (b"Exif", b"mime", b"uri ")


def boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and body of each box at one level."""
    return ((kind, data[start:end]) for kind, start, end in _extents(data))


def find(data: memoryview, wanted: bytes) -> memoryview:
    """The body of the first such box; empty if there is none."""
    return next((body for kind, body in boxes(data) if kind == wanted), data[:0])


def completed(data: bytes) -> bytes:
    """The file, padded to the end of its coded picture if it stops short of that."""
    ends = (end for kind, _, end in _extents(memoryview(data)) if kind == b"mdat")
    return pad(data, max(ends, default=0))


def coded_pictures(file: bytes) -> list[memoryview]:
    """The coded data of a HEIF or AVIF file, without the metadata that is stored among it."""
    data = memoryview(file)
    meta = find(data, b"meta")[4:]
    metadata = dict(_metadata_items(find(meta, b"iinf")))
    pieces = []
    for item, in_meta, start, length in sorted(_locations(find(meta, b"iloc")), key=lambda x: x[0]):
        if item not in metadata:
            source = find(meta, b"idat") if in_meta else data
            pieces.append(source[start : start + length if length else None])
    # A sequence keeps its frames outside the items, but has a table of their sizes.
    for kind, track in boxes(find(data, b"moov")):
        if kind == b"trak":
            pieces.append(find(find(find(find(track, b"mdia"), b"minf"), b"stbl"), b"stsz"))
    return pieces if metadata or meta else [*pieces, find(data, b"mdat")]


def metadata_items(file: bytes) -> list[tuple[bytes, bytes]]:
    """The kind and body of each, in a HEIF or AVIF file."""
    data = memoryview(file)
    meta = find(data, b"meta")[4:]
    kinds = dict(_metadata_items(find(meta, b"iinf")))
    bodies, room = dict.fromkeys(kinds, b""), len(data)
    for item, in_meta, start, length in _locations(find(meta, b"iloc")):
        if item in kinds and (room := room - length) >= 0:
            bodies[item] += (find(meta, b"idat") if in_meta else data)[start : start + length]
    return [(kinds[item], body) for item, body in bodies.items()]


def without_offset(exif: bytes) -> bytes:
    """In a box or an item, EXIF begins with the distance to its real beginning."""
    return exif[4 + int.from_bytes(exif[:4]) :]


def is_turned(file: bytes) -> bool:
    """Whether the container rotates or mirrors its primary picture."""
    meta = find(memoryview(file), b"meta")[4:]
    primary, tables = int.from_bytes(find(meta, b"pitm")[4:]), find(meta, b"iprp")
    turns = {
        number
        for number, (kind, body) in enumerate(boxes(find(tables, b"ipco")), 1)
        if kind == b"imir" or (kind == b"irot" and int.from_bytes(body[:1]) & 3)
    }
    associations = (body for kind, body in boxes(tables) if kind == b"ipma")
    return any(turns.intersection(_properties(table, primary)) for table in associations)


def _properties(table: memoryview, item: int) -> Iterator[int]:
    id_size, size = 4 if table[0] else 2, 1 + (table[3] & 1)
    position = 8
    while (start := position + id_size + 1) <= len(table):
        end = start + table[start - 1] * size
        if int.from_bytes(table[position : start - 1]) == item:
            for at in range(start, end, size):  # the top bit marks a property as essential
                yield int.from_bytes(table[at : at + size]) % (1 << 8 * size - 1)
        position = end


def _extents(data: memoryview) -> Iterator[tuple[bytes, int, int]]:
    position = 0
    while position + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        start = position + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        position = position + size if size else len(data)
        if position < start:
            return
        yield kind, start, position


def _metadata_items(table: memoryview) -> Iterator[tuple[int, bytes]]:
    if not table:
        return
    for _, entry in boxes(table[8 if table[0] else 6 :]):
        id_end = 8 if entry[0] >= 3 else 6
        if (kind := bytes(entry[id_end + 2 : id_end + 6])) in _METADATA_ITEMS:
            yield int.from_bytes(entry[4:id_end]), kind


def _locations(table: memoryview) -> Iterator[tuple[int, bool, int, int]]:
    """For each extent: its item, whether it lies in the meta box, its start and its length."""
    if not table:
        return
    stream = io.BytesIO(table)

    def number(size: int) -> int:
        field = stream.read(size)
        if len(field) < size:
            raise ValueError("the table of items is cut short")
        return int.from_bytes(field)

    version = number(4) >> 24
    offset_size, length_size = divmod(number(1), 16)
    base_size, index_size = divmod(number(1), 16)
    id_size = 4 if version >= 2 else 2
    for _ in range(number(id_size)):
        item = number(id_size)
        in_meta = bool(version and number(2) & 15 == 1)
        number(2)
        base = number(base_size)
        for _ in range(number(2)):
            number(index_size if version else 0)
            yield item, in_meta, base + number(offset_size), number(length_size)
