"""Every export that is a single file, for the API and the commands alike."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, assert_never

from ..indexing.collection import Collection
from ..searches.search import Search
from . import listings
from .archive import as_zip
from .bundles import picture_bundle, training_bundle
from .failures import LeftOut
from .selection import Selection

ResultFormat = Literal["csv", "json", "paths", "paths0", "zip"]
LabelFormat = Literal["labels", "training"]


def stream_results(
    selection: Selection,
    form: ResultFormat,
    collection: Collection,
    root: Path | None = None,
    left_out: LeftOut | None = None,
) -> Iterator[bytes]:
    """Lists of paths begin with `root`, if it is given."""
    match form:
        case "csv":
            return listings.results_csv(selection)
        case "json":
            return listings.results_json(selection)
        case "paths":
            return listings.path_lines(selection, root)
        case "paths0":
            return listings.path_records(selection, root)
        case "zip":
            return as_zip(picture_bundle(selection), collection.pictures, left_out)
    assert_never(form)


def stream_labels(
    search: Search, form: LabelFormat, collection: Collection, left_out: LeftOut | None = None
) -> Iterator[bytes]:
    if form == "labels":
        return listings.labels_csv(search, collection.catalog)
    return as_zip(training_bundle(search, collection), collection.pictures, left_out)
