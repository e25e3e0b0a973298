"""Audits of a search: samples drawn by chance, and what they say of the matches not yet marked.

Only the draw is stored. Its answers are the search's ordinary labels, read afresh each time, so
undo and later changes need no bookkeeping.
"""

import json
import zlib

import numpy as np

from .. import wording
from ..arrays import Rows
from ..catalog.database import Database
from ..errors import ConflictError
from ..learning.audit_estimate import Estimate, Marks, counted, estimate_remaining
from ..learning.audit_sample import Sample, draw_sample
from .search import Search
from .store import SearchStore


class Audits:
    def __init__(self, database: Database, store: SearchStore) -> None:
        self._db, self._store = database, store

    def start(self, search: Search, size: int, key: str | None = None) -> Rows:
        """Draw a new audit. It takes the place of what is still unanswered of earlier ones."""
        record, unlabelled = search.record, search.unlabelled()
        if not unlabelled.any():
            return np.empty(0, np.int64)
        query = "SELECT coalesce(max(number), 0) + 1 FROM audits WHERE search = ?"
        entropy = [
            record.settings.seed % 2**64,
            record.revision,
            self._db.value(query, [record.id]),
        ]
        sample = draw_sample(search.round, unlabelled, size, np.random.default_rng(entropy))
        strata = zlib.compress(sample.strata.tobytes(), 1)

        def store() -> dict[str, list[int]]:
            number = self._db.value(query, [record.id])
            self._close_earlier(search)
            self._db.execute(
                "INSERT INTO audits VALUES (?, ?, ?, ?)",
                [record.id, number, strata, json.dumps(sample.drawn.tolist())],
            )
            return {"drawn": sample.drawn.tolist()}

        return np.array(self._store.once(record.id, key, store, "audit")["drawn"], np.int64)

    def progress(self, search: Search) -> tuple[list[int], int]:
        """Return the rows that wait for an answer, in order, and how many answers count."""
        marks, waiting, audited = _marks(search), [], 0
        for sample in self._samples(search).values():
            unanswered = marks.allowed[sample.drawn] & ~marks.answered(sample.drawn)
            waiting += sample.drawn[unanswered].tolist()
            audited += int(np.count_nonzero(marks.answered(counted(sample, marks))))
        return list(dict.fromkeys(waiting)), audited

    def estimate(self, search: Search) -> Estimate:
        marks = _marks(search)
        estimate = estimate_remaining(list(self._samples(search).values()), marks)
        if estimate is None:
            raise ConflictError(
                "No audit has been answered, and other labels are no random sample. "
                "Start an audit, and label its images in the order given."
            )
        return estimate

    def _samples(self, search: Search) -> dict[int, Sample]:
        query = "SELECT number, strata, drawn FROM audits WHERE search = ? ORDER BY number"
        samples, count = {}, len(search.allowed)
        for number, strata, drawn in self._db.execute(query, [search.record.id]).fetchall():
            # The collection may have grown since `search` was opened.
            rows = np.array([row for row in json.loads(drawn) if row < count], np.int64)
            samples[number] = Sample(np.frombuffer(zlib.decompress(strata), np.uint8)[:count], rows)
        return samples

    def _close_earlier(self, search: Search) -> None:
        """Cut each audit where its answers end, whatever the scope is now."""
        labels, where = search.labels, "WHERE search = ? AND number = ?"
        rows = np.fromiter(labels, np.int64)
        for number, sample in self._samples(search).items():
            in_play = search.allowed.copy()
            in_play[rows[rows < len(in_play)]] = True
            answered = counted(sample, Marks(in_play, rows, rows[:0], rows[:0]))
            if len(answered):
                end = sample.drawn.tolist().index(answered[-1]) + 1
                kept = json.dumps(sample.drawn[:end].tolist())
                self._db.execute(
                    f"UPDATE audits SET drawn = ? {where}", [kept, search.record.id, number]
                )
            else:
                self._db.execute(f"DELETE FROM audits {where}", [search.record.id, number])


def explain(estimate: Estimate) -> str:
    """Say what the estimate rests on, or why it cannot tell and what would help."""
    audited = wording.counted(estimate.audited, "audited picture")
    if estimate.high == 0:
        return f"No unmarked match is likely to be left, going by {audited}."
    if estimate.refuted:
        return "You have since found more matches than the audit expected. Audit again."
    width = estimate.high - estimate.low
    sentences = []
    if estimate.conclusive:
        sentences.append(f"From {audited}. Nine times in ten, such a range holds the true number.")
    elif 2 * estimate.unsampled > width or estimate.undecided:
        sentences.append(f"The sample cannot tell: up to {estimate.high:,} could be left.")
    else:
        sentences.append(
            f"Matches are too rare for {audited} to tell: anything from {estimate.low:,} to "
            f"{estimate.high:,} could be left. More audits narrow that."
        )
    if estimate.undecided:
        pictures = wording.counted(estimate.undecided, "audit picture")
        sentences.append(
            f"The range allows for either answer on {pictures} that you skipped or passed over."
        )
    if 10 * estimate.unsampled > width:
        pictures = wording.counted(estimate.unsampled, "picture")
        sentences.append(
            f"It allows for {pictures} that no audit speaks for, "
            "such as new or skipped ones. NewLabel the skipped ones, or audit again."
        )
    return " ".join(sentences)


def _marks(search: Search) -> Marks:
    rows = search.rows_labelled
    return Marks(search.allowed, rows("relevant"), rows("irrelevant"), rows("skip"))
