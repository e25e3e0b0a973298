"""The details of an imported collection, whose folder is otherwise never scanned."""

from collections.abc import Iterator
from contextlib import closing
from itertools import tee
from pathlib import Path

from ...catalog.data_folder import own_data_folder
from ...catalog.images import Catalog
from ...catalog.imported import is_imported
from ...catalog.metadata import beside, store_details
from ...chunks import chunked
from ...decoding.sidecar_details import Gathered, Source, gather
from ...decoding.workers import Workers
from ...errors import ConflictError, NotFoundError
from ...paths import on_disk
from ...progress import Progress, Report
from ...scanning.walk import Walk
from ...settings import Settings
from ..collection import find_indexed

_AT_ONCE = 1000


def read_imported_metadata(settings: Settings, report: Report) -> tuple[int, int]:
    """Read it all anew. Return how many images were read, and how many there are."""
    root, directory = find_indexed(settings)
    if not root.is_dir():
        raise NotFoundError(f"There is no folder {root}.")
    with (
        own_data_folder(root, directory, settings) as database,
        closing(Workers(settings.workers, settings.decode_seconds)) as workers,
    ):
        if not is_imported(database):
            raise ConflictError("This is for imported vectors. Here `morelike index` does it.")
        catalog = Catalog(database)
        progress, (listed, jobs) = Progress("metadata", len(catalog)), tee(_sources(root, catalog))
        outcomes = zip(listed, workers.map(gather, ([source] for _, source in jobs)), strict=True)
        for group in chunked(outcomes, _AT_ONCE):
            read = [(row, found) for (row, _), (_, found) in group if isinstance(found, Gathered)]
            with database.transaction():
                store_details(database, read)
            report(progress := progress.plus(len(read)))
        return progress.done, progress.total


def _sources(root: Path, catalog: Catalog) -> Iterator[tuple[int, Source]]:
    for listing in Walk(root):
        for path, row in catalog.rows_at([file.path for file in listing.files]).items():
            sidecars = beside(
                path, listing.sidecars[path].names if path in listing.sidecars else ""
            )
            yield row, Source(on_disk(root, path), [on_disk(root, each) for each in sidecars])
