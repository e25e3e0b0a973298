"""Images, each with its class, how sure that is, and who said so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Mask, Rows

NONE = -1  # "none of these", which is also the last column
UNSORTED = -2  # nothing speaks for any class yet


def turns(classes: Rows) -> Rows:
    """Number the members of each class from 0. The classes must be in ascending order."""
    return np.arange(len(classes)) - np.searchsorted(classes, classes)


@dataclass(frozen=True, eq=False)
class Sorted:
    rows: Rows
    classes: Rows  # places in the list of names, NONE or UNSORTED
    confidence: Floats  # the chance that the class is right: 1 for a person's
    by_person: Mask

    @classmethod
    def given(cls, rows: Rows, classes: Rows) -> "Sorted":
        return cls(rows, classes, np.ones(len(rows), np.float32), np.ones(len(rows), bool))

    @classmethod
    def joined(cls, some: Sequence["Sorted"]) -> "Sorted":
        return cls(*map(np.concatenate, zip(*(vars(each).values() for each in some), strict=True)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Rows | Mask | slice) -> "Sorted":
        return Sorted(*(column[which] for column in vars(self).values()))
