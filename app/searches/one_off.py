"""A search that is ranked once and not kept."""

import os
from pathlib import Path

import numpy as np

from ..errors import ConflictError, ModelError, UnreadableError
from ..indexing.collection import Collection
from ..paths import escape
from .labels import Labelled
from .limits import Limit
from .queries import Query
from .search import Search
from .settings import SearchSettings
from .store import Session


def one_off_search(collection: Collection, pictures: list[Path], choices: SearchSettings) -> Search:
    """Pictures of the collection count as marked relevant; others are read like uploads."""
    snapshot, text = collection.snapshots.current(), choices.text
    if text and (remedy := collection.slot.text_remedy):
        raise ModelError(remedy)
    rows, outside = set(), []
    for picture in pictures:
        row = _row_of(picture, collection)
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
        np.stack(outside) if outside else None,
        collection.embed_phrase(text, snapshot) if text else None,
    )
    session = Session("", "", "", 0, 0, len(outside), choices)
    labelled = [Labelled(row, "relevant", 0) for row in sorted(rows)]
    return Search(session, snapshot, labelled, lambda: query, collection.catalog, Limit())


def _row_of(picture: Path, collection: Collection) -> int | None:
    places = (Path(os.path.abspath(picture)), picture.resolve())
    paths = [
        escape(place.relative_to(collection.root).as_posix())
        for place in places
        if place.is_relative_to(collection.root)
    ]
    return next(iter(collection.catalog.rows_at(paths).values()), None)
