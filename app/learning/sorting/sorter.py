"""What a search that sorts has learnt, as a function of vectors alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Block, Floats, Mask, Rows
from ...errors import InvalidError
from ..concept import Concept
from ..parallel import in_chunks
from ..space import Points
from .calibration import chances_of
from .names import Names
from .verdicts import NONE, UNSORTED, Sorted

# The score of a class without a label, for an image that is like no labelled one. It falls
# with the share of such classes, to this power.
_NOVELTY, _FALLING = 0.9, 0.25
_NONE_HALVED_BY = 20  # labels, of which none was "none of these"
_LEAST_TRUST = 0.1


class Judged(NamedTuple):
    scores: Floats  # (points, classes + 1)
    classes: Rows
    confidence: Floats


@dataclass(frozen=True, eq=False)
class Sorter:
    """scores(x) = kernel(x, support)·coefficients + trust·the names' shares."""

    basis: Concept  # its space, kernel and support; it scores nothing itself
    coefficients: Floats  # (support, classes + 1)
    names: Names | None
    trust: float
    sharpness: float
    labelled: Mask  # (classes + 1,)

    @property
    def known(self) -> Mask:
        """The columns that a label, or a name that is trusted, speaks for."""
        return self.labelled | (self._sought & bool(self.names and self.trust > _LEAST_TRUST))

    @property
    def _sought(self) -> Mask:
        return np.append(~self.labelled[:NONE], False)

    @property
    def trained(self) -> bool:
        return bool(self.known.any())

    @property
    def _novelties(self) -> Floats:
        """Each column's score for an image that is like no labelled one."""
        novelties = self._sought * _NOVELTY * float(self._sought.mean()) ** _FALLING
        if not self.labelled[NONE]:
            novelties[NONE] = 1 / (1 + (len(self.coefficients) / _NONE_HALVED_BY) ** 2)
        return np.asarray(novelties, np.float32)

    def judge(self, points: Points) -> Judged:
        """Holds a kernel value for each point and support: give many `in_chunks`."""
        kernel = self.basis.kernel(points, self.basis.support)
        scores = kernel @ self.coefficients
        if self.names:
            scores += self.trust * (shares := self.names.shares(points))
        if len(self.coefficients):
            novelty = np.outer(1 - kernel.max(axis=1), self._novelties)
            chances = chances_of(scores + novelty, self.sharpness)
        else:
            chances = shares + 1 / len(self.names.offsets) if self.names else scores
        best = self.best(scores)
        return Judged(
            scores, best, chances[np.arange(len(best)), np.maximum(best, NONE)].clip(0, 1)
        )

    def best(self, scores: Floats) -> Rows:
        if not self.trained:
            return np.full(len(scores), UNSORTED)
        best: Rows = np.where(self.known, scores, -np.inf).argmax(axis=1)
        return np.where(best == len(self.known) - 1, NONE, best)

    def sort(self, rows: Rows, points: Callable[[Rows], Points]) -> Sorted:
        def judge(chunk: slice) -> Floats:
            return np.stack(self.judge(points(rows[chunk]))[1:], axis=1, dtype=np.float32)

        classes, confidence = in_chunks(judge, len(rows), 2).T
        return Sorted(rows, classes.astype(np.int64), confidence, np.zeros(len(rows), bool))

    def to_arrays(self) -> dict[str, Floats]:
        arrays = {
            "class_coefficients": self.coefficients,
            "labelled": self.labelled,
            "trust": self.trust,
            "sharpness": self.sharpness,
        } | (vars(self.names) if self.names else {})
        own = {name: np.asarray(value, np.float32) for name, value in arrays.items()}
        return self.basis.to_arrays() | own

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Floats], blocks: tuple[Block, ...], classes: int
    ) -> "Sorter":
        def read(name: str, *shape: int) -> Floats:
            array = arrays.get(name)
            if array is None or array.shape != shape or not np.isfinite(array).all():
                raise InvalidError(f"The concept's '{name}' does not fit its {classes} classes.")
            return array

        basis, names = Concept.from_arrays(arrays, blocks), None
        if "directions" in arrays:
            names = Names(read("directions", classes, blocks[-1].size), read("offsets", classes))
        coefficients = read("class_coefficients", len(basis.support), classes + 1)
        trust, sharpness = float(read("trust")), float(read("sharpness"))
        return cls(basis, coefficients, names, trust, sharpness, read("labelled", classes + 1) > 0)
