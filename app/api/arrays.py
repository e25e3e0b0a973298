"""The learner and its strategies on plain arrays."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from ..arrays import Floats, Rows
from ..environment import environment_kept
from ..service.arrays import ArraySearch, LearnerSettings
from ..validation import parsed
from .labels import Answer, as_label, at_least_zero


class VectorSearch:
    """A search among the rows of any (items, features) array. Nothing is stored.

    Keywords are the learner's settings, such as `strategy`, `batch_size` or `seed`.
    """

    @environment_kept()
    def __init__(self, vectors: ArrayLike, **settings: Any) -> None:
        self._search = ArraySearch(vectors, parsed(LearnerSettings, **settings))

    def label(self, labels: Mapping[Any, Answer]) -> None:
        """Map each row to True, False or "skip". None takes a label off."""
        self._search.label({row: as_label(answer) for row, answer in labels.items()})

    @environment_kept()
    def batch(self) -> Rows:
        """The rows to label next."""
        return self._search.batch()

    @environment_kept()
    def results(self, count: int = 100) -> Rows:
        """The best rows that are not labelled irrelevant."""
        return self._search.ranking(at_least_zero(count))

    @environment_kept()
    def scores(self) -> Floats:
        """Every row's signed distance from the boundary."""
        return self._search.scores()
