"""How many images each export would hold, from the very selections that the exports use."""

import numpy as np
from pydantic import BaseModel, Field

from ..arrays import Rows
from ..indexing.collection import Collection
from ..learning.sorting.verdicts import UNSORTED
from ..searches.search import Search
from .classes import Classes, every_class, names_of
from .presence import Presence
from .selection import select_from, training_labels

_NAMED = 100


class Counts(BaseModel):
    matches: int = Field(description="Those marked relevant, and the others above the cut.")
    marked: int
    predicted: int = Field(description="The matches that nobody has marked.")
    expected_wrong: float = Field(description="Among those, going by their chances.")
    expected_missed: float
    backed: bool = Field(description="By an audit. Until then, expected numbers are estimates.")
    top: int | None = Field(description="With `k`, once the search has learnt something.")
    top_predicted: int | None
    top_expected_wrong: float | None
    labels: int
    training: int
    missing: int = Field(description="Matches that are left out, since their files are gone.")
    missing_paths: list[str] = Field(description=f"The first {_NAMED}.")
    companions: int = Field(description="RAW files that travel with the matches, as extras.")
    trained: bool
    reachable: bool = Field(description="If false, only lists can be exported, not the files.")


def count_exports(search: Search, collection: Collection, k: int | None, backed: bool) -> Counts:
    if search.classes is not None:
        return _count_classes(search, collection, backed)
    matches, trained = select_from(search, collection, "matches"), search.round.concept.trained
    if matches.files.unnoticed:
        collection.supervisor.rescan()  # so that every other page catches up
    top = select_from(search, collection, "top", k) if k and trained else None
    return Counts(
        matches=len(matches.rows),
        marked=matches.marked,
        predicted=len(matches.rows) - matches.marked,
        expected_wrong=matches.expected_wrong or 0,
        expected_missed=search.expected.missed,
        backed=backed,
        top=len(top.rows) if top else None,
        top_predicted=len(top.rows) - top.marked if top else None,
        top_expected_wrong=top.expected_wrong if top else None,
        labels=len(search.labelled),
        training=_count_training(search, collection, matches.rows),
        missing=len(matches.missing),
        missing_paths=matches.missing[:_NAMED],
        companions=matches.files.companions,
        trained=trained,
        reachable=matches.files.reachable,
    )


def _count_classes(search: Search, collection: Collection, backed: bool) -> Counts:
    """Its matches are the images in its class folders."""
    known = every_class(search, collection)
    classes = Classes.on_disk(
        names_of(search), known[known.classes != UNSORTED], collection, search.scope
    )
    marked = int(classes.of.by_person.sum())
    return Counts(
        matches=len(classes.of),
        marked=marked,
        predicted=len(classes.of) - marked,
        expected_wrong=classes.expected_wrong,
        expected_missed=0,
        backed=backed,
        top=None,
        top_predicted=None,
        top_expected_wrong=None,
        labels=len(search.labelled),
        training=_count_training(search, collection, classes.of.rows),
        missing=len(classes.missing),
        missing_paths=classes.missing[:_NAMED],
        companions=classes.files.companions,
        trained=len(known) > known.by_person.sum() + np.count_nonzero(known.classes == UNSORTED),
        reachable=classes.files.reachable,
    )


def _count_training(search: Search, collection: Collection, found: Rows) -> int:
    taught = np.array([entry.row for entry in training_labels(search)], np.int64)
    return Presence(collection, search.scope, anywhere=True).count(taught, found)
