"""What a person has told a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Rows
from .regions.source import Regions


@dataclass(frozen=True)
class Example:
    """An upload, or a picture with a box: relevant, but with no label."""

    vector: Floats  # raw, of the whole picture
    regions: Regions | None = None
    boxes: Floats | None = None  # (1, 4)
    cut_out: Floats | None = None  # the raw vector of what the box holds, as a picture of its own
    row: int | None = None  # if it is one of the collection's images


@dataclass(frozen=True)
class Evidence:
    rows: Rows  # sorted; they may lie outside the search's scope, since missing files still teach
    labels: NDArray[np.signedinteger[Any]]  # +1 or −1 for each row
    examples: Sequence[Example] = ()
    phrase: Floats | None = None  # a unit vector in the raw model block's space
    phrase_logit: tuple[float, float] | None = None  # scale and bias, from a cosine to log odds
    avoid: Floats | None = None  # a phrase to steer away from
    boxes: Mapping[int, Floats] = field(default_factory=dict)  # (k, 4) for some relevant rows

    @property
    def example_rows(self) -> Rows:
        return np.array([each.row for each in self.examples if each.row is not None], np.int64)

    @property
    def known_rows(self) -> Rows:
        """Those that have a label, or a start's box. None can stand for a random image."""
        return np.append(self.rows, self.example_rows)

    @property
    def has_boxes(self) -> bool:
        return bool(self.boxes) or any(each.boxes is not None for each in self.examples)

    def only(self, positions: Rows) -> "Evidence":
        kept = np.sort(positions)
        return replace(self, rows=self.rows[kept], labels=self.labels[kept])
