"""What comparing two pictures for duplicates can find."""

from enum import IntEnum, IntFlag
from typing import NamedTuple


class Likeness(IntEnum):
    UNRELATED = 0
    CHANGED = 1  # one view, with something else in it
    DOUBTFUL = 2  # a copy, unless the two are from a fixed camera
    COPY = 3
    IDENTICAL = 4  # the same stored pixels, with other metadata


class Flaw(IntFlag):
    """What a copy has suffered, as seen beside another. The greater is the worse."""

    ENLARGED = 1
    BRIGHTENED = 2
    FRAMED = 4
    CROPPED = 8
    WATERMARKED = 16


class Verdict(NamedTuple):
    likeness: Likeness
    first: int = 0  # its flaws
    second: int = 0
    apart: float = 0  # their mean difference in levels, outside any watermark or change

    @property
    def is_duplicate(self) -> bool:
        return self.likeness >= Likeness.DOUBTFUL

    @property
    def is_marked(self) -> bool:
        return bool((self.first | self.second) & Flaw.WATERMARKED)

    def plus(self, flaw: Flaw, more_in_first: float, least: float = 0) -> "Verdict":
        """Give a flaw to the one that has more of it, by a margin."""
        first, second = (flaw * bool(more > least) for more in (more_in_first, -more_in_first))
        return self._replace(first=self.first | first, second=self.second | second)
