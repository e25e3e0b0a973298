"""A search over plain vectors, with no folder and nothing stored."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Block, Floats, Rows
from ..errors import InvalidError
from ..learning.evidence import Evidence
from ..learning.index import ExactIndex
from ..learning.round import Round
from ..searches.settings import SIGNS, Label, SearchSettings
from ..vectors.vector_file import SideBySide


class LearnerSettings(SearchSettings):
    """Without those that need a collection."""

    text: None = None
    avoid: None = None
    scope: None = None


class ArraySearch:
    def __init__(self, vectors: ArrayLike, settings: LearnerSettings) -> None:
        try:
            array = np.asarray(vectors, np.float32)
        except (TypeError, ValueError) as error:
            raise InvalidError(f"The vectors are not an array of numbers: {error}.") from None
        if array.ndim != 2 or not array.size or not np.isfinite(array).all():
            raise InvalidError("The vectors must be finite numbers, shaped (items, features).")
        self._everything, self._options = np.ones(len(array), bool), settings.options()
        blocks = (Block("model", "model", array.shape[1]),)
        self._index = ExactIndex(SideBySide(blocks, (array,), len(array)), self._everything)
        self.labels: dict[int, Label] = {}
        self.label({})

    def label(self, labels: Mapping[int, Label | None]) -> None:
        for row in labels:
            is_number = isinstance(row, int | np.integer) and not isinstance(row, bool)
            if not (is_number and 0 <= row < len(self._index)):
                raise InvalidError(f"{row!r} is not a row from 0 to {len(self._index) - 1}.")
        merged = {**self.labels, **{int(row): label for row, label in labels.items()}}
        self.labels = {row: label for row, label in sorted(merged.items()) if label}
        signs = {row: SIGNS[label] for row, label in self.labels.items() if SIGNS[label]}
        evidence = Evidence(np.fromiter(signs, np.int64), np.fromiter(signs.values(), np.int64))
        self._round = Round(self._index, evidence, self._options, self._everything)

    def batch(self) -> Rows:
        askable = self._everything.copy()
        askable[list(self.labels)] = False
        return self._round.batch(askable)

    def ranking(self, count: int) -> Rows:
        return self._round.ranking(count)[0]

    def scores(self) -> Floats:
        return self._round.scores(np.flatnonzero(self._everything))
