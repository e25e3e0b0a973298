"""All of a collection's searches. The API and the commands both go through here."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from datetime import date
from functools import cache, partial

import numpy as np

from ..arrays import Mask, Rows
from ..errors import ModelError
from ..library.collection import Collection
from ..library.snapshots import Snapshot
from .audits import Audits
from .choices import Choices, Scope
from .exports.spelling import read_back
from .labels import Labels
from .queries import Queries
from .search import Search
from .store import Session, SessionStore
from .uploads import Box, Uploads

_MODEL_WAIT_SECONDS = 5


class Searches:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.store = SessionStore(collection.database)
        self.labels = Labels(collection.database, self.store)
        self.audits = Audits(collection.database, self.store)
        self.uploads = Uploads(collection)
        self.queries = Queries(collection, self.store)
        self._open: OrderedDict[str, Search] = OrderedDict()
        self._lock = threading.Lock()

    def create(
        self, choices: Choices, examples: Sequence[str] = (), pictures: Sequence[str | Box] = ()
    ) -> Search:
        """Start a search from image ids, and from boxes and upload ids."""
        self._check_phrase(choices.text)
        kept = [self.uploads.query_picture(source) for source in pictures]
        with self.collection.database.transaction():
            session_id = self.store.create(choices, kept)
            self.labels.start_with(session_id, examples)
        return self.open(session_id)

    def update(self, session_id: str, changes: dict[str, object]) -> Search:
        if changes.get("text") not in (None, self.store.get(session_id).choices.text):
            self._check_phrase(str(changes["text"]))
        self.store.update(session_id, changes)
        return self.open(session_id)

    def delete(self, session_id: str) -> None:
        self.store.delete(session_id)
        with self._lock:
            self._open.pop(session_id, None)

    def open(self, session_id: str, keep: bool = True) -> Search:
        """Return a search as it now stands. Only the few latest used are kept in memory."""
        revision = self.store.revision(session_id)
        latest = self.collection.snapshots.current().revision
        with self._lock:
            for outdated in [key for key, s in self._open.items() if s.snapshot.revision < latest]:
                del self._open[outdated]
            search = self._open.get(session_id)
        if (
            search is None
            or search.session.revision != revision
            or search.snapshot is not self._snapshot_for(search.session)
        ):
            search = self._load(session_id, search)
        if keep:
            with self._lock:
                self._open[session_id] = search
                self._open.move_to_end(session_id)
                while len(self._open) > self.collection.settings.open_searches:
                    self._open.popitem(last=False)
        return search

    def _snapshot_for(self, session: Session) -> Snapshot:
        snapshots = self.collection.snapshots
        return snapshots.for_phrases() if session.choices.text else snapshots.current()

    def _load(self, session_id: str, before: Search | None) -> Search:
        with self.collection.database.reading():
            session = self.store.get(session_id)
            labelled = self.labels.current(session_id)
        scope, snapshot = session.choices.scope, self._snapshot_for(session)
        if before and before.snapshot is snapshot and before.session.choices.scope == scope:
            allowed = before.allowed
        else:
            allowed = self._rows_in(scope, snapshot)
        query = cache(partial(self.queries.of, session, snapshot))
        return Search(session, snapshot, labelled, allowed, query)

    def _rows_in(self, scope: Scope | None, snapshot: Snapshot) -> Mask:
        if scope is None:
            return snapshot.usable
        catalog = self.collection.catalog
        conditions: list[Rows] = []
        if scope.folder and scope.folder.strip("/"):
            conditions.append(catalog.rows_under(scope.folder))
        if scope.taken_from or scope.taken_to:
            days = (scope.taken_from or date.min, scope.taken_to or date.max)
            conditions.append(catalog.rows_taken(*map(date.isoformat, days)))
        if scope.paths is not None:
            found = catalog.rows_at([read_back(path) for path in scope.paths])
            conditions.append(np.fromiter(found.values(), dtype=np.int64))
        allowed = snapshot.usable
        for rows in conditions:
            meets = np.zeros(len(allowed), dtype=bool)
            meets[rows[rows < len(allowed)]] = True
            allowed = allowed & meets
        return allowed

    def _check_phrase(self, text: str | None) -> None:
        slot = self.collection.slot
        if text:
            slot.settled.wait(_MODEL_WAIT_SECONDS)
            if slot.text_remedy:
                raise ModelError(slot.text_remedy)
