"""What a new sidecar starts from: whatever the picture says of itself.

digiKam reads a sidecar instead of the picture's own XMP, captions and credits, so one that held
a keyword alone would hide the ratings and keywords that are there.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from xml.dom.minidom import Element

from PIL.ExifTags import Base

from ...catalog.images import Image
from ...constants import MAX_XMP_MB
from ...decoding.blocks import find_blocks
from ...decoding.details import Details, line_of
from ...decoding.own_details import iptc_fields, read_details
from ...decoding.xmp import parse_xmp
from ...decoding.xmp_details import from_xmp
from .merging import DC, LISTS, Levels
from .packet import RDF, Packet, PacketError, Property

_WRAPPER = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">\n {}\n</x:xmpmeta>\n<?xpacket end="w"?>\n'
)
_BLANK = _WRAPPER.format(f'<rdf:RDF xmlns:rdf="{RDF}">\n </rdf:RDF>').encode()
_XMP, _EXIF, _TIFF = (f"http://ns.adobe.com/{name}/1.0/" for name in ("xap", "exif", "tiff"))
_RATING = Property(_XMP, "xmp", "Rating", "")
_CAPTION = Property(DC, "dc", "description", "Alt")
# Each with its IPTC dataset and its EXIF tag.
_CREDITS = {
    Property(DC, "dc", "title", "Alt"): (5, None),
    Property(DC, "dc", "creator", "Seq"): (80, Base.Artist),
    Property(DC, "dc", "rights", "Alt"): (116, Base.Copyright),
}
_OVERRULED = {
    "taken_at": [
        (_EXIF, "DateTimeOriginal"),
        ("http://ns.adobe.com/photoshop/1.0/", "DateCreated"),
        (_XMP, "CreateDate"),
    ],
    "place": [(_EXIF, "GPSLatitude"), (_EXIF, "GPSLongitude")],
    "camera": [(_TIFF, "Make"), (_TIFF, "Model")],
}
# An exported picture holds the edits that made it. From a sidecar they would be applied again.
_EDITS = re.compile(r"http://(darktable\.sf\.net|ns\.adobe\.com/camera-raw-settings)/")


def sidecar_for(picture: Path, hidden: str | None = None, image: Image | None = None) -> bytes:
    """`hidden` is the text of a sidecar in whose place this one will be read.

    `image` has what other files say, such as a date that was corrected in Google Photos.
    """
    with _opened(picture) as file:
        blocks, details = find_blocks(file), read_details(file)
        rating = None if details.rating is None else str(details.rating)
        values = {_RATING: [rating], _CAPTION: [details.caption]}
        for name, (dataset, tag) in _CREDITS.items():
            stored = iptc_fields(blocks.iptc)[dataset] or [blocks.main.data(tag) if tag else b""]
            values[name] = list(map(line_of, stored))
    packet = _repeated(hidden.encode() if hidden else blocks.xmp[: MAX_XMP_MB * 10**6 // 2])
    if not hidden:
        _drop_overruled(packet, details, image)
    for name, texts in values.items():
        if any(texts) and not packet.has(name):
            packet.start(name, list(filter(None, texts)))
    if not (hidden and any(map(packet.has, LISTS))):
        _repeat_keywords(packet, details)
    return bytes(packet)


def own_keywords(picture: Path) -> list[Levels]:
    with _opened(picture) as file:
        details = read_details(file)
    last = {levels[-1] for levels in details.hierarchies}
    return [*details.hierarchies, *((k,) for k in details.keywords or () if k not in last)]


@contextmanager
def _opened(picture: Path) -> Iterator[BinaryIO]:
    with warnings.catch_warnings(action="ignore"), picture.open("rb") as file:
        yield file


def _repeated(xmp: bytes) -> Packet:
    """As much of a packet as can be read, and is safe to repeat."""
    with suppress(PacketError, RecursionError):
        for root in parse_xmp(xmp).getElementsByTagNameNS(RDF, "RDF"):
            _drop_edits(root)
            _inherit_prefixes(root)
            packet = Packet(_WRAPPER.format(root.toxml()).encode())
            for each in LISTS:
                packet.items(each)  # raises for one that cannot be edited
            return packet
    return Packet(_BLANK)


def _drop_edits(root: Element) -> None:
    for description in [node for node in root.childNodes if isinstance(node, Element)]:
        for (namespace, name), _ in description.attributes.itemsNS():
            if _EDITS.match(namespace or ""):
                description.removeAttributeNS(namespace, name)
        for child in list(description.childNodes):
            if _EDITS.match(child.namespaceURI or ""):
                description.removeChild(child)


def _drop_overruled(packet: Packet, details: Details, image: Image | None) -> None:
    """EXIF and Takeout's JSON win over the picture's XMP, but a sidecar wins over them all."""
    repeated = from_xmp(bytes(packet))
    for detail, properties in _OVERRULED.items():
        winner = getattr(image, detail, None) or getattr(details, detail)
        if getattr(repeated, detail) not in (None, winner):
            with suppress(PacketError):
                for each in [Property(space, "", name, "") for space, name in properties]:
                    if packet.has(each):
                        packet.delete(each)


def _inherit_prefixes(root: Element) -> None:
    outer = root.parentNode
    for name, value in outer.attributes.items() if isinstance(outer, Element) else ():
        if name.startswith("xmlns:") and name != "xmlns:x" and not root.hasAttribute(name):
            root.setAttribute(name, value)


def _repeat_keywords(packet: Packet, details: Details) -> None:
    """Those that are only in IPTC or EXIF too."""
    known = {level for each in LISTS for i in packet.items(each) or () for level in each.levels(i)}
    lacking = [k for k in details.keywords or () if k not in {line_of(each) for each in known}]
    if lacking and not packet.has(LISTS[0]):
        packet.start(LISTS[0], [])
    for each in filter(packet.has, LISTS):
        for keyword in lacking:
            packet.make_list(each)
            packet.add(each, each.spelt((keyword,)))
