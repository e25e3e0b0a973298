"""Where each format keeps its EXIF, XMP and IPTC. No pixels are decoded."""

import errno
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import BinaryIO

from PIL.ExifTags import IFD, Base

from ..errors import UnreadableError
from . import maker_details
from .details import Details
from .exif import Directory
from .formats import boxes, jpeg, png, webp
from .formats.photoshop import EXIF, IPTC, XMP, resources
from .kinds import HEAD_SIZE, format_of

_JPEG_HEAD = 1 << 17  # holds most files' metadata
_XMP_PACKET = re.compile(rb"<x:x[am]pmeta")
_XMP_END = re.compile(rb"</x:x[am]pmeta>")
_EXIF_START = re.compile(rb"(?:Exif\0\0|\0TTW....|JpgTiffExif->JP2)(?=II\*\0|MM\0\*)", re.DOTALL)
_EXIF_SIZE = 1 << 18
_FITS_HEAD = 10 * 2880
_JPEG_2000_IPTC = bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")
_NOTHING = Details()


@dataclass(frozen=True)
class Blocks:
    main: Directory
    exif: Directory
    gps: Directory
    xmp: bytes = b""
    iptc: bytes = b""
    other: Details = _NOTHING  # what a format or a camera says in a way of its own


def find_blocks(file: BinaryIO) -> Blocks:
    """Raises only OSError."""
    file.seek(0)
    found = format_of(file.read(HEAD_SIZE))
    file.seek(0)
    if found and (finder := _FINDERS.get(found.name)):
        try:
            return finder(file)
        except Exception as error:  # damaged metadata never costs a picture
            if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
                raise
    return _only(_NOTHING)


def _only(other: Details) -> Blocks:
    return replace(_around(Directory.of(None)), other=other)


def _around(main: Directory, xmp: bytes = b"", iptc: bytes = b"") -> Blocks:
    photoshop = dict(resources(main.data(Base.ImageResources)))
    return Blocks(
        main,
        main.inner(IFD.Exif),
        main.inner(IFD.GPSInfo),
        xmp or main.data(Base.XMLPacket),
        iptc or main.data(Base.IPTCNAA) or photoshop.get(IPTC, b""),
    )


def _in_jpeg(file: BinaryIO) -> Blocks:
    head = file.read(_JPEG_HEAD)
    try:
        segments, _ = jpeg.header(head)
    except UnreadableError:
        segments, _ = jpeg.header(head + file.read())
    exif, xmp = jpeg.exif_and_xmp(segments)
    photoshop = dict(resources(b"".join(jpeg.bodies(segments, 0xED, b"Photoshop 3.0\0"))))
    blocks = _around(Directory.of(exif), xmp, photoshop.get(IPTC) or _in_afcp_trailer(file))
    if casio := next(jpeg.bodies(segments, 0xE1, b"QVCI"), None):
        return replace(blocks, other=maker_details.from_casio_info(casio))
    info = b"".join(jpeg.bodies(segments, 0xEC, b""))
    return replace(blocks, other=maker_details.from_picture_info(info))


def _in_afcp_trailer(file: BinaryIO) -> bytes:
    """Where some picture agencies' programs put the IPTC. Its end says where it starts."""
    file.seek(-12, io.SEEK_END)
    if not (end := file.read(8)).startswith(b"AXS!"):
        return b""
    file.seek(int.from_bytes(end[4:]))
    entry = file.read(1024).partition(b"IPTC")[2]
    file.seek(int.from_bytes(entry[4:8]))
    return file.read(min(int.from_bytes(entry[:4]), _EXIF_SIZE))


def _in_png(file: BinaryIO) -> Blocks:
    exif, xmp, iptc = png.metadata_blocks(file.read())
    if iptc.startswith((b"8BIM", b"Photoshop 3.0\0")):
        iptc = dict(resources(iptc.removeprefix(b"Photoshop 3.0\0"))).get(IPTC, b"")
    return _around(Directory.of(exif), xmp, iptc)


def _in_webp(file: BinaryIO) -> Blocks:
    chunks = dict(webp.chunks(file.read()))
    return _around(Directory.of(bytes(chunks.get(b"EXIF", b""))), bytes(chunks.get(b"XMP ", b"")))


def _in_heif(file: BinaryIO) -> Blocks:
    items = boxes.metadata_items(file.read())
    exif = next((body for kind, body in items if kind == b"Exif"), b"")
    # A phone's depth and gain maps have packets of their own, which say nothing of these details.
    xmp = b"".join(body for kind, body in items if kind == b"mime" and b":RDF" in body)
    return _around(Directory.of(boxes.without_offset(exif)), xmp)


def _in_jpeg_xl(file: BinaryIO) -> Blocks:
    from .formats.jpeg_xl import exif_and_xmp

    exif, xmp = exif_and_xmp(memoryview(file.read()))
    return _around(Directory.of(exif), xmp)


def _in_photoshop(file: BinaryIO) -> Blocks:
    file.seek(26)
    file.seek(int.from_bytes(file.read(4)), io.SEEK_CUR)  # the palette
    found = dict(resources(file.read(int.from_bytes(file.read(4)))))
    return _around(Directory.of(found.get(EXIF)), found.get(XMP, b""), found.get(IPTC, b""))


def _in_tiff(file: BinaryIO) -> Blocks:
    return _around(Directory(file))


def _in_raw(file: BinaryIO) -> Blocks:
    head = file.read(16)
    if b"HEAPCCDR" in head:
        return _only(maker_details.from_ciff(head + file.read()))
    if head[:2] in (b"II", b"MM"):
        main = Directory(file)
        if preview := head.startswith(b"IIU") and main.data(0x2E):  # Panasonic's holds them all
            return _in_jpeg(io.BytesIO(preview))
        if (blocks := _around(main)).exif.data(Base.DateTimeOriginal):
            return blocks
        file.seek(0)
        in_preview = _anywhere(file)
        return (
            replace(blocks, exif=in_preview.exif)
            if in_preview.exif.data(Base.DateTimeOriginal)
            else blocks
        )
    if head.startswith(b"FUJIFILM"):
        file.seek(84)
        file.seek(int.from_bytes(file.read(4)))
        return _in_jpeg(file)
    file.seek(0)
    if head.startswith(b"FOVb"):
        data = file.read()
        return replace(_anywhere(io.BytesIO(data)), other=maker_details.from_x3f(data))
    return _in_canon_cr3(file.read()) if head[4:12] == b"ftypcrx " else _anywhere(file)


def _in_canon_cr3(data: bytes) -> Blocks:
    canon = boxes.find(boxes.find(memoryview(data), b"moov"), b"uuid")[16:]
    main, exif, gps = (
        Directory.of(bytes(boxes.find(canon, k))) for k in (b"CMT1", b"CMT2", b"CMT4")
    )
    return Blocks(main, exif, gps, _any_xmp(data))


def _in_jpeg_2000(file: BinaryIO) -> Blocks:
    data = file.read()
    iptc = data.partition(_JPEG_2000_IPTC)[2][:_EXIF_SIZE]
    return replace(_anywhere(io.BytesIO(data)), iptc=iptc)


def _anywhere(file: BinaryIO) -> Blocks:
    """XMP is made to be found by scanning, and EXIF has a few well-known beginnings."""
    data = file.read()
    found = _EXIF_START.search(data)
    exif = data[found.end() : found.end() + _EXIF_SIZE] if found else None
    return _around(Directory.of(exif), _any_xmp(data))


def _any_xmp(data: bytes) -> bytes:
    start = _XMP_PACKET.search(data)
    end = start and _XMP_END.search(data, start.end())
    return data[start.start() : end.end()] if start and end else b""


_FINDERS: dict[str, Callable[[BinaryIO], Blocks]] = {
    "JPEG": _in_jpeg,
    "PNG": _in_png,
    "WebP": _in_webp,
    "HEIF": _in_heif,
    "AVIF": _in_heif,
    "JPEG XL": _in_jpeg_xl,
    "Photoshop": _in_photoshop,
    "TIFF": _in_tiff,
    "RAW": _in_raw,
    "JPEG 2000": _in_jpeg_2000,
    "FITS": lambda file: _only(maker_details.from_fits(file.read(_FITS_HEAD))),
    "GIF": _anywhere,
}
