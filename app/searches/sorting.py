"""A search that sorts, at one moment: its classes, and each image's."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..errors import ConflictError, DamagedError, InvalidError
from ..learning.cut import Cut
from ..learning.index import fit_space
from ..learning.round import Round
from ..learning.sorting.learner import ClassEvidence
from ..learning.sorting.round import SortingRound
from ..learning.sorting.source import Projected
from ..learning.sorting.verdicts import NONE, Sorted
from ..learning.space import Space
from ..vectors.crops import CropVectors
from ..vectors.further_regions import FurtherRegions
from ..vectors.snapshots import Snapshot
from .boxes import Box
from .classes import Classes
from .search import Search
from .settings import Label, SearchSettings

_NAMES_NEEDED_UNTIL = 10  # labels a class. Past that they add nothing, and take time to embed
_SETTINGS = {
    "name",
    "strategy",
    "batch_size",
    "seed",
    "scope",
    "bursts",
    "kernel_width",
    "learn_weights",
}
_STRATEGIES = ("informative", "random")
_CROP_SPACES: WeakKeyDictionary[FurtherRegions, Space] = WeakKeyDictionary()


class Sorting(Search):
    """A class is the label `relevant` with the class's name. "None of these" is `irrelevant`."""

    def __init__(
        self,
        *search: Any,
        phrases: Callable[[list[str]], Floats | None],
        trigger: Callable[[int], list[int]],
    ) -> None:
        super().__init__(*search)
        self._phrases, self._trigger = phrases, trigger
        self._learner: SortingRound | None = None
        self._frames: dict[int, list[int]] = {}

    @property
    def class_list(self) -> Classes:
        assert self.record.classes is not None
        return self.record.classes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.class_list.names

    def name_of(self, place: int) -> str | None:
        return self.classes[place] if place >= 0 else None

    def place_of(self, name: str) -> int:
        classes = self.class_list
        return classes.places.get(classes.meant_by(name), NONE) if name.strip() else NONE

    @property
    def learner(self) -> SortingRound:
        with self._lock:
            if self._learner is None:
                if self.snapshot.damage:
                    raise DamagedError(self.snapshot.damage)
                options, index = self.settings.options(), self.snapshot.index
                crops = _crops(self.snapshot) if self.by_crops else None
                undecided = self.allowed.copy()
                undecided[self.given_in_results.rows] = False
                self._learner = SortingRound(index, self._evidence(), options, undecided, crops)
            return self._learner

    @property
    def by_crops(self) -> bool:
        """Limited to a detector's boxes, it looks at those and not at the whole images."""
        is_limited = self.settings.options().only_detected and self.snapshot.has("model")
        return is_limited and bool(CropVectors(self.snapshot).cropped.any())

    def round_with(self, labels: Mapping[int, Label | None]) -> Round:
        raise ConflictError(
            "This search sorts into classes, and that is only for a search that finds matches."
        )

    @cached_property
    def cut(self) -> Cut:
        return Cut(0)

    def proposed(self, rows: Iterable[int]) -> list[Box | None]:
        return [None for _ in rows]

    def frames(self, row: int) -> list[int]:
        """Return a batch image's trigger in time order, or nothing if it is alone."""
        self.batch()
        return self._frames[row] if len(self._frames[row]) > 1 else []

    def _choose(self, askable: Mask) -> Rows:
        """One image stands for its trigger, so a second of those makes way for another."""
        askable, shown, size = askable.copy(), set[int](), self.settings.batch_size
        while len(self._frames) < size and askable.any():
            for row in self.learner.batch(askable).tolist():
                if askable[row] and len(self._frames) < size:
                    frames = self._trigger(row) if self.settings.bursts else [row]
                    frames = [r for r in frames if r < len(askable) and self.allowed[r]]
                    self._frames[row] = [r for r in frames if r not in shown]
                    shown.update(frames)
                    askable[frames] = False
        return np.fromiter(self._frames, np.int64)

    @cached_property
    def class_names(self) -> dict[int, str]:
        return {entry.row: entry.class_name for entry in self.labelled if entry.class_name}

    @cached_property
    def given(self) -> Sorted:
        """What a person said, in the scope or not, by ascending row."""
        places = self.class_list.places
        said = [entry for entry in self.labelled if entry.label != "skip"]
        rows = np.array([entry.row for entry in said], np.int64)
        classes = np.array([places.get(entry.class_name or "", NONE) for entry in said], np.int64)
        return Sorted.given(rows, classes)[np.argsort(rows)]

    @cached_property
    def given_in_results(self) -> Sorted:
        given = self.given[self.given.rows < len(self.allowed)]
        return given[self.allowed[given.rows]]

    @property
    def marked_outside(self) -> int:
        return int(np.count_nonzero(~self.scope.covers(self.given.rows)))

    def rows_given(self, name: str | None, taken_for: str | None) -> set[int]:
        """The rows labelled with a class, that the model takes for one. "" is none of these."""
        rows, given = self.given.rows, self.given.classes
        if taken_for is not None:
            review = self.learner.review
            fits = review.taken_for == self.place_of(taken_for)
            rows, given = review.rows[fits], review.given[fits]
        return set((rows if name is None else rows[given == self.place_of(name)]).tolist())

    def sorted(self) -> Sorted:
        """Every image in scope by row, even labelled ones that lack a file or vectors."""
        return self._sorted

    @cached_property
    def _sorted(self) -> Sorted:
        given = self.given[self.scope.covers(self.given.rows)]
        every = Sorted.joined([given, *self.learner.samples()])
        return every[np.argsort(every.rows)]

    def _evidence(self) -> ClassEvidence:
        described = self.snapshot.described
        if self.by_crops:
            described = described & CropVectors(self.snapshot).cropped
        given = self.given[self.given.rows < len(described)]
        given, count = given[described[given.rows]], len(self.classes)
        named: Rows = given.classes[given.classes != NONE]
        needs_names = len(np.unique(named)) < count or len(named) < _NAMES_NEEDED_UNTIL * count
        texts = [name.replace("_", " ") for name in self.classes]
        phrases = self._phrases(texts) if needs_names and count > 1 else None
        return ClassEvidence(given.rows, given.classes, count, phrases)


def _crops(snapshot: Snapshot) -> Projected:
    assert snapshot.further is not None
    vectors = CropVectors(snapshot)
    if snapshot.further not in _CROP_SPACES:
        _CROP_SPACES[snapshot.further] = fit_space(vectors, np.flatnonzero(vectors.cropped))
    return Projected(vectors, _CROP_SPACES[snapshot.further])


def check_settings(settings: SearchSettings) -> None:
    """Refuse those that would do nothing in a search that sorts."""
    for name, field in SearchSettings.model_fields.items():
        if name not in _SETTINGS and getattr(settings, name) not in ("", field.default):
            raise InvalidError(f"{name} is a setting of a search that finds, and this one sorts.")
    if settings.strategy not in _STRATEGIES:
        raise InvalidError(f"A search that sorts has the strategies {' and '.join(_STRATEGIES)}.")
