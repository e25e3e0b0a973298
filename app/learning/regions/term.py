"""The regions' part in a concept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Rows
from ...errors import InvalidError
from ..parallel import in_parallel
from .boxes import outlines
from .source import RegionSource

_SOFTNESS = 0.4  # in standard deviations: a second region near the best adds a little
_VECTORS_AT_ONCE = 2500
_LEAST_OUTLINED_SHARE = 0.15
_BACKGROUND = 0.7  # how far an outline avoids it, in standard deviations


@dataclass(frozen=True, eq=False)
class RegionTerm:
    """score = whole_weight·(the whole image's score) + weight·(its pooled response) + bias.

    That has the mean and spread of the whole images' scores, which an image without regions keeps.
    """

    direction: Floats  # (size,), in the raw space of the model's vectors
    share: float  # how far the concept is about a part, from 0 to 1
    whole_weight: float
    weight: float
    bias: float
    only_detected: bool  # it was learnt on a detector's boxes alone

    def responses(self, source: RegionSource, rows: Rows) -> Floats:
        """Each row's pooled response, or NaN."""

        def respond(some: Rows) -> Floats:
            regions = source.read(some, self.direction)
            return pooled(regions.values, regions.owners, len(some))

        return np.concatenate(list(in_parallel(respond, _in_pieces(source, rows))))

    def proposed(self, source: RegionSource, rows: Rows) -> Floats:
        """Return the (n, 4) boxes that earned the rows their scores: NaN for a whole image."""
        boxes, known = np.full((len(rows), 4), np.nan, np.float32), rows < len(source.counts)
        if self.share < _LEAST_OUTLINED_SHARE and not self.only_detected:
            return boxes
        direction = self.direction - (
            _BACKGROUND * source.sample.background if source.sample else 0
        )

        def outline(some: Rows) -> Floats:
            return outlines(source.read(some, direction), len(some))

        boxes[known] = np.concatenate(list(in_parallel(outline, _in_pieces(source, rows[known]))))
        return boxes

    def scores(self, whole: Floats, responses: Floats) -> Floats:
        mixed = self.whole_weight * whole + self.weight * responses + self.bias
        return np.where(np.isnan(responses), whole, mixed)

    def to_arrays(self) -> dict[str, Floats]:
        weights = [self.share, self.whole_weight, self.weight, self.bias, self.only_detected]
        return {"region_direction": self.direction, "region_weights": np.array(weights, "f4")}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], size: int) -> "RegionTerm | None":
        if "region_direction" not in arrays:
            return None
        direction = arrays["region_direction"]
        weights = arrays.get("region_weights", np.empty(0))
        is_finite = np.isfinite(direction).all() and np.isfinite(weights).all()
        if (direction.shape, weights.shape) != ((size,), (5,)) or not is_finite:
            raise InvalidError(f"The concept's regions need {size} finite numbers, and 5 weights.")
        share, whole_weight, weight, bias, only_detected = weights.tolist()
        return cls(direction, share, whole_weight, weight, bias, bool(only_detected))


def pooled(responses: Floats, owners: Rows, images: int) -> Floats:
    """A soft maximum for each image, or NaN. It is a mean, so that many regions give no edge."""
    result = np.full(images, np.nan, np.float32)
    if len(owners):
        starts = np.flatnonzero(np.append(True, owners[1:] != owners[:-1]))
        result[owners[starts]] = np.maximum.reduceat(responses, starts)
        sums = np.add.reduceat(np.exp((responses - result[owners]) / _SOFTNESS), starts)
        result[owners[starts]] += _SOFTNESS * np.log(sums / np.diff(starts, append=len(owners)))
    return result


def _in_pieces(source: RegionSource, rows: Rows) -> list[Rows]:
    """Split rows so that each piece has about as many regions."""
    pieces = np.cumsum(source.counts[rows]) // _VECTORS_AT_ONCE
    return np.split(rows, np.flatnonzero(np.diff(pieces)) + 1)
