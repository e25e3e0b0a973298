"""Which images an export holds, and what is known of each."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...arrays import Floats, Rows
from ...library.catalog import Catalog, Image
from ..choices import Label
from ..search import Search

Select = Literal["matches", "top", "marked"]

_PAGE = 1000


@dataclass(frozen=True)
class Found:
    rank: int
    image: Image
    score: float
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
    labels: Mapping[int, Label]
    cut: float | None  # None while nothing is predicted

    def pages(self, catalog: Catalog) -> Iterator[list[Found]]:
        for start in range(0, len(self.rows), _PAGE):
            images = catalog.images(self.rows[start : start + _PAGE].tolist())
            scores = self.scores[start : start + _PAGE].tolist()
            yield [
                Found(rank, image, score, self.labels.get(image.row), self._predict(score))
                for rank, (image, score) in enumerate(zip(images, scores, strict=True), start + 1)
            ]

    def each(self, catalog: Catalog) -> Iterator[Found]:
        for page in self.pages(catalog):
            yield from page

    def _predict(self, score: float) -> Label | None:
        if self.cut is None:
            return None
        return "relevant" if score > self.cut else "irrelevant"


def select_from(search: Search, select: Select, k: int = 0) -> Selection:
    cut = search.session.choices.cut if search.round.concept.trained else None
    if select == "top":
        return Selection(*best_first(*search.ranking(k)), search.labels, cut)
    marked = np.sort(search.rows_labelled("relevant"))
    rows, scores = marked, search.round.scores(marked)
    if select == "matches" and cut is not None:
        # Every image is scored: a compressed index could miss some that are just above the cut.
        undecided = search.allowed.copy()
        undecided[search.rows_labelled("relevant", "irrelevant")] = False
        more, more_scores = above(cut, search.round.scores, np.flatnonzero(undecided))
        rows, scores = np.concatenate([rows, more]), np.concatenate([scores, more_scores])
    return Selection(*best_first(rows, scores), search.labels, cut)


def above(cut: float, score: Callable[[Rows], Floats], rows: Rows) -> tuple[Rows, Floats]:
    scores = score(rows)
    kept = scores.astype(np.float64) > cut
    return rows[kept], scores[kept]


def best_first(rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
    order = np.argsort(-scores, kind="stable")
    return rows[order], scores[order]


def labelled_images(search: Search, catalog: Catalog) -> Iterator[tuple[Image, Label, int]]:
    """Yield every label with its round, the oldest first, in the search's scope or not."""
    entries = search.labelled[::-1]
    for start in range(0, len(entries), _PAGE):
        page = entries[start : start + _PAGE]
        for entry, image in zip(page, catalog.images(e.row for e in page), strict=True):
            yield image, entry.label, entry.round
