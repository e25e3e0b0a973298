"""One session at one moment: its pools, its next batch and its ranking."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..learning.round import FIRST_PAGE, Evidence, Round
from ..library.snapshots import Snapshot
from .choices import Label
from .labels import Labelled
from .queries import Query
from .store import Session

_DEEPENING = 10


class Search:
    """Never changes: new labels, settings or files make a new one. Works things out when asked."""

    def __init__(
        self,
        session: Session,
        snapshot: Snapshot,
        labelled: list[Labelled],
        allowed: Mask,
        query: Callable[[], Query],
    ) -> None:
        self.session, self.snapshot, self.labelled = session, snapshot, labelled
        self.allowed = allowed  # present, and in the search's scope
        self.labels: dict[int, Label] = {entry.row: entry.label for entry in labelled}
        self._query = query
        self._lock = threading.RLock()
        self._round: Round | None = None
        self._batch: Rows | None = None
        self._ranked = (np.zeros(0, np.int64), np.zeros(0, np.float32))

    @property
    def round(self) -> Round:
        with self._lock:
            if self._round is None:
                self._round = self.round_with(self.labels)
            return self._round

    def round_with(self, labels: Mapping[int, Label | None]) -> Round:
        """Return the round that this search would have with other labels."""
        described, query = self.snapshot.described, self._query()
        rows = sorted(
            row
            for row, label in labels.items()
            if label in ("relevant", "irrelevant") and row < len(described) and described[row]
        )
        signs = np.array([1 if labels[row] == "relevant" else -1 for row in rows], dtype=np.int64)
        evidence = Evidence(np.array(rows, dtype=np.int64), signs, query.examples, query.phrase)
        return Round(self.snapshot.pool, evidence, self.session.choices.options(), self.allowed)

    def rows_labelled(self, *labels: Label) -> Rows:
        """Return the rows in scope that carry any of these labels."""
        count = len(self.allowed)
        rows = [row for row, label in self.labels.items() if label in labels and row < count]
        found = np.array(rows, dtype=np.int64)
        return found[self.allowed[found]]

    def unlabelled(self) -> Mask:
        mask = self.allowed.copy()
        mask[self.rows_labelled("relevant", "irrelevant", "skip")] = False
        return mask

    @cached_property
    def pools(self) -> dict[str, int]:
        counts = Counter(self.labels.values())
        in_scope = len(self.rows_labelled("relevant", "irrelevant", "skip"))
        return {
            "relevant": counts["relevant"],
            "irrelevant": counts["irrelevant"],
            "skipped": counts["skip"],
            "unlabelled": int(np.count_nonzero(self.allowed)) - in_scope,
        }

    @cached_property
    def total(self) -> int:
        """The length of the whole ranking."""
        return int(np.count_nonzero(self.allowed)) - len(self.rows_labelled("irrelevant"))

    def batch(self) -> Rows:
        with self._lock:
            if self._batch is None:
                askable = self.unlabelled()
                members = askable[self.snapshot.burst_rows]
                shots = self.snapshot.burst_rows[members]
                _, first = np.unique(self.snapshot.burst_leaders[members], return_index=True)
                askable[np.delete(shots, first)] = False
                self._batch = self.round.batch(askable)
            return self._batch

    def ranking(self, count: int) -> tuple[Rows, Floats]:
        """Return the best `count` rows that are not marked irrelevant, and their scores.

        A compressed index may find on a deeper look an image that it missed before. That image
        comes after those already listed, so that paging neither repeats nor drops any.
        """
        count = min(count, self.total)
        with self._lock:
            rows, scores = self._ranked
            while len(rows) < count:
                depth = min(max(_DEEPENING * len(rows), FIRST_PAGE), self.total)
                more, more_scores = self.round.ranking(depth)
                new = np.flatnonzero(~np.isin(more, rows))[: depth - len(rows)]
                if not len(new):
                    break
                rows, scores = np.append(rows, more[new]), np.append(scores, more_scores[new])
            self._ranked = rows, scores
        return rows[:count], scores[:count]

    def ranking_of_bursts(self, count: int) -> tuple[Rows, Floats, int]:
        """Like `ranking`, with the best shot of each burst only. Also returns the total."""
        shots = self.snapshot.burst_rows
        listed = self.allowed[shots] & ~np.isin(shots, self.rows_labelled("irrelevant"))
        repeats = np.count_nonzero(listed) - len(np.unique(self.snapshot.burst_leaders[listed]))
        depth = count
        while True:
            rows, scores = self.ranking(depth)
            first = np.sort(np.unique(self.leaders(rows), return_index=True)[1])[:count]
            if len(first) == count or depth >= self.total:
                return rows[first], scores[first], self.total - int(repeats)
            depth *= 2

    def leaders(self, rows: Rows) -> Rows:
        """Return the row that leads each row's burst: itself, if it is in none."""
        shots = self.snapshot.burst_rows
        if not len(shots):
            return rows
        at = np.minimum(np.searchsorted(shots, rows), len(shots) - 1)
        return np.where(shots[at] == rows, self.snapshot.burst_leaders[at], rows)

    def other_shots(self, row: int) -> list[int]:
        """Return the rest of a row's burst, as far as it is in scope."""
        shots = self.snapshot.bursts.get(row, ())
        return [shot for shot in shots if shot != row and self.allowed[shot]]
