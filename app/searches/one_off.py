"""A search that is ranked once and not kept."""

from pathlib import Path

from ..errors import ConflictError, UnreadableError
from ..indexing.collection import Collection
from .labels import Labelled
from .queries import Query
from .scopes import ResolvedScope
from .search import Search
from .settings import SearchSettings
from .store import SearchRecord


def one_off_search(
    collection: Collection, pictures: list[Path], settings: SearchSettings, scope: ResolvedScope
) -> Search:
    """Pictures of the collection count as marked relevant; others are read like uploads."""
    snapshot, (text, avoid) = collection.snapshots.current(), settings.phrases
    if text or avoid:
        collection.status.model.require_text()
    rows, outside = set(), []
    for picture in pictures:
        row = collection.row_of_file(picture)
        if row is not None and row < len(snapshot.usable) and snapshot.usable[row]:
            rows.add(row)
            continue
        if not collection.reads_pictures:
            raise ConflictError(
                f"{picture} is not in the collection, and the model that made the collection's "
                "vectors is not at hand to describe it."
            )
        try:
            outside.append(collection.describe(picture, snapshot))
        except UnreadableError as error:
            raise UnreadableError(f"{picture}: {error}") from error
    query = Query(
        outside,
        collection.embed_phrase(text, snapshot) if text else None,
        collection.phrase_logit(snapshot) if text else None,
        collection.embed_phrase(avoid, snapshot) if avoid else None,
    )
    record = SearchRecord("", "", "", 0, 0, len(outside), settings)
    labelled = [Labelled(row, "relevant", 0) for row in sorted(rows)]
    return Search(record, snapshot, labelled, lambda: query, collection.catalog, scope)
