"""What decoding needs of a file's metadata. Damage in it never costs a picture."""

from dataclasses import dataclass

from PIL import Image
from PIL.ExifTags import IFD, Base

from .exif import Directory
from .xmp import xmp_properties

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_NOT_SRGB = 0xFFFF
_INTEROPERABILITY = 1


@dataclass(frozen=True)
class Metadata:
    orientation: int = 1  # as in EXIF
    adobe_rgb: bool = False  # cameras say so in EXIF, and embed no profile
    size: tuple[object, object] = (None, None)  # before any turn, as EXIF has it

    def upright_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.orientation >= 5 else size

    def upright(self, image: Image.Image) -> Image.Image:
        turn = _TURNS.get(self.orientation)
        return image if turn is None else image.transpose(turn)


def read_metadata(exif: bytes | None, xmp: bytes | str | None = None) -> Metadata:
    """Read an EXIF block and an XMP packet, either of which may be absent."""
    main = Directory.of(exif)
    tags = main.inner(IFD.Exif)
    return Metadata(
        orientation=orientation_of(main.number(Base.Orientation), xmp),
        adobe_rgb=tags.number(Base.ColorSpace) == _NOT_SRGB
        and tags.inner(IFD.Interop).data(_INTEROPERABILITY).startswith(b"R03"),
        size=(tags.number(Base.ExifImageWidth), tags.number(Base.ExifImageHeight)),
    )


def orientation_of(tag: object, xmp: object) -> int:
    """The EXIF tag comes first, then XMP."""
    packet = xmp.encode() if isinstance(xmp, str) else xmp
    if not tag and isinstance(packet, bytes) and b"Orientation" in packet:
        tag = next(iter(xmp_properties(packet).get("tiff:Orientation", ())), None)
    return next((number for number in _TURNS if tag in (number, str(number))), 1)
