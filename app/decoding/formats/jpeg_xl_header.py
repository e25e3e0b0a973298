"""The start of a JPEG XL codestream (ISO/IEC 18181-1), which imagecodecs does not report."""

from dataclasses import dataclass, field

from ..coding import CURVES, D65, PRIMARIES, SRGB, Coding
from ..picture import Size

_RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]
ALPHA, _SPOT_COLOUR, _SENSOR_FILTER = 0, 2, 5
_GREY, _XYB, _CUSTOM = 1, 2, 2


@dataclass
class Header:
    size: Size
    orientation: int = 1
    bits: int | None = 8  # None for floating point
    extra_channels: list[int] = field(default_factory=list)
    premultiplied: bool = False
    grey: bool = False
    coding: Coding | None = None


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._rest = int.from_bytes(data, "little")

    def take(self, count: int = 1) -> int:
        value = self._rest & ((1 << count) - 1)
        self._rest >>= count
        return value

    def either(self, *forms: tuple[int, int]) -> int:
        """Two bits choose among four forms, each an offset and a count of bits to add to it."""
        offset, count = forms[self.take(2)]
        return offset + self.take(count)

    def enum(self) -> int:
        return self.either((0, 0), (1, 0), (2, 4), (18, 6))


def read_header(codestream: bytes) -> Header:
    bits = _Bits(codestream[2:])
    header = Header(_size(bits))
    if bits.take():  # all else is default
        return header
    if bits.take():
        header.orientation = 1 + bits.take(3)
        _skip_display_hints(bits)
    header.bits = _depth(bits)
    bits.take()
    for _ in range(bits.either((0, 0), (1, 0), (2, 4), (1, 12))):
        _extra_channel(bits, header)
    lossy = bool(bits.take())
    _colour(bits, header, lossy)
    return header


def _size(bits: _Bits) -> Size:
    small = bits.take()

    def side() -> int:
        return 8 * (1 + bits.take(5)) if small else bits.either((1, 9), (1, 13), (1, 18), (1, 30))

    height, ratio = side(), bits.take(3)
    if not ratio:
        return side(), height
    across, down = _RATIOS[ratio - 1]
    return height * across // down, height


def _skip_display_hints(bits: _Bits) -> None:
    if bits.take():  # a size to show it at
        _size(bits)
    if bits.take():  # a preview's size
        eighths = ((16, 0), (32, 0), (1, 5), (33, 9))
        forms = eighths if bits.take() else ((1, 6), (65, 8), (321, 10), (1345, 12))
        bits.either(*forms)
        if not bits.take(3):
            bits.either(*forms)
    if bits.take():  # an animation's timing
        bits.either((100, 0), (1000, 0), (1, 10), (1, 30))
        bits.either((1, 0), (1001, 0), (1, 8), (1, 10))
        bits.either((0, 0), (0, 3), (0, 16), (0, 32))
        bits.take()


def _depth(bits: _Bits) -> int | None:
    if not bits.take():
        return bits.either((8, 0), (10, 0), (12, 0), (1, 6))
    bits.either((32, 0), (16, 0), (24, 0), (1, 6))
    bits.take(4)
    return None


def _extra_channel(bits: _Bits, header: Header) -> None:
    if bits.take():
        header.extra_channels.append(ALPHA)
        return
    kind = bits.enum()
    header.extra_channels.append(kind)
    _depth(bits)
    bits.either((0, 0), (3, 0), (4, 0), (1, 3))
    bits.take(8 * bits.either((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
    if kind == ALPHA:
        header.premultiplied = bool(bits.take())
    elif kind == _SPOT_COLOUR:
        bits.take(64)
    elif kind == _SENSOR_FILTER:
        bits.either((1, 0), (0, 2), (3, 4), (19, 8))


def _colour(bits: _Bits, header: Header, lossy: bool) -> None:
    if bits.take():  # sRGB
        return
    has_profile, space = bits.take(), bits.enum()
    header.grey = space == _GREY
    if has_profile or space == _XYB:
        # libjxl cannot convert lossy data back to a profile's space, and gives linear sRGB.
        header.coding = Coding(curve=1.0) if lossy else None
        return
    white = _coordinates(bits, 2) if bits.enum() == _CUSTOM else D65
    number = 1 if header.grey else bits.enum()
    primaries = _coordinates(bits, 6) if number == _CUSTOM else PRIMARIES.get(number, SRGB)
    curve = 1e7 / bits.take(24) if bits.take() else CURVES.get(bits.enum(), "sRGB")
    header.coding = Coding(primaries, curve, white)


def _coordinates(bits: _Bits, count: int) -> tuple[float, ...]:
    forms = ((0, 19), (1 << 19, 19), (1 << 20, 20), (1 << 21, 21))
    packed = [bits.either(*forms) for _ in range(count)]
    return tuple((-(value + 1) // 2 if value % 2 else value // 2) / 1e6 for value in packed)
