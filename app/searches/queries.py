"""The vectors of what a search started from: its phrase, uploads and boxes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..arrays import Floats
from ..errors import ModelError, StorageError
from ..indexing.collection import Collection
from ..learning.evidence import ExampleRegions
from ..learning.regions.source import Regions
from ..vectors.snapshots import Snapshot
from ..vectors.vector_file import checksum
from .boxes import Box
from .proposals import as_array
from .store import SearchRecord, SearchStore

_PHRASE_WAITS = "The phrase takes effect as soon as the model has seen some pictures."


@dataclass(frozen=True)
class Query:
    """The fields of `Evidence` that no label changes."""

    examples: Floats | None
    phrase: Floats | None
    phrase_logit: tuple[float, float] | None = None
    avoid: Floats | None = None
    example_regions: Sequence[ExampleRegions | None] = ()


_Example = tuple[Floats, ExampleRegions | None]
_FIRST_PICTURE = ("picture 0", "whole 0")


class Queries:
    def __init__(self, collection: Collection, store: SearchStore) -> None:
        self._collection, self._store = collection, store
        self._db = collection.database
        self._faults: dict[tuple[str, str], str] = {}  # by search, and what could not be embedded

    def of(self, record: SearchRecord, snapshot: Snapshot) -> Query:
        """What needs a model that is not at hand is left out, and `notice` says so."""
        remembered = partial(self._remembered, record.id, snapshot)
        examples = [
            example
            for number in range(record.pictures)
            for example in self._examples(record.id, number, snapshot)
        ]
        logit = None
        phrase, avoid = (
            self.phrase(record, snapshot, text) if text else None
            for text in record.settings.phrases
        )
        if phrase is not None:
            stored = remembered(
                "logit", lambda: np.array(self._collection.phrase_logit(snapshot) or ())
            )
            logit = None if stored is None or not len(stored) else (stored[0], stored[1])
        vectors = np.stack([vector for vector, _ in examples]) if examples else None
        return Query(vectors, phrase, logit, avoid, [regions for _, regions in examples])

    def phrase(self, record: SearchRecord, snapshot: Snapshot, text: str) -> Floats | None:
        """None without a model that reads text."""
        if not snapshot.has("model"):
            return None
        embed = partial(self._collection.embed_phrase, text, snapshot)
        return self._remembered(record.id, snapshot, f"text {text}", embed)

    def phrase_waits(self, record: SearchRecord, snapshot: Snapshot) -> bool:
        return self.notice(record, snapshot) == _PHRASE_WAITS

    def notice(self, record: SearchRecord, snapshot: Snapshot) -> str | None:
        model = self._collection.status.model
        for text in filter(None, record.settings.phrases):
            if self._is_stored(record.id, snapshot.features, f"text {text}"):
                continue
            if fault := model.text_remedy or self._faults.get((record.id, f"text {text}")):
                return f"The phrase is not in use. {fault}"
            if not snapshot.has("model"):
                return _PHRASE_WAITS
        if snapshot.partial:
            return (
                f"The model is still at work, so this search covers {snapshot.count:,} of the "
                f"{self._collection.snapshots.current().count:,} pictures. The rest will join it."
            )
        if self._collection.supervisor.is_embedding and not snapshot.has("model"):
            return "This goes by colour and texture until the model has seen what it found."
        fault = model.failure or next(
            filter(None, (self._faults.get((record.id, name)) for name in _FIRST_PICTURE)), None
        )
        if fault and record.pictures and snapshot.has("model"):
            stored = (self._is_stored(record.id, snapshot.features, n) for n in _FIRST_PICTURE)
            if not any(stored) and self._store.picture(record.id, 0).row is None:
                return f"The pictures that this search began with are not in use. {fault}"
        return None

    def _examples(self, search_id: str, number: int, snapshot: Snapshot) -> list[_Example]:
        """A box stands for its whole picture, and for the regions that lie where it does.

        What it holds counts as a picture only if there are no regions, since a cut-out is
        unlike whole pictures whatever they show.
        """
        picture = self._store.picture(search_id, number)
        described = partial(self._described, search_id, snapshot)
        whole = None
        if picture.whole:
            whole = described(f"whole {number}", picture.whole)
        elif picture.row is not None:
            whole = self._as_stored(picture.row, picture.version, snapshot)
        if picture.box and whole and whole[1]:
            boxes = as_array([Box.model_validate_json(picture.box)])
            return [(whole[0], (whole[1][0], boxes))]
        return list(filter(None, [whole, described(f"picture {number}", picture.png)]))

    def _as_stored(self, row: int, version: int | None, snapshot: Snapshot) -> _Example | None:
        is_described = row < len(snapshot.described) and snapshot.described[row]
        if not is_described or self._collection.catalog.images([row])[0].version != version:
            return None
        rows = np.array([row])
        regions = snapshot.regions and snapshot.regions.read(rows)
        return snapshot.vectors.take(rows)[0], (regions, None) if regions else None

    def _described(
        self, search_id: str, snapshot: Snapshot, name: str, png: bytes
    ) -> _Example | None:
        describe = cache(partial(self._collection.describe, png, snapshot))
        remembered = partial(self._remembered, search_id, snapshot)

        def packed_regions() -> Floats:
            regions = describe()[1]
            return np.hstack([regions.boxes, regions.values]) if regions else np.empty(0, "f4")

        vector, packed = remembered(name, lambda: describe()[0]), None
        if vector is None:
            return None
        if snapshot.sets[-1].regions:
            packed = remembered(f"regions of {name}", packed_regions)
        if packed is None or not len(packed):
            return vector, None
        packed = packed.reshape(-1, 4 + snapshot.vectors.blocks[-1].size)
        return vector, (Regions.of_one(packed[:, 4:], packed[:, :4]), None)

    def _is_stored(self, *key: str) -> bool:
        return self._stored(*key) is not None

    def _stored(self, *key: str) -> Floats | None:
        query = """
            SELECT vector, checksum FROM query_vectors
            WHERE search = ? AND features = ? AND part = ?
        """
        for stored, expected in self._db.execute(query, key).fetchall():
            vector = np.frombuffer(stored, dtype=np.float32)
            if expected in (None, checksum(vector)):
                return vector
        return None

    def _remembered(
        self, search_id: str, snapshot: Snapshot, part: str, compute: Callable[[], Floats]
    ) -> Floats | None:
        vector = self._stored(search_id, snapshot.features, part)
        if vector is not None:
            return vector
        self._faults.pop((search_id, part), None)
        if self._collection.status.model.failure and snapshot.has("model"):
            return None
        try:
            vector = compute().astype(np.float32)
        except ModelError as error:  # the model goes on indexing, and other queries may work
            self._faults[search_id, part] = str(error)
            return None
        with suppress(StorageError), self._db.transaction():
            self._db.execute(
                "REPLACE INTO query_vectors SELECT id, ?, ?, ?, ? FROM searches WHERE id = ?",
                [snapshot.features, part, vector.tobytes(), checksum(vector), search_id],
            )
        return vector
