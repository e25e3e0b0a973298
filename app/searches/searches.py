"""All of a collection's searches."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from ..catalog.triggers import trigger_of
from ..errors import ConflictError, NotFoundError
from ..indexing.collection import Collection
from ..validation import parsed
from ..vectors.snapshots import Snapshot
from .arrivals import ArrivalFinder
from .audits import Audits
from .classes import ClassChange
from .combining import Combining
from .early_ranking import EarlyRanking
from .labels import Applied, Labels
from .lines import Lines
from .queries import Queries
from .results import Listing
from .reviews import Reviews
from .scopes import Scopes
from .search import Search
from .settings import Scope, SearchSettings, with_edit
from .sorting import Sorting, check_settings
from .sorting_start import ClassSources, first_labels
from .store import QueryPicture, SearchRecord, SearchStore, new_id
from .uploads import Region, Uploads

_MODEL_WAIT_SECONDS = 5


class Searches:
    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.store = SearchStore(collection.database)
        self.labels = Labels(collection.database, self.store)
        self.audits = Audits(collection.database, self.store)
        self.lines = Lines(collection.database)
        self.reviews = Reviews(collection)
        self.uploads = Uploads(collection)
        self.queries = Queries(collection, self.store)
        self.arrivals = ArrivalFinder(collection, self.reviews, self.queries)
        self._early = EarlyRanking(collection)
        open_other = partial(self.open, keep=False)
        self._combining = Combining(collection.database, self.store, open_other, self._snapshot_for)
        self._scopes = Scopes(collection, self._combining)
        self._open: OrderedDict[str, Search] = OrderedDict()
        self._lock = threading.Lock()
        self._updating = threading.Lock()  # a scope is too slow to check inside a transaction

    def create(
        self,
        settings: SearchSettings,
        examples: Sequence[str] = (),
        pictures: Sequence[str | Region] = (),
        key: str | None = None,
    ) -> Search:
        """Start a search from image ids, and from boxes and upload ids."""
        self._check_phrase(settings.text or settings.avoid)
        settings = settings.model_copy(update={"scope": self._scopes.checked(settings.scope)})
        kept = [self.uploads.query_picture(source) for source in pictures]
        search_id = new_id(key)
        with self.collection.database.transaction():
            if not self.store.exists(search_id):
                self.begin(settings, kept, search_id)
                self.labels.start_with(search_id, dict.fromkeys(examples))
                self._combining.refuse_cycles()
        return self.open(search_id)

    def begin(
        self,
        settings: SearchSettings,
        pictures: Sequence[QueryPicture] = (),
        search_id: str | None = None,
    ) -> str:
        """Store a new search, with no labels yet. Call it inside the transaction that adds them."""
        search_id = self.store.create(settings, pictures, search_id)
        self.reviews.begin(search_id)
        return search_id

    def change_classes(self, search_id: str, change: ClassChange, key: str | None) -> Applied:
        check = partial(self._combining.refuse_taken_name, search_id)
        return self.labels.change_classes(search_id, change, key, check)

    def create_sorting(
        self, settings: SearchSettings, sources: ClassSources, key: str | None = None
    ) -> str:
        """Start a search that sorts, and return its id."""
        check_settings(settings)
        settings = settings.model_copy(update={"scope": self._scopes.checked(settings.scope)})
        search_id, scope = new_id(key), self._scopes.resolve(settings.scope)
        with self.collection.database.transaction():
            if not self.store.exists(search_id):
                classes, labels = first_labels(sources, self.collection, scope)
                self.begin(settings, (), search_id)
                self.store.add_classes(search_id, 0, classes)
                self.labels.start_with(search_id, labels)
                self._combining.refuse_cycles()
        return search_id

    def update(self, search_id: str, changes: dict[str, object]) -> Search:
        with self._updating:
            self._change(search_id, self._checked(search_id, changes))
        return self.open(search_id)

    def copy(self, search_id: str, changes: dict[str, object], key: str | None = None) -> Search:
        """The changes go to the copy alone."""
        changes, copy_id = self._checked(search_id, changes), new_id(key and search_id + key)
        with self.collection.database.transaction():
            if not self.store.exists(copy_id):
                self.store.copy(search_id, copy_id)
                self._change(copy_id, changes)
        return self.open(copy_id)

    def draw_line(
        self,
        search_id: str,
        place: float | str,
        one_per_burst: bool = False,
        revision: int | None = None,
        key: str | None = None,
    ) -> Search:
        """Cut at a score, or after an image, in the results as they were at a revision."""
        if self.store.has_seen(search_id, key, "line"):
            return self.open(search_id)
        search = self._as_of(self.open(search_id), revision)
        search.require_trained()
        listing = Listing(search, one_per_burst)
        if isinstance(place, str):
            above, cut = listing.down_to_image(self.collection.catalog.image(place).row)
        else:
            above, cut = listing.down_to_score(place), place
        now = self.open(search_id)
        kept = np.setdiff1d(above, now.rows_labelled("irrelevant"))
        images = len(np.union1d(kept, now.rows_labelled("relevant")))

        def draw() -> dict[str, object]:
            drawn_at = self.store.update(search_id, {"cut": cut})
            self.lines.add(search_id, drawn_at, above, search.allowed, images)
            return {}

        self.store.once(search_id, key, draw, "line")
        return self.open(search_id)

    def delete(self, search_id: str) -> None:
        self._combining.delete(search_id)
        with self._lock:
            self._open.pop(search_id, None)

    def open(self, search_id: str, keep: bool = True) -> Search:
        """Return a search as it now stands. Only the few latest used are kept in memory.

        Without `keep`, it takes no other's place there.
        """
        revision = self.store.revision(search_id)
        latest = self.collection.snapshots.current().revision
        with self._lock:
            search = self._open.get(search_id)
            for outdated in [key for key, s in self._open.items() if s.snapshot.revision < latest]:
                del self._open[outdated]
        if (
            search is None
            or search.record.revision != revision
            or search.snapshot is not self._snapshot_for(search.record)
            or not self._scopes.stands(search.scope, search.settings.scope)
        ):
            search = self._load(search_id, search)
        if keep and self.collection.supervisor.is_embedding:
            has_audit = self.store.has_audit(search_id)
            if self._early.changes_over(search, has_audit):
                search = self._load(search_id, search)
        with self._lock:
            is_new, self._open[search_id] = search_id not in self._open, search
            if keep or is_new:
                self._open.move_to_end(search_id, last=keep)
            while len(self._open) > self.collection.settings.open_searches:
                self._open.popitem(last=False)
        return search

    def shortfall(self, search: Search) -> str | None:
        """Say why a search's matches may be lacking: some vectors are, or its phrase's."""
        search.learner  # noqa: B018 - whether the phrase is in use shows only once it was tried
        notice = self.queries.notice(search.record, search.snapshot)
        return self.collection.shortfall(search.snapshot) or notice or self._limits_fault(search)

    def _limits_fault(self, search: Search) -> str | None:
        for other in search.settings.scope.others if search.settings.scope else ():
            with suppress(NotFoundError):  # deleted, so its last matches stand
                if fault := self.shortfall(self.open(other.search, keep=False)):
                    return f"In a search that limits this one: {fault}"
        return None

    @property
    def scopes(self) -> Scopes:
        return self._scopes

    def _checked(self, search_id: str, changes: dict[str, object]) -> dict[str, object]:
        record, changes = self.store.get(search_id), dict(changes)
        if "scope_before" in changes:
            edit = changes.pop("scope_before"), changes["scope"]
            limits = with_edit(
                record.settings.scope, *(Scope.model_validate(e or {}) for e in edit)
            )
            changes["scope"] = parsed(SearchSettings, scope=limits or None).scope
        if record.classes:
            check_settings(SearchSettings.model_validate(changes))
        for name in ("text", "avoid"):
            if changes.get(name) not in (None, getattr(record.settings, name)):
                self._check_phrase(str(changes[name]))
        if changes.get("scope") is not None:
            scope = self._scopes.checked(Scope.model_validate(changes["scope"]))
            changes = changes | {"scope": scope}
        return changes

    def _change(self, search_id: str, changes: dict[str, object]) -> None:
        if "prefer" in changes:
            changes = {"cut": None} | changes
        with self.collection.database.transaction():
            self.store.update(search_id, changes)
            if changes.get("scope"):
                self._combining.refuse_cycles()
            if "cut" in changes:
                self.lines.erase(search_id)

    def _as_of(self, search: Search, revision: int | None) -> Search:
        record = search.record
        if revision is None or revision >= record.revision:
            return search
        if revision < record.rewritten:
            raise ConflictError("The search has changed since these results. Rank again.")
        labelled, line = self.labels.at(record.id, revision), self.lines.at(record.id, revision)
        query = partial(self.queries.of, record, search.snapshot)
        catalog = self.collection.catalog
        return Search(record, search.snapshot, labelled, query, catalog, search.scope, line)

    def _snapshot_for(self, record: SearchRecord) -> Snapshot:
        return self._early.snapshot_for(record.id, bool(record.settings.text or record.classes))

    def _load(self, search_id: str, before: Search | None) -> Search:
        with self.collection.database.reading():
            record = self.store.get(search_id)
            if before and record.only_adds_to(before.record):
                labelled = self.labels.current(search_id, before.labelled, before.record.round)
            else:
                labelled = self.labels.current(search_id)
            line = self.lines.at(search_id, record.revision)
        scope, snapshot = record.settings.scope, self._snapshot_for(record)
        is_same = before and before.snapshot is snapshot and before.settings.scope == scope
        if before and is_same and self._scopes.stands(before.scope, scope):
            resolved = before.scope
        else:
            resolved = self._scopes.resolve(scope)
        query = cache(partial(self.queries.of, record, snapshot))
        search = record, snapshot, labelled, query, self.collection.catalog, resolved, line
        if record.classes is None:
            return Search(*search)
        phrases = partial(self.queries.phrases, record, snapshot)
        return Sorting(
            *search, phrases=phrases, trigger=partial(trigger_of, self.collection.database)
        )

    def _check_phrase(self, text: str | None) -> None:
        if text:
            self.collection.supervisor.model(_MODEL_WAIT_SECONDS).require_text()
