"""Audits of a search: samples drawn by chance, and what they say of its export.

Only the draw is stored. Its answers are the search's ordinary labels, read afresh each time, so
undo and later changes need no bookkeeping.
"""

import json
import zlib
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Rows
from ..catalog.database import Database
from ..learning.audit.estimate import Estimate, estimate
from ..learning.audit.frame import Export, Frame, frame_of
from ..learning.audit.plan import Planner
from ..learning.audit.sample import Sample, draw_sample
from ..learning.audit.tally import Marks, Tally, counted, tally
from ..learning.sorting.accuracy import draw_evenly
from .search import Search
from .store import SearchStore


@dataclass
class _View:
    """What is costly to work out for one state of a search, and kept as long as that is."""

    export: Export
    frame: Frame | None = None


class Audits:
    def __init__(self, database: Database, store: SearchStore) -> None:
        self._db, self._store = database, store
        self._views: WeakKeyDictionary[Search, _View] = WeakKeyDictionary()

    def start(self, search: Search, size: int, extend: bool, key: str | None = None) -> Rows:
        """Draw more images, by the ranking as it is now.

        They follow those that still wait if `extend` is set, and otherwise take their place.
        """
        record, drawable = search.record, search.unlabelled()
        if extend:
            drawable[self.progress(search)[0]] = False
        query = "SELECT coalesce(max(number), 0) + 1 FROM audits WHERE search = ?"
        number = self._db.value(query, [record.id])
        rng = np.random.default_rng([record.settings.seed % 2**64, record.revision, number])
        sample = None
        if drawable.any() and search.classes is not None:
            sample = draw_evenly(drawable, size, rng)
        elif drawable.any():
            frame = frame_of(self._view(search).export, drawable, search.marked, rng)
            sample = draw_sample(search.snapshot.index, frame, drawable, size, rng)

        def store() -> dict[str, list[int]]:
            if sample is None:
                return {"drawn": []}
            number, drawn = self._db.value(query, [record.id]), sample.drawn.tolist()
            if not extend:
                self.cancel(search)
            strata = zlib.compress(sample.strata.tobytes(), 1)
            self._db.execute(
                "INSERT INTO audits VALUES (?, ?, ?, ?, ?)",
                [record.id, number, strata, json.dumps(drawn), sample.imagined],
            )
            return {"drawn": drawn}

        return np.array(self._store.once(record.id, key, store, "audit")["drawn"], np.int64)

    def cancel(self, search: Search) -> None:
        """Cut each audit where its answers end, whatever the scope is now."""
        where = "WHERE search = ? AND number = ?"
        rows = np.fromiter(search.labels, np.int64)
        in_play = search.allowed.copy()
        in_play[rows[rows < len(in_play)]] = True
        with self._db.transaction():
            for number, sample in self.samples(search).items():
                answered = counted(sample, Marks(in_play, rows, rows[:0], rows[:0]))
                place = [search.record.id, number]
                if len(answered):
                    end = sample.drawn.tolist().index(answered[-1]) + 1
                    kept = json.dumps(sample.drawn[:end].tolist())
                    self._db.execute(f"UPDATE audits SET drawn = ? {where}", [kept, *place])
                else:
                    self._db.execute(f"DELETE FROM audits {where}", place)

    def progress(self, search: Search) -> tuple[list[int], int]:
        """Return the rows that wait for an answer, in order, and how many answers count."""
        marks, waiting, audited = marks_of(search), [], 0
        for sample in self.samples(search).values():
            unanswered = marks.allowed[sample.drawn] & ~marks.answered(sample.drawn)
            waiting += sample.drawn[unanswered].tolist()
            audited += int(np.count_nonzero(marks.answered(counted(sample, marks))))
        return list(dict.fromkeys(waiting)), audited

    def estimate(self, search: Search) -> Estimate | None:
        """What all audits say of the export as it is now, once one has been answered."""
        tallies = self._tallies(search)
        return estimate(tallies, search.marked) if tallies else None

    def backs(self, search: Search, found: Estimate | None = None) -> bool:
        """Whether audits bear out what the chances expect. `found` saves estimating again."""
        found = found or self.estimate(search)
        return found is not None and not search.snapshot.partial and found.backs(search.expected)

    def finds_fault(self, search: Search) -> bool:
        found = self.estimate(search)
        return found is not None and found.finds_fault

    def planner(self, search: Search) -> Planner:
        view, skipped = self._view(search), search.rows_labelled("skip")
        if view.frame is None:
            rng = np.random.default_rng(0)
            view.frame = frame_of(view.export, search.unlabelled(), search.marked, rng)
        return Planner(view.frame, self._tallies(search), len(skipped), view.export.count(skipped))

    def _view(self, search: Search) -> _View:
        fresh = _View(Export(search.round, search.cut, search.allowed))
        return self._views.setdefault(search, fresh)

    def _tallies(self, search: Search) -> list[Tally]:
        samples = self.samples(search).values()
        if not samples:
            return []
        marks, export = marks_of(search), self._view(search).export
        return [each for sample in samples if (each := tally(sample, marks, export.count))]

    def samples(self, search: Search) -> dict[int, Sample]:
        query = (
            "SELECT number, strata, drawn, imagined FROM audits WHERE search = ? ORDER BY number"
        )
        samples, count = {}, len(search.allowed)
        stored = self._db.execute(query, [search.record.id]).fetchall()
        for number, deflated, drawn, imagined in stored:
            # The collection may have grown since `search` was opened.
            rows = np.array([row for row in json.loads(drawn) if row < count], np.int64)
            strata = np.frombuffer(zlib.decompress(deflated), np.uint8)[:count]
            samples[number] = Sample(strata, rows, imagined)
        return samples


def marks_of(search: Search) -> Marks:
    rows = search.rows_labelled
    return Marks(search.allowed, rows("relevant"), rows("irrelevant"), rows("skip"))
