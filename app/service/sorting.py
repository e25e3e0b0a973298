"""The use cases that only a search that sorts has: its classes, and how they are confused."""

from collections import Counter
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from ..errors import ConflictError
from ..exports.listings import as_csv
from ..learning.sorting.verdicts import NONE, UNSORTED, Sorted, turns
from ..searches.classes import ClassChange, ClassName, names_in
from ..searches.labels import clock
from ..searches.new_labels import NewLabel
from ..searches.search import Search
from ..searches.settings import Input, Key, PathText
from ..searches.sorting import Sorting
from ..searches.sorting_results import tally
from ..searches.sorting_start import ClassSources, first_labels
from .searches import COVERS, SearchState
from .shapes import ClassOf, Page, UseCases

__all__ = [
    "ChangeOfClasses",
    "ClassCounts",
    "ClassName",
    "Classifying",
    "Confusion",
    "FromFolders",
    "as_csv",
    "names_in",
]

Exact = Annotated[
    bool, Field(description="Sort all of a large collection first, instead of a sample.")
]


class ChangeOfClasses(ClassChange):
    key: Key = None


class FromFolders(Input):
    parent: PathText = Field(default="", description="The folder whose subfolders are classes.")
    key: Key = None


class ClassesChanged(SearchState):
    made_round: int | None = Field(description="The id by which to undo it, if anything changed.")


class ClassCount(BaseModel):
    name: str | None
    labelled: int = Field(description="Images in scope to which a person gave it.")
    predicted: int
    total: int
    covers: list[str] = Field(description="The ids of a few typical images, the labelled first.")


class ClassCounts(Page[ClassCount]):
    none: ClassCount = Field(description="None of these.")
    unsorted: int = Field(description="Images for which nothing speaks for any class yet.")
    estimated: bool = Field(description="`predicted` and `total` come from a sample.")


class Confusion(BaseModel):
    """Null stands for none of these."""

    class_name: ClassOf
    taken_for: str | None = Field(description="The model's class, had the image no label.")
    count: int


class Classifying(UseCases):
    def require_new_name(self, name: str) -> None:
        """For whoever will find a search by its name again, which fails once two have it."""
        if name and self._searches.store.called(name):
            raise ConflictError(
                f"There is a search called {name!r} already. Choose another name, or carry on "
                "with that one: `morelike classes --from-folders` labels its new pictures."
            )

    def list_classes(self, search_id: str, exact: Exact = False) -> ClassCounts:
        """Every class in order, with the number of its images."""
        search = as_sorting(self._searches.open(search_id))
        counts, covers = tally(search, exact), _covers(search)

        def count(place: int) -> ClassCount:
            labelled, predicted = int(counts.labelled[place]), int(counts.predicted[place])
            return ClassCount(
                name=search.name_of(place),
                labelled=labelled,
                predicted=predicted,
                total=labelled + predicted,
                covers=covers.get(place, []),
            )

        return ClassCounts(
            items=[count(place) for place in range(len(search.classes))],
            total=len(search.classes),
            none=count(NONE),
            unsorted=int(counts.predicted[UNSORTED]),
            estimated=counts.estimated,
        )

    def change_classes(self, search_id: str, body: ChangeOfClasses) -> ClassesChanged:
        """Rename, add, merge or remove classes. It is one round, to undo."""
        searches = self._searches
        as_sorting(searches.open(search_id))
        applied = searches.change_classes(search_id, body, body.key)
        return ClassesChanged.of(searches, searches.open(search_id), made_round=applied.made_round)

    def label_by_folders(self, search_id: str, body: FromFolders) -> ClassesChanged:
        """Give each image that has no label its subfolder's class. It is one round, to undo."""
        began = clock()  # a label that is given meanwhile is newer, and stays
        searches, search = self._searches, as_sorting(self._searches.open(search_id))
        sources = ClassSources(from_folders=body.parent)
        _, found = first_labels(sources, self._collection, search.scope, search.labels)
        labels = [
            NewLabel.model_validate({"image": image, "class": name, "made_at": began})
            for image, name in found.items()
        ]
        applied = searches.labels.apply(search_id, labels, body.key, "import")
        return ClassesChanged.of(searches, searches.open(search_id), made_round=applied.made_round)

    def get_confusion(self, search_id: str) -> Page[Confusion]:
        """Each label against what the other labels say. Pairs that never occur are left out."""
        search = as_sorting(self._searches.open(search_id))
        review = search.learner.review
        pairs = Counter(zip(review.given.tolist(), review.taken_for.tolist(), strict=True))
        places = len(search.classes) + 1
        items = [
            Confusion(class_name=search.name_of(a), taken_for=search.name_of(b), count=pairs[a, b])
            for a, b in sorted(pairs, key=lambda pair: (pair[0] % places, pair[1] % places))
        ]
        return Page(items=items, total=len(items))


def as_sorting(search: Search) -> Sorting:
    if not isinstance(search, Sorting):
        raise ConflictError("This search finds matches, and has no classes. Start one that sorts.")
    return search


def _covers(search: Sorting) -> dict[int, list[str]]:
    """The most typical labels, and then the surest of the rest."""
    rows, scores = search.learner.typicality
    typical = np.full(len(search.allowed), -np.inf, np.float32)
    typical[rows] = scores
    some = Sorted.joined([search.given_in_results, next(search.learner.samples())])
    some = some[np.lexsort((-typical[some.rows], -some.confidence, ~some.by_person, some.classes))]
    some = some[turns(some.classes) < COVERS]
    covers: dict[int, list[str]] = {}
    for place, image in zip(some.classes.tolist(), search.images(some.rows), strict=True):
        covers.setdefault(place, []).append(image.id)
    return covers
