"""The eight ways to turn and mirror a picture, and what each does to a box on it."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from .picture import Box

_DECIMALS = 9  # so that turning back gives the same box


class Turn(NamedTuple):
    swaps: bool = False  # x with y, and then
    mirrors: bool = False
    flips: bool = False

    @classmethod
    def to_upright(cls, orientation: int) -> "Turn":
        """From the pixels as they are stored, under this EXIF orientation."""
        return cls(orientation >= 5, orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8))

    def of_pixels(self, grey: NDArray[Any]) -> NDArray[Any]:
        swapped = grey.T if self.swaps else grey
        return swapped[:: -1 if self.flips else 1, :: -1 if self.mirrors else 1]

    def of_box(self, box: Box) -> Box:
        x, y, width, height = box
        if self.swaps:
            x, y, width, height = y, x, height, width
        x, y = _opposite(x, width) if self.mirrors else x, _opposite(y, height) if self.flips else y
        return x, y, width, height


def _opposite(start: float, size: float) -> float:
    return min(max(round(1 - start - size, _DECIMALS), 0.0), 1 - 10.0**-_DECIMALS)
