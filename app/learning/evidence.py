"""What a person has told a search."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Rows


@dataclass(frozen=True)
class Evidence:
    rows: Rows  # sorted; they may lie outside the search's scope, since missing files still teach
    labels: NDArray[np.signedinteger[Any]]  # +1 or −1 for each row
    examples: Floats | None = None  # raw vectors of uploads and boxes: relevant, but no rows
    phrase: Floats | None = None  # a unit vector in the raw model block's space
    phrase_logit: tuple[float, float] | None = None  # scale and bias, from a cosine to log odds

    def only(self, positions: Rows) -> "Evidence":
        kept = np.sort(positions)
        return replace(self, rows=self.rows[kept], labels=self.labels[kept])
