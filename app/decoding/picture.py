"""What a format's reader is asked for, and what it hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from PIL import Image

from ..errors import UnreadableError
from .coding import Coding
from .files import Bytes
from .metadata import Metadata

Size = tuple[int, int]
Box = tuple[float, float, float, float]

CUT_SHORT = "The file ends before most of its picture. Copy or download it again."
_CHANNELS_TO_A_PIXEL = 5  # CMYK and alpha; more count towards the limit as further pixels


@dataclass(frozen=True)
class Request:
    """The picture, or the box in it, should keep `side` pixels along the side that `fit` picks."""

    max_pixels: int
    side: int
    fit: Callable[[float, float], float] = min
    box: Box | None = None

    def admit(self, width: int, height: int) -> None:
        """Every reader calls this with the header's size, before it decodes anything."""
        if width <= 0 or height <= 0:
            raise UnreadableError("The file's header is damaged: its picture has no size.")
        if width * height > self.max_pixels:
            raise UnreadableError(
                f"The picture is {width:,} × {height:,} pixels, {self.over_the_limit}"
            )

    def admit_layers(self, width: int, height: int, layers: int) -> None:
        """For bands or slices that are all decoded at once."""
        if width * height * layers > _CHANNELS_TO_A_PIXEL * self.max_pixels:
            raise UnreadableError(
                f"The picture's {layers:,} bands or slices together are {self.over_the_limit}"
            )

    @property
    def over_the_limit(self) -> str:
        return (
            f"over the limit of {self.max_pixels / 1e6:g} megapixels. "
            "Raise MORELIKE_MAX_MEGAPIXELS to use it."
        )

    def reduction(self, upright: Size) -> int:
        """How many times smaller a picture of this size may be made."""
        across, down = self.box[2:] if self.box else (1, 1)
        return max(1, int(self.fit(upright[0] * across, upright[1] * down) / self.side))


@dataclass(frozen=True)
class Raster:
    """Decoded pixels, handed over in bands so that a huge picture is never held twice."""

    size: Size
    band: Callable[[int, int], Image.Image]  # from row, to row: L, LA, RGB, RGBA, CMYK or LAB
    unscaled: bool = False  # the bands hold the file's own eight-bit values


@dataclass(frozen=True)
class Stored:
    """A picture as its file has it: not yet turned, nor converted to sRGB."""

    raster: Raster
    size: Size  # the full size, though the raster may be smaller
    identity: Iterable[Bytes]  # lazy: what the file holds of the picture, without its metadata
    metadata: Metadata = field(default_factory=Metadata)
    profile: bytes | Coding | None = None  # bytes are an ICC profile
    pixel_shape: float = 1  # a pixel's height over its width
