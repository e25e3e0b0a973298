import pytest

from morelike.decoding.metadata import read_metadata
from morelike.decoding.xmp_details import from_xmp

WHEN = b"2021-06-01T12:30:05"


@pytest.mark.parametrize(
    "packet",
    [
        b'<a tiff:Orientation="6" xmp:CreateDate="%b"/>',
        b"<a><tiff:Orientation>6</tiff:Orientation><xmp:CreateDate>%b</xmp:CreateDate></a>",
        b'<?xml version="1.0"?><a tiff:Orientation="6" xmp:CreateDate="%b"/>\0\0',
        b'<a by="Zo\xeb & sons\x01&nbsp;" tiff:Orientation="6" xmp:CreateDate="%b"/>',
        b'<a tiff:Orientation="6"><xmp:CreateDate>%b</xmp:CreateDate><cut sho',
    ],
)
def test_careless_or_damaged_xmp_still_gives_the_turn_and_the_time(packet):
    assert read_metadata(None, packet % WHEN).orientation == 6
    assert from_xmp(packet % WHEN).taken_at == WHEN.decode()


def test_xmp_nested_beyond_reason_costs_no_picture():
    assert read_metadata(None, b"<a>" * 5000 + b"tiff:Orientation").orientation == 1
