"""Reading an XMP packet. Damage in it costs only what follows the damage."""

import re
from contextlib import suppress
from xml.dom.expatbuilder import ExpatBuilder, ExpatBuilderNS
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INSTRUCTION = re.compile(r"<\?[^<>]*\?>")
_BARE_AMPERSAND = re.compile(r"&(?!(#\w+|amp|lt|gt|quot|apos);)")
_SEARCHED = 1 << 20  # Photoshop's lists of a file's ancestors can run to hundreds of megabytes


def parse_xmp(packet: bytes, namespaces: bool = True) -> Document:
    """The packet lies in an element of ours, so that it can declare no entities."""
    try:
        text = packet.decode()
    except UnicodeDecodeError:
        text = packet.decode("latin-1")
    text = _BARE_AMPERSAND.sub("&amp;", _INSTRUCTION.sub("", NOT_IN_XML.sub("", text)))
    builder = ExpatBuilderNS() if namespaces else ExpatBuilder()
    document = builder.document
    with suppress(ExpatError):
        builder.parseString(f"<packet>{text}</packet>")
    return document


def xmp_value(packet: bytes, name: str) -> str | None:
    """The first simple property of a name such as "tiff:Orientation", declared or not."""
    if name.encode() in packet:
        document = parse_xmp(packet[:_SEARCHED], namespaces=False)
        with suppress(RecursionError):
            for each in document.getElementsByTagName("*"):
                if value := text_of(each) if each.tagName == name else each.getAttribute(name):
                    return value
    return None


def text_of(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()
