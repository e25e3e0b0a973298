"""What a person has told a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Rows
from .regions.source import Regions

# An example's regions, with the (k, 4) boxes that a person drew on it, if any.
ExampleRegions = tuple[Regions, Floats | None]


@dataclass(frozen=True)
class Evidence:
    rows: Rows  # sorted; they may lie outside the search's scope, since missing files still teach
    labels: NDArray[np.signedinteger[Any]]  # +1 or −1 for each row
    examples: Floats | None = None  # raw vectors of uploads and boxes: relevant, but no rows
    phrase: Floats | None = None  # a unit vector in the raw model block's space
    phrase_logit: tuple[float, float] | None = None  # scale and bias, from a cosine to log odds
    avoid: Floats | None = None  # a phrase to steer away from
    boxes: Mapping[int, Floats] = field(default_factory=dict)  # (k, 4) for some relevant rows
    example_regions: Sequence[ExampleRegions | None] = ()  # of the first examples

    def only(self, positions: Rows) -> "Evidence":
        kept = np.sort(positions)
        return replace(self, rows=self.rows[kept], labels=self.labels[kept])
