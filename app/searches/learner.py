"""What finding and sorting have in common."""

from typing import Protocol

from ..arrays import Floats, Mask, Rows


class Learner(Protocol):
    """One round's learning: deterministic in the labels and the seed, and worked out when asked."""

    def batch(self, askable: Mask) -> Rows:
        """Return the rows to ask about, out of those that are askable."""
        ...

    def doubts(self) -> tuple[Rows, Floats]:
        """Return the rows whose labels the others speak against, the most doubtful first."""
        ...
