"""Reading an XMP packet. Damage in it costs only what follows the damage."""

import re
from contextlib import suppress
from xml.dom.expatbuilder import ExpatBuilderNS
from xml.dom.minidom import Document
from xml.parsers.expat import ExpatError, ParserCreate

from ..constants import MAX_XMP_MB
from ..tables import as_text

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INSTRUCTION = re.compile(r"<\?[^<>]*\?>")
_BARE_AMPERSAND = re.compile(r"&(?!(#\w+|amp|lt|gt|quot|apos);)")
_USUAL_PREFIXES = {
    "adobe:ns:meta/": "x",
    "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://ns.adobe.com/xap/1.0/": "xmp",
    "http://ns.adobe.com/tiff/1.0/": "tiff",
    "http://ns.adobe.com/exif/1.0/": "exif",
    "http://ns.adobe.com/exif/1.0/aux/": "aux",
    "http://cipa.jp/exif/1.0/": "exifEX",
    "http://ns.adobe.com/photoshop/1.0/": "photoshop",
    "http://ns.adobe.com/lightroom/1.0/": "lr",
    "http://www.digikam.org/ns/1.0/": "digiKam",
}


def parse_xmp(packet: bytes) -> Document:
    builder = ExpatBuilderNS()
    document = builder.document
    with suppress(ExpatError):
        builder.parseString(_mended(packet))
    return document


def xmp_properties(packet: bytes) -> dict[str, list[str]]:
    """Each property's values, by a name such as "dc:subject", whatever prefix the packet uses.

    What lies inside a property is not one itself: a collage lists its sources' ratings there.
    """
    if not packet:
        return {}
    reader, parser = _PropertyReader(), ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text.append
    with suppress(ExpatError):
        # Photoshop's lists of a file's ancestors can run to hundreds of megabytes.
        parser.Parse(_mended(packet[: MAX_XMP_MB * 10**6]), True)
    return reader.properties


class _PropertyReader:
    """Builds no tree, as every picture's packet and sidecar go through here."""

    def __init__(self) -> None:
        self.properties: dict[str, list[str]] = {}
        self.text: list[str] = []
        self._prefixes: dict[str, str] = {}
        self._values: list[str] = []
        self._depth = 0  # inside a property

    def start(self, element: str, attributes: dict[str, str]) -> None:
        self.text.clear()
        if self._depth:
            self._depth += 1
            return
        for name, value in attributes.items():
            if name.startswith("xmlns") and value in _USUAL_PREFIXES:
                self._prefixes[name[6:]] = _USUAL_PREFIXES[value]
        if (element := self._usual(element)).startswith(("x:", "rdf:", ":")):
            for name, value in attributes.items():
                self.properties.setdefault(self._usual(name), []).append(value.strip())
        else:
            self._values, self._depth = self.properties.setdefault(element, []), 1

    def end(self, element: str) -> None:
        if self._depth:
            self._depth -= 1
            if value := "".join(self.text).strip():
                self._values.append(value)
        self.text.clear()

    def _usual(self, name: str) -> str:
        prefix, _, local = name.rpartition(":")
        return f"{self._prefixes.get(prefix, prefix)}:{local}"


def _mended(packet: bytes) -> str:
    """The packet lies in an element of ours, so that it can declare no entities."""
    try:
        text = packet.decode()
    except UnicodeDecodeError:
        text = as_text(packet)
    text = _BARE_AMPERSAND.sub("&amp;", _INSTRUCTION.sub("", _NOT_IN_XML.sub("", text)))
    return f"<packet>{text}</packet>"
