"""What a search that sorts has learnt, as a function of vectors alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Block, Floats, Mask, Rows
from ...errors import InvalidError
from ..concept import Concept
from ..parallel import in_chunks
from ..space import Points
from .calibration import chances_of
from .names import Names
from .verdicts import NONE, UNSORTED, Sorted


@dataclass(frozen=True, eq=False)
class Sorter:
    """scores(x) = kernel(x, support)·coefficients + trust·the names' shares."""

    basis: Concept  # its space, kernel and support; it scores nothing itself
    coefficients: Floats  # (support, classes + 1)
    names: Names | None
    trust: float
    sharpness: float
    known: Mask  # (classes + 1,): those that a label or a name speaks for

    @property
    def trained(self) -> bool:
        return bool(self.known.any())

    def scores(self, points: Points) -> Floats:
        """(points, classes + 1). Holds a kernel value for each support: give many `in_chunks`."""
        scores = self.basis.kernel(points, self.basis.support) @ self.coefficients
        if self.names:
            scores += self.trust * self.names.shares(points)
        return scores

    def best(self, scores: Floats) -> Rows:
        if not self.trained:
            return np.full(len(scores), UNSORTED)
        best: Rows = np.where(self.known, scores, -np.inf).argmax(axis=1)
        return np.where(best == len(self.known) - 1, NONE, best)

    def confidence(self, scores: Floats, classes: Rows) -> Floats:
        if not self.trained:
            return np.zeros(len(scores), np.float32)
        if len(self.coefficients):
            return chances_of(scores, self.sharpness)[np.arange(len(scores)), classes]
        shares = scores[np.arange(len(scores)), classes] / self.trust  # of the names alone
        return np.minimum(shares + 1 / (len(self.known) - 1), 1, dtype=np.float32)

    def sort(self, rows: Rows, points: Callable[[Rows], Points]) -> Sorted:
        def judge(chunk: slice) -> Floats:
            scores = self.scores(points(rows[chunk]))
            best = self.best(scores)
            return np.stack([best, self.confidence(scores, best)], axis=1, dtype=np.float32)

        classes, confidence = in_chunks(judge, len(rows), 2).T
        return Sorted(rows, classes.astype(np.int64), confidence, np.zeros(len(rows), bool))

    def to_arrays(self) -> dict[str, Floats]:
        arrays = {
            "class_coefficients": self.coefficients,
            "known": self.known,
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
        return cls(basis, coefficients, names, trust, sharpness, read("known", classes + 1) > 0)
