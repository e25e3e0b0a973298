"""Merging keywords and taking them out again, on sidecars of every shape."""

from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morelike.exports.keywords.merging import Traces, add_keyword, keep_only
from morelike.exports.keywords.packet import Packet, PacketError
from tests.keywords.sidecars import LIGHTROOM, NAMESPACES, RDF, THREE, lists_in

WORDS = st.sampled_from(["dog", "Rome", "a & <b>", "海", "été", "]]>", "x'\"y", "🐕"])
KEYWORDS = st.lists(WORDS, min_size=1, max_size=2).map("|".join)
OTHERS = [
    "<!-- <dc:subject> in a comment -->",
    '<o:Note xmlns:o="urn:o" o:a="1 > 0"><![CDATA[</rdf:Bag> & ]]></o:Note>',
    '<o:history xmlns:o="urn:o"><R:Seq><R:li o:operation="flip"/></R:Seq></o:history>',
    # A face's own keywords, which are not the picture's.
    '<o:Faces xmlns:o="urn:o"><R:Bag><R:li R:parseType="Resource">'
    f'<subject xmlns="{NAMESPACES["dc"]}">'
    "<R:Bag><R:li>dog</R:li></R:Bag></subject></R:li></R:Bag></o:Faces>",
]


@st.composite
def keyword_list(draw, name, space):
    usual, local = name.split(":")
    prefix, kind = draw(st.sampled_from([usual, "ns1"])), draw(st.sampled_from(["Bag", "Seq"]))
    opening = f'<{prefix}:{local} xmlns:{prefix}="{NAMESPACES[usual]}"'
    levels = st.lists(WORDS, min_size=1, max_size=1 if usual == "dc" else 2)
    items = [
        escape("|/"[usual == "digiKam"].join(each)) for each in draw(st.lists(levels, max_size=3))
    ]
    listed = "".join(f"{space}<R:li>{item}</R:li>" for item in items)
    shapes = [f"{space}<R:{kind}>{listed}{space}</R:{kind}>", f"<R:{kind} />", "".join(items[:1])]
    return draw(
        st.sampled_from([*(f"{opening}>{s}</{prefix}:{local}>" for s in shapes), f"{opening}/>"])
    )


@st.composite
def sidecars(draw):
    space = draw(st.sampled_from(["", " ", "\n  ", "\r\n\t"]))
    names = draw(st.lists(st.sampled_from(THREE), unique=True))
    fields = [draw(keyword_list(name, space)) for name in names]
    fields = draw(st.permutations(fields + draw(st.lists(st.sampled_from(OTHERS), unique=True))))
    split = draw(st.integers(0, len(fields)))
    descriptions = [
        f"{space}<R:Description R:about='uuid:1' xmlns:o='urn:o' o:n{n}='>'"
        + (f">{space.join(['', *some, ''])}</R:Description>" if some else "/>")
        for n, some in enumerate((fields[:split], fields[split:]))
    ]
    text = f'<R:RDF xmlns:R="{RDF}">{"".join(descriptions)}{space}</R:RDF>'
    text = text.replace("R:", draw(st.sampled_from(["rdf:", "R:"])))
    text = text.replace("xmlns:R=", "xmlns:rdf=") if "<rdf:" in text else text
    if draw(st.booleans()):
        text = f'<?xpacket begin="" id="W5"?><x:xmpmeta xmlns:x="adobe:ns:meta/">{text}</x:xmpmeta>'
        text += f'{space * 9}<?xpacket end="w"?>'
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "iso-8859-1"]))
    if encoding == "iso-8859-1":
        text = f'<?xml version="1.0" encoding="{encoding}"?>{text}'
    return text.encode(encoding, "xmlcharrefreplace")


def edited(data, change, *arguments):
    """Each step starts from the bytes, as a later run does."""
    packet = Packet(data)
    change(packet, *arguments)
    return bytes(packet)


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(sidecars(), st.lists(KEYWORDS, min_size=1, max_size=3, unique=True), st.randoms())
def test_merging_and_then_removing_leaves_every_byte_as_it_was(original, keywords, random):
    data, traces = original, Traces()
    for keyword in keywords:
        data = edited(data, add_keyword, traces, keyword)
        assert edited(data, add_keyword, traces, keyword) == data
    random.shuffle(keywords)
    while keywords:
        for separator, before, now in zip("\0|/", lists_in(original), lists_in(data), strict=True):
            assert now[: len(before or ())] == (before or [])
            levels = [item.split(separator) for item in now]
            for wanted in (keyword.split("|") for keyword in keywords):
                wanted = wanted[-1:] if separator == "\0" else wanted
                assert any(wanted in (each, each[-1:]) for each in levels)
        keywords.pop()
        data = edited(data, keep_only, traces, keywords)
    assert data == original


def test_a_new_list_repeats_the_others_since_its_reader_would_look_no_further():
    subject, hierarchy, tags = lists_in(edited(LIGHTROOM, add_keyword, Traces(), "Animals|dog"))
    assert subject == ["Italy", "Rome", "AC/DC", "dog"]
    assert hierarchy == ["Italy|Rome", "AC/DC", "Animals|dog"]
    assert tags == ["Italy/Rome", "AC\\DC", "Animals/dog"]


def test_a_keyword_that_was_there_is_neither_repeated_nor_taken_out():
    traces = Traces()
    merged = edited(LIGHTROOM, add_keyword, traces, "Rome")
    assert lists_in(merged)[:2] == lists_in(LIGHTROOM)[:2]
    assert edited(merged, keep_only, traces, []) == LIGHTROOM


def test_what_a_person_added_to_morelikes_lists_stays():
    traces = Traces()
    merged = edited(LIGHTROOM, add_keyword, traces, "Animals|dog")
    theirs = merged.replace(b"</rdf:Seq>", b"<rdf:li>Toys/dog</rdf:li></rdf:Seq>")
    subject, hierarchy, tags = lists_in(edited(theirs, keep_only, traces, []))
    assert (subject[-1], hierarchy[-1], tags[-1]) == ("dog", "AC/DC", "Toys/dog")
    assert "Animals/dog" not in tags


def test_a_keyword_in_an_attribute_becomes_a_list():
    data = f'<rdf:RDF xmlns:rdf="{RDF}"><rdf:Description xmlns:dc="{NAMESPACES["dc"]}" '
    data += "dc:format='a' dc:subject='Rome' dc:source='b'/></rdf:RDF>"
    merged = edited(data.encode(), add_keyword, Traces(), "dog")
    assert lists_in(merged) == [["Rome", "dog"]] * 3
    assert b"dc:format='a' dc:source='b'/>" in merged


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not well-formed"),
        (LIGHTROOM[:-40], "not well-formed"),
        (b"<html/>", "not XMP"),
        (LIGHTROOM.replace(b"Rome", b"caf\xe9"), "not valid UTF-8"),
        (b'<?xml version="1.0" encoding="nothing"?>' + LIGHTROOM, "not valid"),
        (b'<!DOCTYPE x [<!ENTITY a "b">]>' + LIGHTROOM, "DOCTYPE"),
        (LIGHTROOM.replace(b"lr:hierarchicalSubject", b"dc:subject"), "more than once"),
        (LIGHTROOM.replace(b"rdf:Bag", b"rdf:Alt"), "not a list"),
    ],
)
def test_what_cannot_be_edited_safely_is_refused_with_the_reason(data, reason):
    with pytest.raises(PacketError, match=reason):
        edited(data, add_keyword, Traces(), "dog")
