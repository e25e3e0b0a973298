"""Which images an export holds, and what is known of each."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Floats, Rows
from ..catalog.images import Catalog, Image
from ..chunks import chunked
from ..indexing.collection import Collection
from ..learning.cut import Cut, best_first
from ..searches.boxes import Box
from ..searches.labels import Labelled
from ..searches.search import Search
from ..searches.settings import Label
from ..wording import notes
from .presence import Presence

Select = Literal["matches", "top", "marked"]

_PAGE = 1000


@dataclass(frozen=True)
class Found:
    rank: int
    image: Image
    score: float | None  # None for a marked image that has no vectors yet
    chance: float | None  # None from a concept file that carries no chances
    label: Label | None  # a person's
    prediction: Label | None  # the learner's; None while it has nothing to go on

    @property
    def paths(self) -> list[str]:
        """The files that travel together."""
        return [self.image.path, *self.image.companions]


@dataclass(frozen=True)
class Selection:
    """Fixed when it is made, so that labels given during a download do not change it."""

    rows: Rows
    scores: Floats
    chances: Floats | None
    labels: Mapping[int, Label]
    cut: Cut | None  # None while nothing is predicted
    files: Presence
    proposed: Callable[[Rows], list[Box | None]] = lambda rows: [None] * len(rows)

    @classmethod
    def of(
        cls,
        ranked: tuple[Rows, Floats],
        chances: Callable[[Rows, Floats], Floats] | None,
        labels: Mapping[int, Label],
        cut: Cut | None,
        files: Presence,
    ) -> "Selection":
        rows, scores = ranked
        kept = files.keep(rows)
        rows, scores = rows[kept], scores[kept]
        return cls(rows, scores, chances(rows, scores) if chances else None, labels, cut, files)

    @cached_property
    def marked(self) -> int:
        """How many of them a person marked relevant. The others are the learner's."""
        relevant = [row for row, label in self.labels.items() if label == "relevant"]
        return int(np.count_nonzero(np.isin(self.rows, relevant)))

    @property
    def expected_wrong(self) -> float | None:
        return None if self.chances is None else float(np.sum(1 - self.chances, dtype=np.float64))

    @property
    def missing(self) -> list[str]:
        """The paths of the images that it would hold, had their files not gone."""
        return sorted(self.files.missing.values())

    def pages(self) -> Iterator[list[Found]]:
        return chunked(self.each(), _PAGE)

    def with_boxes(self) -> Iterator[tuple[Found, Box | None]]:
        """Yield each image with the region that the learner proposes, or None for the whole."""
        for page in self.pages():
            rows = np.array([found.image.row for found in page], np.int64)
            yield from zip(page, self.proposed(rows), strict=True)

    def each(self) -> Iterator[Found]:
        scored = ~np.isnan(self.scores)
        above = np.zeros(len(self.rows), dtype=bool)
        if self.cut:
            above[scored] = self.cut.above(self.rows[scored], self.scores[scored])
        for at, image in enumerate(self.files.images(self.rows)):
            score = float(self.scores[at])
            prediction: Label = "relevant" if above[at] else "irrelevant"
            yield Found(
                at + 1,
                image,
                None if math.isnan(score) else score,
                None if self.chances is None else float(self.chances[at]),
                self.labels.get(image.row),
                prediction if self.cut and scored[at] else None,
            )


def select_from(search: Search, collection: Collection, select: Select, k: int = 0) -> Selection:
    cut = search.cut if search.round.concept.trained else None
    if select == "top":
        search.require_trained()
        rows, scores = search.ranking(k)
        # The best k that exist: a file that has just gone gives its place to the next.
        while True:
            files = Presence(collection, search.scope)
            top = Selection.of(best_first(rows, scores), search.chances, search.labels, cut, files)
            if len(top.rows) >= k or len(rows) >= search.total:
                return replace(top, proposed=search.proposed)
            rows, scores = search.ranking(len(rows) + k - len(top.rows))
    ranked = search.matches if select == "matches" else search.scored_relevant()
    files = Presence(collection, search.scope)
    selection = Selection.of(ranked, search.chances, search.labels, cut, files)
    return replace(selection, proposed=search.proposed)


def training_labels(search: Search) -> list[Labelled]:
    """Return the labels of either class, the oldest first."""
    return [entry for entry in search.labelled[::-1] if entry.label != "skip"]


def training_images(search: Search, collection: Collection) -> tuple[list[Labelled], Presence]:
    """Return those of the `training_labels` whose images have files."""
    entries = training_labels(search)
    files = Presence(collection, search.scope, anywhere=True)
    kept = files.keep(np.array([entry.row for entry in entries], np.int64))
    return [entries[at] for at in kept], files


def labelled_images(search: Search, catalog: Catalog) -> Iterator[tuple[Image, Label, int]]:
    """Yield every label with its round, the oldest first, in the search's scope or not."""
    entries = search.labelled[::-1]
    for start in range(0, len(entries), _PAGE):
        page = entries[start : start + _PAGE]
        for entry, image in zip(page, catalog.images(e.row for e in page), strict=True):
            yield search.scope.shown(image), entry.label, entry.round


def say_whose(selection: Selection, backed: bool) -> None:
    """Before anything is done with images that nobody has looked at."""
    marked, wrong = selection.marked, selection.expected_wrong
    predicted = len(selection.rows) - marked
    whose = f"Marked by you: {marked:,}. Chosen by the model: {predicted:,}."
    if not predicted:
        notes.info(whose)
    elif wrong is None:
        notes.warning(f"{whose} This concept file cannot tell how many are wrong.")
    else:
        basis = "which an audit backs" if backed else "an estimate that no audit backs yet"
        notes.warning(f"{whose} Expected to be wrong: about {wrong:,.0f}, {basis}.")
