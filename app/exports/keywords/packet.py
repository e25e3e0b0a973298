"""Editing the lists in an XMP packet as text, so that every other byte stays as it is."""

import codecs
import re
from dataclasses import dataclass, field
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

_WIDE = {  # by how a packet starts, with a byte order mark or without
    "utf-32-le": (codecs.BOM_UTF32_LE, b"<\0\0\0"),
    "utf-32-be": (codecs.BOM_UTF32_BE, b"\0\0\0<"),
    "utf-16-le": (codecs.BOM_UTF16_LE, b"<\0"),
    "utf-16-be": (codecs.BOM_UTF16_BE, b"\0<"),
}
_DECLARED = re.compile(rb"\s*<\?xml [^>]*encoding=[\"']([\w.-]+)")
_LEAD = re.compile(rb"(\xef\xbb\xbf)?\s*")
_TAG = re.compile(rb"<([^\s/>]+)(?:[^>\"']|\"[^\"]*\"|'[^']*')*>")
_ATTRIBUTE = re.compile(rb"\s+([^\s=]+)\s*=\s*(?:\"[^\"]*\"|'[^']*')")
_DEEPEST = 5  # rdf:li, counted from rdf:RDF
_KEPT_AS_TYPED = {"\r": "&#13;"}


class PacketError(Exception):
    """Says why a packet cannot be edited safely."""


@dataclass(frozen=True)
class Property:
    namespace: str
    prefix: str
    name: str
    container: str  # Bag, Seq or Alt; empty for plain text

    @property
    def expanded(self) -> str:
        return f"{self.namespace} {self.name}"


@dataclass
class _Element:
    name: str  # the namespace, a space, and the local name
    attributes: dict[str, str]
    start: int
    inside: int  # where its start tag ends
    closing: int = 0  # where its end tag starts
    end: int = 0
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    @property
    def value(self) -> str:
        """That of a qualified value too, which has an `rdf:value` somewhere within."""
        qualified = [c.value for c in self.children if c.name.startswith(RDF)]
        own = self.attributes.get(f"{RDF} value") or "".join(self.text).strip()
        return own or next(iter(qualified), "")


class Packet:
    """Raises PacketError, on reading or after any edit, unless the text is well-formed XMP."""

    def __init__(self, data: bytes) -> None:
        self._encoding = _encoding_of(data)
        try:
            text = data.decode(self._encoding)
            if text.encode(self._encoding) != data:
                raise UnicodeError
        except (UnicodeError, LookupError):
            raise PacketError(f"it is not valid {self._encoding.upper()}") from None
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._read(text.encode())

    def __bytes__(self) -> bytes:
        return str(self).encode(self._encoding)

    def __str__(self) -> str:
        return self._data.decode()

    def has(self, wanted: Property) -> bool:
        return bool(self._places(wanted))

    def items(self, wanted: Property) -> list[str] | None:
        """Return None if the packet lacks the property."""
        description, element = self._find(wanted)
        if description is None:
            return None
        if element is None:
            return [value] if (value := description.attributes[wanted.expanded].strip()) else []
        if element.children:
            return [item.value for item in element.children[0].children]
        return [element.value] if element.value else []

    def text_of(self, wanted: Property) -> str:
        """The property's element as it is written, if it has one."""
        element = self._find(wanted)[1]
        return self._data[element.start : element.end].decode() if element else ""

    def start(self, wanted: Property, items: list[str]) -> None:
        """Add a property in an `rdf:Description` of its own, which declares what it needs."""
        root, prefix, line = self._root, wanted.prefix, self._newline
        about = root.children[0].attributes.get(f"{RDF} about", "") if root.children else ""
        declared = "" if self._tag(root) == "rdf:RDF" else f' xmlns:rdf="{RDF}"'
        name, kind = f"{prefix}:{wanted.name}", f"rdf:{wanted.container}"
        if wanted.container == "Alt":
            listed = [_item("rdf:li", items[0], ' xml:lang="x-default"')]
        else:
            listed = [_item("rdf:li", each) for each in items]
        body = [f"<{name}>", f" <{kind}>", *(f"  {i}" for i in listed), f" </{kind}>", f"</{name}>"]
        lines = [
            f"  <rdf:Description{declared} rdf:about={quoteattr(about)}",
            f'    xmlns:{prefix}="{wanted.namespace}">',
            *(f"   {each}" for each in (body if wanted.container else [_item(name, items[0])])),
            "  </rdf:Description>",
        ]
        self._append(root, "".join(line + each for each in lines))

    def make_list(self, wanted: Property) -> None:
        """Give room for items to a property that is plain text, an attribute or `<rdf:Bag/>`."""
        (description, element), items = self._find(wanted), self.items(wanted) or []
        assert description is not None
        if element is None:
            self._drop_attribute(description, wanted)
            self.start(wanted, items)
        elif element.children:
            self._append(element.children[0], "")
        else:
            kind, listed = f"rdf:{wanted.container}", "".join(_item("rdf:li", i) for i in items)
            opening = self._data[element.start : element.inside].decode().rstrip("/>")
            inner = f'<{kind} xmlns:rdf="{RDF}">{listed}</{kind}>'
            self.replace(wanted, f"{opening}>{inner}</{self._tag(element)}>")

    def replace(self, wanted: Property, text: str) -> None:
        element = self._find(wanted)[1]
        assert element is not None
        self._splice(element.start, element.end, text)

    def add(self, wanted: Property, item: str) -> None:
        element = self._find(wanted)[1]
        assert element is not None
        [container] = element.children
        if container.children:
            space = self._space_before(container.children[-1].start)
        else:
            space = self._space_before(container.closing)
            space += " " * bool(space)
        prefix, colon, _ = self._tag(container).rpartition(":")
        self._append(container, space + _item(f"{prefix}{colon}li", item))

    def remove(self, wanted: Property, item: str) -> None:
        element = self._find(wanted)[1]
        if element and element.children:
            for each in reversed(element.children[0].children):
                if each.value == item:
                    self._cut(each)
        elif self.items(wanted) == [item]:
            self.delete(wanted)

    def delete(self, wanted: Property) -> None:
        description, element = self._find(wanted)
        assert description is not None
        if element is None:
            self._drop_attribute(description, wanted)
            return
        alone = len(description.children) == 1 and description.attributes.keys() <= {f"{RDF} about"}
        self._cut(description if alone else element)

    def _places(self, wanted: Property) -> list[tuple[_Element, _Element | None]]:
        """Each is a description, and an element unless the property is an attribute."""
        found: list[tuple[_Element, _Element | None]] = []
        for description in self._root.children:
            found += [(description, None)] * (wanted.expanded in description.attributes)
            found += [(description, c) for c in description.children if c.name == wanted.expanded]
        return found

    def _find(self, wanted: Property) -> tuple[_Element | None, _Element | None]:
        found = self._places(wanted)
        if len(found) > 1:
            raise PacketError(f"it holds {wanted.prefix}:{wanted.name} more than once")
        element = found[0][1] if found else None
        kinds = [child.name for child in element.children] if element else []
        if kinds not in ([], [f"{RDF} Bag"], [f"{RDF} Seq"]):
            raise PacketError(f"its {wanted.prefix}:{wanted.name} is not a list")
        return found[0] if found else (None, None)

    def _drop_attribute(self, description: _Element, wanted: Property) -> None:
        written = _ATTRIBUTE.finditer(self._data, description.start, description.inside)
        plain = [each for each in written if each[1].partition(b":")[0] != b"xmlns"]
        self._splice(*plain[list(description.attributes).index(wanted.expanded)].span(), "")

    def _append(self, parent: _Element, text: str) -> None:
        """Before the space that precedes its end tag, so that `_cut` takes out just this."""
        if parent.inside == parent.end:
            self._splice(parent.end - 2, parent.end, f">{text}</{self._tag(parent)}>")
        elif text:
            at = parent.closing - len(self._space_before(parent.closing))
            self._splice(at, at, text)

    def _cut(self, element: _Element) -> None:
        self._splice(element.start - len(self._space_before(element.start)), element.end, "")

    def _space_before(self, end: int) -> str:
        start = end
        while self._data[start - 1] in b" \t\r\n":
            start -= 1
        return self._data[start:end].decode()

    def _tag(self, element: _Element) -> str:
        return _tag_at(self._data, element.start)[1].decode()

    def _splice(self, start: int, end: int, text: str) -> None:
        text = text.encode(self._encoding, "xmlcharrefreplace").decode(self._encoding)
        self._read(self._data[:start] + text.encode() + self._data[end:])

    def _read(self, data: bytes) -> None:
        self._data, self._root = data, _parse(data)


def _encoding_of(data: bytes) -> str:
    wide = next((name for name, starts in _WIDE.items() if data.startswith(starts)), None)
    declared = _DECLARED.match(data)
    name = declared[1].decode().lower() if declared else "utf-8"
    return wide or ("utf-8" if name.startswith("utf") else name)


def _item(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(text, _KEPT_AS_TYPED)}</{tag}>"


def _tag_at(data: bytes, start: int) -> re.Match[bytes]:
    tag = _TAG.match(data, start)
    assert tag is not None
    return tag


def _parse(data: bytes) -> _Element:
    """Return `rdf:RDF`, with the places of what it holds."""
    parser, roots = expat.ParserCreate("utf-8", " "), list[_Element]()
    lead = _LEAD.match(data)
    skipped = lead.end() if lead else 0
    inside: list[_Element | None] = []

    def begin(name: str, attributes: dict[str, str]) -> None:
        element = None
        if name == f"{RDF} RDF" or 0 < len(inside) < _DEEPEST + 2:
            start = skipped + parser.CurrentByteIndex
            element = _Element(name, attributes, start, _tag_at(data, start).end())
            (inside[-1].children if inside and inside[-1] else roots).append(element)
        if element or inside:
            inside.append(element)

    def finish(_: str) -> None:
        if inside and (element := inside.pop()):
            element.closing = element.end = element.inside
            if data[element.inside - 2 : element.inside] != b"/>":
                element.closing = skipped + parser.CurrentByteIndex
                element.end = data.index(b">", element.closing) + 1

    def text(characters: str) -> None:
        if inside and inside[-1]:
            inside[-1].text.append(characters)

    def refuse_entities(*_: object) -> None:
        raise PacketError("it has a DOCTYPE, which XMP does not allow")

    parser.StartElementHandler, parser.EndElementHandler = begin, finish
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text, refuse_entities
    parser.buffer_text = True
    try:
        parser.Parse(data[skipped:].rstrip(b"\0 \t\r\n"), True)
    except expat.ExpatError as error:
        raise PacketError(f"it is not well-formed XML ({error})") from None
    if len(roots) != 1:
        raise PacketError("it is not XMP")
    return roots[0]
