"""The vectors of what a search started from: its phrase, uploads and boxes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ..arrays import Floats
from ..errors import ModelError, StorageError
from ..indexing.collection import Collection
from ..learning.evidence import Example
from ..learning.parallel import in_parallel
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

    examples: Sequence[Example]
    phrase: Floats | None
    phrase_logit: tuple[float, float] | None = None
    avoid: Floats | None = None


_LARGE_BOX = 0.25  # of its picture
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
        return Query(examples, phrase, logit, avoid)

    def phrase(self, record: SearchRecord, snapshot: Snapshot, text: str) -> Floats | None:
        """None without a model that reads text."""
        if not snapshot.has("model"):
            return None
        embed = partial(self._collection.embed_phrase, text, snapshot)
        return self._remembered(record.id, snapshot, f"text {text}", embed)

    def phrases(
        self, record: SearchRecord, snapshot: Snapshot, texts: Sequence[str]
    ) -> Floats | None:
        """Several, on every core. None unless all can be had."""
        if (first := self.phrase(record, snapshot, texts[0])) is None:
            return None
        found = {text: self._stored(record.id, snapshot.features, f"text {text}") for text in texts}
        found[texts[0]] = first
        new = [text for text, vector in found.items() if vector is None]
        embed = partial(self._collection.embed_phrase, snapshot=snapshot)
        with suppress(ModelError):  # `phrase` meets it again, and notes it
            for text, vector in zip(new, list(in_parallel(embed, new)), strict=True):
                found[text] = self._remembered(record.id, snapshot, f"text {text}", vector.copy)
        vectors = []
        for text in texts:
            if (known := found[text]) is None:
                known = self.phrase(record, snapshot, text)
            if known is None:
                return None
            vectors.append(known)
        return np.stack(vectors)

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

    def _examples(self, search_id: str, number: int, snapshot: Snapshot) -> list[Example]:
        """A box stands for its whole picture, and for the regions that lie where it does.

        Without regions, a large cut-out is an example too. A small one is unlike every whole
        picture, and would only mislead.
        """
        picture = self._store.picture(search_id, number)
        described = partial(self._described, search_id, snapshot)
        whole = None
        if picture.whole:
            whole = described(f"whole {number}", picture.whole)
        elif picture.row is not None:
            whole = self._as_stored(picture.row, picture.version, snapshot)
        own = described(f"picture {number}", picture.png)
        if not (picture.box and whole):
            return [own] if own else []
        box = Box.model_validate_json(picture.box)
        if whole.regions:
            return [replace(whole, boxes=as_array([box]), cut_out=own.vector if own else None)]
        return [whole, own] if own and box.width * box.height >= _LARGE_BOX else [whole]

    def _as_stored(self, row: int, version: int | None, snapshot: Snapshot) -> Example | None:
        is_described = row < len(snapshot.described) and snapshot.described[row]
        if not is_described or self._collection.catalog.images([row])[0].version != version:
            return None
        rows = np.array([row])
        regions = snapshot.regions.read(rows) if snapshot.regions else None
        return Example(snapshot.vectors.take(rows)[0], regions, row=row)

    def _described(
        self, search_id: str, snapshot: Snapshot, name: str, png: bytes
    ) -> Example | None:
        describe = cache(partial(self._collection.describe, png, snapshot))
        remembered = partial(self._remembered, search_id, snapshot)

        def packed_regions() -> Floats:
            regions = describe().regions
            return np.hstack([regions.boxes, regions.values]) if regions else np.empty(0, "f4")

        if (vector := remembered(name, lambda: describe().vector)) is None:
            return None
        packed = remembered(f"regions of {name}", packed_regions) if snapshot.regions else None
        if packed is None:
            return Example(vector)
        packed = packed.reshape(-1, 4 + snapshot.vectors.blocks[-1].size)
        return Example(vector, Regions.of_one(packed[:, 4:], packed[:, :4]))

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
