"""Every export that is a single file."""

from collections.abc import Iterator
from pathlib import Path

from ..indexing.collection import Collection
from ..searches.search import Search
from . import listings
from .archive import as_zip
from .bundles import picture_bundle, training_bundle
from .concept_file import write_concept
from .failures import LeftOut
from .formats import Format
from .selection import Selection


def stream_results(
    selection: Selection,
    form: Format,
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
        case "paths" | "paths0":
            return listings.path_list(selection.files.images(selection.rows), form, root)
        case "zip":
            return as_zip(picture_bundle(selection), collection.pictures, left_out)
    raise ValueError(form)


def stream_taught(
    search: Search, form: Format, collection: Collection, left_out: LeftOut | None = None
) -> Iterator[bytes]:
    if form is Format.CONCEPT:
        return iter([write_concept(search, collection)])
    if form is Format.LABELS:
        return listings.labels_csv(search, collection.catalog)
    return as_zip(training_bundle(search, collection), collection.pictures, left_out)
