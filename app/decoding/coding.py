"""Colour spaces that a file names by their primaries and curve, rather than by a profile."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Curve = Literal["sRGB", "PQ", "HLG"] | float  # a number is a plain gamma
Reals = NDArray[np.float64]

D65 = (0.3127, 0.3290)
SRGB = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
# By their numbers in ITU-T H.273. Viewers show the other video curves as sRGB, and so do we.
PRIMARIES = {9: (0.708, 0.292, 0.170, 0.797, 0.131, 0.046), 11: _P3, 12: _P3}
CURVES: dict[int, Curve] = {8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}

_PAPER_WHITE_NITS = 203
_HLG_DISPLAY_NITS = 1000
_HIGHLIGHTS_FROM = 0.6


@dataclass(frozen=True)
class Coding:
    primaries: tuple[float, ...] = SRGB  # x and y of red, green and blue
    curve: Curve = "sRGB"
    white: tuple[float, ...] = D65

    @classmethod
    def numbered(cls, primaries: int, curve: int) -> "Coding":
        return cls(PRIMARIES.get(primaries, SRGB), CURVES.get(curve, "sRGB"))

    def as_profile(self) -> bytes | None:
        """An RGB ICC profile that says the same; None for sRGB."""
        if self == Coding():
            return None
        from imagecodecs import cms_profile

        return cms_profile(
            "rgb",
            whitepoint=(*self.white, 1),
            primaries=np.insert(self.primaries, [2, 4, 6], 1).tolist(),
            transferfunction=_to_light(self.curve),
        )


ADOBE_RGB = Coding((0.64, 0.33, 0.21, 0.71, 0.15, 0.06), 2.2)


def _to_light(curve: Curve) -> NDArray[np.float32]:
    """Linear light, from 0 to 1, for each of the 256 codes."""
    code = np.linspace(0, 1, 256)
    if curve == "sRGB":
        light = np.where(code < 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)
    elif curve == "PQ":
        root = code ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.27739
        light = _fit_highlights(10_000 * share)
    elif curve == "HLG":
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = _fit_highlights(_HLG_DISPLAY_NITS * np.where(code < 0.5, code**2 / 3, upper) ** 1.2)
    else:
        light = code**curve
    return light.astype(np.float32)


def _fit_highlights(nits: Reals) -> Reals:
    """Leave ordinary tones as they are, and squeeze all brighter ones in below white."""
    light, room = nits / _PAPER_WHITE_NITS, 1 - _HIGHLIGHTS_FROM
    excess = np.maximum(light - _HIGHLIGHTS_FROM, 0)
    squeezed: Reals = light - excess + room * excess / (room + excess)
    return squeezed
