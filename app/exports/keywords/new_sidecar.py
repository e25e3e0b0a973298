"""What a new sidecar says: the keyword, and whatever the picture says of itself.

digiKam reads a sidecar instead of the picture's own XMP, captions and credits, so one that held
the keyword alone would hide the ratings and keywords that are there.
"""

import mmap
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from xml.dom.minidom import Document, Element

from PIL import ExifTags, Image
from PIL.IptcImagePlugin import getiptcinfo
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from ..decoding.formats import webp
from ..decoding.xmp import NOT_IN_XML, parse_xmp, text_of
from ..settings import MAX_XMP_MB
from ..tables import as_text

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_DC = "http://purl.org/dc/elements/1.1/"
_START, _END = b"<x:xmpmeta", b"</x:xmpmeta>"
_BLANK = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF}"/></x:xmpmeta>'
_PACKET = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n{}\n<?xpacket end="w"?>\n'

# Readers prefer these to dc:subject. So one that exists needs the keyword, and none is started.
_KEYWORD_TREES = (
    ("http://www.digikam.org/ns/1.0/", "TagsList"),
    ("http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject"),
    ("http://ns.microsoft.com/photo/1.0/", "LastKeywordXMP"),
    ("http://ns.microsoft.com/photo/1.0", "LastKeywordXMP"),
    ("http://ns.iview-multimedia.com/mediapro/1.0/", "CatalogSets"),
)
# Dublin Core field: its kind of list, its IPTC dataset and its Exif tag.
_OLDER_FIELDS = {
    "subject": ("Bag", 25, None),
    "title": ("Alt", 5, None),
    "description": ("Alt", 120, ExifTags.Base.ImageDescription),
    "creator": ("Seq", 80, ExifTags.Base.Artist),
    "rights": ("Alt", 116, ExifTags.Base.Copyright),
}


def sidecar_for(picture: Path, keyword: str) -> bytes:
    document = parse_xmp(_embedded(picture))
    if not document.getElementsByTagNameNS(_RDF, "RDF"):
        document = parse_xmp(_BLANK.encode())
    for name, values in _older_fields(picture).items():
        if values and not _has(document, name):
            _extend(_new_list(document, name), values)
    for namespace, name in ((_DC, "subject"), *_KEYWORD_TREES):
        if (keywords := _list(document, namespace, name)) is not None:
            _extend(keywords, [keyword])
        elif namespace == _DC:
            _extend(_new_list(document, name), [keyword])
    return _PACKET.format(document.getElementsByTagName("x:xmpmeta")[0].toxml()).encode()


def _embedded(picture: Path) -> bytes:
    """XMP is made to be found by scanning, whatever the format around it."""
    with (
        suppress(ValueError),  # an empty file
        picture.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        start = data.find(_START)
        if start >= 0 and (end := data.find(_END, start, start + MAX_XMP_MB * 10**6)) >= 0:
            return data[start : end + len(_END)]
    return b""


def _older_fields(picture: Path) -> dict[str, list[str]]:
    # Pillow's parsers raise all kinds, and know only some RAW formats.
    with suppress(Exception), warnings.catch_warnings(action="ignore"), picture.open("rb") as file:
        exif, iptc = _exif_and_iptc(file)
        fields = {}
        for name, (_, dataset, tag) in _OLDER_FIELDS.items():
            stored = iptc.get((2, dataset)) or exif.get(tag or -1, "").encode("latin-1")
            texts = map(as_text, stored if isinstance(stored, list) else [stored])
            cleaned = (NOT_IN_XML.sub("", text or "").strip() for text in texts)
            fields[name] = [text for text in cleaned if text]
        return fields
    return {}


def _exif_and_iptc(file: BinaryIO) -> tuple[Image.Exif, dict[tuple[int, int], Any]]:
    """No pixels are decoded, so this goes round `Image.open` and its limit on their number."""
    head = file.read(12)
    file.seek(0)
    if head.endswith(b"WEBP"):
        exif = Image.Exif()
        exif.load(bytes(dict(webp.chunks(file.read())).get(b"EXIF", b"")))
        return exif, {}
    image = JpegImageFile(file) if head.startswith(b"\xff\xd8") else TiffImageFile(file)
    return image.getexif(), getiptcinfo(image) or {}


def _has(document: Document, name: str) -> bool:
    descriptions = document.getElementsByTagNameNS(_RDF, "Description")
    as_attribute = any(each.hasAttributeNS(_DC, name) for each in descriptions)
    return as_attribute or bool(document.getElementsByTagNameNS(_DC, name))


def _list(document: Document, namespace: str, name: str) -> Element | None:
    for field in document.getElementsByTagNameNS(namespace, name):
        for found in field.getElementsByTagNameNS(_RDF, "*"):
            return found
        # Some programs write a lone keyword as plain text.
        texts = [text_of(field)] if text_of(field) else []
        field.childNodes.clear()
        return _extend(_append(field, "Bag"), texts)
    return None


def _new_list(document: Document, name: str) -> Element:
    others = document.getElementsByTagNameNS(_RDF, "Description")
    about = others[0].getAttributeNS(_RDF, "about") if others else ""
    description = _append(document.getElementsByTagNameNS(_RDF, "RDF")[0], "Description")
    description.setAttribute("xmlns:rdf", _RDF)
    description.setAttribute("xmlns:dc", _DC)
    description.setAttributeNS(_RDF, "rdf:about", about)
    field = description.appendChild(document.createElementNS(_DC, f"dc:{name}"))
    return _append(field, _OLDER_FIELDS[name][0])


def _extend(listed: Element, values: list[str]) -> Element:
    present = {text_of(item) for item in listed.getElementsByTagNameNS(_RDF, "li")}
    for value in dict.fromkeys(values):
        if value not in present:
            item = _append(listed, "li")
            item.appendChild(Document().createTextNode(value))
            if listed.localName == "Alt":
                item.setAttribute("xml:lang", "x-default")
                break
    return listed


def _append(parent: Element, name: str) -> Element:
    return parent.appendChild(Document().createElementNS(_RDF, f"rdf:{name}"))
