"""The vectors of what a search started from: its phrase, uploads and boxes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..arrays import Floats
from ..errors import ModelError, StorageError
from ..indexing.collection import Collection
from ..vectors.snapshots import Snapshot
from ..vectors.vector_file import checksum
from .store import SearchRecord, SearchStore


@dataclass(frozen=True)
class Query:
    examples: Floats | None
    phrase: Floats | None
    phrase_logit: tuple[float, float] | None = None


class Queries:
    def __init__(self, collection: Collection, store: SearchStore) -> None:
        self._collection, self._store = collection, store
        self._db = collection.database
        self._faults: dict[tuple[str, str], str] = {}  # by search, and what could not be embedded

    def of(self, record: SearchRecord, snapshot: Snapshot) -> Query:
        """What needs a model that is not at hand is left out, and `notice` says so."""
        remembered = partial(self._remembered, record.id, snapshot)
        examples = [
            remembered(f"picture {n}", partial(self._describe, record.id, n, snapshot))
            for n in range(record.pictures)
        ]
        known = [vector for vector in examples if vector is not None]
        logit, text = None, record.settings.text
        phrase = self.phrase(record, snapshot, text) if text else None
        if phrase is not None:
            stored = remembered(
                "logit", lambda: np.array(self._collection.phrase_logit(snapshot) or ())
            )
            logit = None if stored is None or not len(stored) else (stored[0], stored[1])
        return Query(np.stack(known) if known else None, phrase, logit)

    def phrase(self, record: SearchRecord, snapshot: Snapshot, text: str) -> Floats | None:
        """None without a model that reads text."""
        if not snapshot.has("model"):
            return None
        embed = partial(self._collection.embed_phrase, text, snapshot)
        return self._remembered(record.id, snapshot, f"text {text}", embed)

    def notice(self, record: SearchRecord, snapshot: Snapshot) -> str | None:
        model, text = self._collection.status.model, record.settings.text
        if text and not self._is_stored(record.id, snapshot.features, f"text {text}"):
            if fault := model.text_remedy or self._faults.get((record.id, f"text {text}")):
                return f"The phrase is not in use. {fault}"
            if not snapshot.has("model"):
                return "The phrase takes effect as soon as the model has seen some pictures."
        if snapshot.partial:
            return (
                f"The model is still at work, so this search covers {snapshot.count:,} of the "
                f"{self._collection.snapshots.current().count:,} pictures. The rest will join it."
            )
        if self._collection.supervisor.is_embedding and not snapshot.has("model"):
            return "This goes by colour and texture until the model has seen what it found."
        fault = model.failure or self._faults.get((record.id, "picture 0"))
        needs_model = fault and record.pictures and snapshot.has("model")
        if needs_model and not self._is_stored(record.id, snapshot.features, "picture 0"):
            return f"The pictures that this search began with are not in use. {fault}"
        return None

    def _describe(self, search_id: str, number: int, snapshot: Snapshot) -> Floats:
        return self._collection.describe(self._store.picture(search_id, number), snapshot)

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
