"""What a new sidecar says: the keyword, and whatever the picture says of itself.

digiKam reads a sidecar instead of the picture's own XMP, captions and credits, so one that held
the keyword alone would hide the ratings and keywords that are there.
"""

import mmap
import re
import warnings
from contextlib import suppress
from pathlib import Path
from xml.dom.minidom import Document, Element, parseString
from xml.parsers.expat import ExpatError

from PIL import ExifTags, Image, IptcImagePlugin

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
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def sidecar_for(picture: Path, keyword: str) -> bytes:
    document = _embedded(picture) or parseString(_BLANK)
    for name, values in _older_fields(picture).items():
        if values and not _has(document, name):
            _extend(_new_list(document, name), values)
    for namespace, name in ((_DC, "subject"), *_KEYWORD_TREES):
        if (keywords := _list(document, namespace, name)) is not None:
            _extend(keywords, [keyword])
        elif namespace == _DC:
            _extend(_new_list(document, name), [keyword])
    return _PACKET.format(document.childNodes[0].toxml()).encode()


def _embedded(picture: Path) -> Document | None:
    """XMP is made to be found by scanning, whatever the format around it."""
    # Without a prologue, the text can declare no entities.
    with (
        suppress(ExpatError, ValueError),
        picture.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        start = data.find(_START)
        if start >= 0 and (end := data.find(_END, start, start + MAX_XMP_MB * 10**6)) >= 0:
            document = parseString(data[start : end + len(_END)])
            return document if document.getElementsByTagNameNS(_RDF, "RDF") else None
    return None


def _older_fields(picture: Path) -> dict[str, list[str]]:
    # Only the header is read. Pillow's parsers raise all kinds, and know only some RAW formats.
    with (
        suppress(Exception),
        warnings.catch_warnings(action="ignore"),
        Image.open(picture, formats=["JPEG", "TIFF", "WEBP"]) as image,
    ):
        exif, iptc = image.getexif(), IptcImagePlugin.getiptcinfo(image) or {}
        fields = {}
        for name, (_, dataset, tag) in _OLDER_FIELDS.items():
            stored = iptc.get((2, dataset)) or exif.get(tag or -1, "").encode("latin-1")
            texts = map(as_text, stored if isinstance(stored, list) else [stored])
            cleaned = (_NOT_IN_XML.sub("", text or "").strip() for text in texts)
            fields[name] = [text for text in cleaned if text]
        return fields
    return {}


def _has(document: Document, name: str) -> bool:
    descriptions = document.getElementsByTagNameNS(_RDF, "Description")
    as_attribute = any(each.hasAttributeNS(_DC, name) for each in descriptions)
    return as_attribute or bool(document.getElementsByTagNameNS(_DC, name))


def _list(document: Document, namespace: str, name: str) -> Element | None:
    for field in document.getElementsByTagNameNS(namespace, name):
        for found in field.getElementsByTagNameNS(_RDF, "*"):
            return found
        # Some programs write a lone keyword as plain text.
        texts = [_text(field)] if _text(field) else []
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
    present = {_text(item) for item in listed.getElementsByTagNameNS(_RDF, "li")}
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


def _text(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()
