"""What a search that sorts has learnt, as a function of vectors alone."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Block, Floats, Mask, Rows
from ...errors import InvalidError
from ..concept import Concept
from ..parallel import in_chunks
from ..space import Points
from .calibration import Calibration
from .names import Names
from .verdicts import NONE, UNSORTED, Sorted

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
    calibration: Calibration
    labelled: Mask  # (classes + 1,)

    @property
    def known(self) -> Mask:
        return known_columns(self.labelled, self.names, self.trust)

    @property
    def trained(self) -> bool:
        return bool(self.known.any())

    def judge(self, points: Points) -> Judged:
        """Holds a kernel value for each point and support: give many `in_chunks`."""
        kernel = self.basis.kernel(points, self.basis.support)
        scores = kernel @ self.coefficients
        if self.names:
            scores += self.trust * (shares := self.names.shares(points))
        if len(self.coefficients):
            known = np.where(self.known, scores, -np.inf)
            confidence = self.calibration.confidence(known, kernel.max(axis=1))
        elif self.names:
            confidence = shares.max(axis=1) + 1 / len(self.names.offsets)
        else:
            confidence = np.zeros(len(points), np.float32)
        return Judged(scores, self.best(scores), confidence.clip(0, 1))

    def best(self, scores: Floats) -> Rows:
        if not self.trained:
            return np.full(len(scores), UNSORTED)
        best: Rows = np.where(self.known, scores, -np.inf).argmax(axis=1)
        return np.where(best == len(self.known) - 1, NONE, best)

    def concepts(self, place: int) -> list[Concept]:
        """What ranks images by a known column, for an index: its labels, and its name."""
        found = []
        if self.labelled[place]:
            found.append(replace(self.basis, coefficients=self.coefficients[:, place]))
        if self.names and place != NONE:
            found.append(self.names.concept(place, self.basis))
        return found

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
            "calibration": astuple(self.calibration),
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
        trust, calibration = float(read("trust")), Calibration(*read("calibration", 3).tolist())
        labelled = read("labelled", classes + 1) > 0
        return cls(basis, coefficients, names, trust, calibration, labelled)


def known_columns(labelled: Mask, names: Names | None, trust: float) -> Mask:
    """Those that a label, or a name that is trusted, speaks for."""
    if names and trust > _LEAST_TRUST:
        return np.append(np.ones(len(labelled) - 1, bool), labelled[NONE])
    return labelled
