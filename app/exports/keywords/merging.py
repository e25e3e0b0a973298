"""Putting keywords into a sidecar's lists, and taking out again just what was put in."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from .packet import Packet, Property

Levels = tuple[str, ...]  # a keyword under its parents, such as ("Animals", "dog")

DC = "http://purl.org/dc/elements/1.1/"


@dataclass(frozen=True)
class KeywordList(Property):
    separator: str = ""  # between levels. A list without one holds only the last

    @property
    def key(self) -> str:
        return f"{self.prefix}:{self.name}"

    def spelt(self, levels: Levels) -> str:
        if self.separator == "/":  # as digiKam itself writes a slash within a name
            return "/".join(level.replace("/", "\\") for level in levels)
        return self.separator.join(levels) if self.separator else levels[-1]

    def levels(self, item: str) -> Levels:
        if self.separator == "/":
            return tuple(level.replace("\\", "/") for level in item.split("/"))
        return tuple(item.split(self.separator)) if self.separator else (item,)

    def holds(self, items: Iterable[str], keyword: Levels) -> bool:
        """A plain `dog` is there already if `Animals|dog` is."""
        wanted = self.levels(unicodedata.normalize("NFC", self.spelt(keyword)))
        found = (self.levels(unicodedata.normalize("NFC", item)) for item in items)
        return any(wanted in (levels, levels[-1:]) for levels in found)


SUBJECT = KeywordList(DC, "dc", "subject", "Bag")
ALWAYS = (
    SUBJECT,
    KeywordList("http://ns.adobe.com/lightroom/1.0/", "lr", "hierarchicalSubject", "Bag", "|"),
    KeywordList("http://www.digikam.org/ns/1.0/", "digiKam", "TagsList", "Seq", "/"),
)
# These are kept in step where they exist, since some readers prefer them.
LISTS = (
    *ALWAYS,
    KeywordList("http://ns.microsoft.com/photo/1.0/", "ms", "LastKeywordXMP", "Bag", "/"),
    KeywordList("http://ns.microsoft.com/photo/1.0", "ms0", "LastKeywordXMP", "Bag", "/"),
    KeywordList("http://ns.iview-multimedia.com/mediapro/1.0/", "mp", "CatalogSets", "Bag", "|"),
)


@dataclass
class Traces:
    """What morelike has done to one sidecar. The keys are those of `LISTS`."""

    added: dict[str, list[str]] = field(default_factory=dict)  # items, and the lists they are in
    started: dict[str, list[str]] = field(default_factory=dict)  # lists, and what they began with
    reshaped: dict[str, list[str]] = field(default_factory=dict)  # lists' text: after and before
    implied: list[str] = field(default_factory=list)  # added to dc:subject, and in others already
    created: str | None = None  # the hash of a new sidecar without morelike's keywords

    def note(self, item: str, within: KeywordList) -> None:
        self.added[item] = sorted({*self.added.get(item, ()), within.key})


def levels_of(keyword: str) -> Levels:
    return tuple(level.strip() for level in keyword.split("|"))


def add_keyword(
    packet: Packet, traces: Traces, keyword: str, own: Callable[[], Sequence[Levels]] = tuple
) -> None:
    """`own` gives the picture's keywords, which a sidecar's first list would hide."""
    _start_lists(packet, traces, own)
    levels = levels_of(keyword)
    found = {each: packet.items(each) for each in LISTS}
    is_new = not any(each.holds(items or (), levels) for each, items in found.items())
    if not SUBJECT.holds(found[SUBJECT] or (), levels):
        traces.implied += sorted({last for *_, last in _nested(packet) if last == levels[-1]})
    for each, items in found.items():
        if items is not None and not each.holds(items, levels):
            _make_list(packet, traces, each)
            packet.add(each, each.spelt(levels))
        elif items is not None or not is_new:
            continue
        # Also for a list that is not there yet: a photo manager may copy the keyword into it.
        traces.note(each.spelt(levels), each)
    for parent in set(levels[:-1]) - set(found[SUBJECT] or ()):  # darktable lists these there
        traces.note(parent, SUBJECT)


def keep_only(packet: Packet, traces: Traces, keywords: Iterable[str]) -> None:
    """Take out morelike's other keywords, and with the last, the lists that it made for them."""
    kept = [levels_of(keyword) for keyword in keywords]
    for each in reversed(LISTS):  # dc:subject last, as the others say what it still needs
        for item in [item for item, lists in traces.added.items() if each.key in lists]:
            if item in map(each.spelt, kept):
                continue
            if each is SUBJECT and any(item in levels for levels in kept):
                continue
            is_theirs_now = each is SUBJECT and any(item == last for *_, last in _nested(packet))
            if is_theirs_now and item not in traces.implied:
                continue
            held = [levels for levels in kept if each.holds(packet.items(each) or (), levels)]
            packet.remove(each, item)
            traces.added[item].remove(each.key)
            for levels in held:  # `Animals|dog` may have stood for a plain `dog` too
                if not each.holds(packet.items(each) or (), levels):
                    if not packet.has(each):
                        packet.start(each, [])
                    packet.add(each, each.spelt(levels))
                    traces.note(each.spelt(levels), each)
    traces.added = {item: lists for item, lists in traces.added.items() if lists}
    for each in () if kept else LISTS:
        after, before = traces.reshaped.get(each.key, (None, ""))
        if packet.text_of(each) == after:
            packet.replace(each, before)
        if each.key in traces.started and packet.items(each) == traces.started[each.key]:
            packet.delete(each)


def _start_lists(packet: Packet, traces: Traces, own: Callable[[], Sequence[Levels]]) -> None:
    """digiKam and darktable each read one list only. So a new one repeats what the others say."""
    lacking = [each for each in ALWAYS if packet.items(each) is None]
    if not lacking:
        return
    if any(packet.items(each) is not None for each in LISTS):
        known = _nested(packet)
        named = {level for levels in known for level in levels}
        known += [(item,) for item in packet.items(SUBJECT) or () if item and item not in named]
    else:
        known = list(own())
    for each in lacking:
        items = list(dict.fromkeys(map(each.spelt, known)))
        packet.start(each, items)
        traces.started[each.key] = [i for i in items if each.key not in traces.added.get(i, ())]


def _nested(packet: Packet) -> list[Levels]:
    """The keywords of the lists that have levels."""
    nested = (each for each in LISTS if each.separator)
    return [each.levels(item) for each in nested for item in packet.items(each) or () if item]


def _make_list(packet: Packet, traces: Traces, each: KeywordList) -> None:
    before = packet.text_of(each)
    packet.make_list(each)
    if before and packet.text_of(each) != before:
        traces.reshaped[each.key] = [packet.text_of(each), before]
