"""Which snapshot a search uses while the model is still at work."""

import numpy as np

from ..arrays import Rows
from ..indexing.collection import Collection
from ..vectors.snapshots import Snapshot
from .search import Search

_HEAD = 200  # results that the model must have seen, besides the matches and the labelled


class EarlyRanking:
    """A phrase or class names have nothing else to go on, and take the partial snapshot at once.

    Any other search has the model look first at what colour and texture found. Once it has, the
    partial snapshot holds all of that, better ranked, and the search changes over for good.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._changed_over: set[str] = set()

    def snapshot_for(self, search_id: str, has_words: bool) -> Snapshot:
        snapshots, model = self._collection.snapshots, self._collection.status.model
        whole, partial = snapshots.current(), snapshots.partial
        wanted = (has_words and model.has_text) or (
            search_id in self._changed_over and model.is_usable
        )
        return partial if partial and wanted else whole

    def changes_over(self, search: Search, has_audit: bool) -> bool:
        """Tell the model what this search is looking at. Returns whether to open it again."""
        collection, search_id = self._collection, search.record.id
        partial = collection.snapshots.partial
        if search.snapshot.has("model") and not search.snapshot.partial:
            return False
        rows = _looked_at(search)
        collection.supervisor.prefer(rows)
        # An audit, a sorting and a drawn line speak of the whole collection.
        is_whole = has_audit or search.classes is not None or (search.line and search.line.held)
        if search.snapshot.partial or is_whole:
            return False
        ready = partial and search.round.concept.trained and _holds(partial, rows, search.snapshot)
        if ready:
            self._changed_over.add(search_id)
        return bool(ready)


def _looked_at(search: Search) -> Rows:
    rows = [np.fromiter(search.labels, np.int64)]
    if search.classes is None and not search.snapshot.partial and search.round.concept.trained:
        rows += [search.ranking(_HEAD)[0], search.matches[0]]
    elif search.scope.covered is not None:
        rows.append(np.flatnonzero(search.scope.covered))
    return np.concatenate(rows)


def _holds(partial: Snapshot, rows: Rows, whole: Snapshot) -> bool:
    rows = rows[rows < len(whole.usable)]
    return partial.revision == whole.revision and bool(
        partial.usable[rows[whole.usable[rows]]].all()
    )
