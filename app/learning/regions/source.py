"""A collection's regions as a round sees them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ...arrays import Floats, Mask, Rows

if TYPE_CHECKING:
    from .sample import RegionSample


@dataclass(frozen=True, eq=False)
class Regions:
    """Those of some images, each image's together. An image may have any number, or none."""

    owners: Rows  # (m,), rising: the images' positions among those asked for
    values: Floats  # (m, size) vectors, or (m,) their responses: products with one direction
    boxes: Floats  # (m, 4): x, y, width and height, in fractions of the upright image
    detected: Mask  # (m,): a detector's box

    @classmethod
    def of_one(cls, vectors: Floats, boxes: Floats) -> "Regions":
        return cls(np.zeros(len(boxes), np.int64), vectors, boxes, np.zeros(len(boxes), bool))

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, which: Rows | Mask | slice) -> "Regions":
        return Regions(*(array[which] for array in vars(self).values()))

    def __add__(self, other: "Regions") -> "Regions":
        """Further regions of the same images."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        both = Regions(*map(np.concatenate, pairs))
        return both[np.argsort(both.owners, kind="stable")]

    def by_image(self, images: int) -> list["Regions"]:
        starts = np.searchsorted(self.owners, np.arange(images + 1)).tolist()
        return [self[start:end] for start, end in pairwise(starts)]


class RegionSource(Protocol):
    """One for each state of a collection: shared by all searches, thread-safe and read-only."""

    @property
    def counts(self) -> Rows:
        """How many regions each row has."""
        ...

    @property
    def always_scored(self) -> Mask:
        """The rows that need not be on a shortlist."""
        ...

    @property
    def sample(self) -> "RegionSample | None":
        """None while too few images have regions to measure them by."""
        ...

    def read(self, rows: Rows, direction: Floats | None = None) -> Regions:
        """With a direction, the values are responses, which cost far less than vectors."""
        ...
