"""One search at one moment: its pools, its next batch and its ranking."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..catalog.images import Catalog, Image
from ..constants import MAX_PAGE_SIZE
from ..errors import ConflictError, DamagedError
from ..learning.chances import Expected
from ..learning.cut import Cut, best_first
from ..learning.round import FIRST_PAGE, Evidence, Round
from ..vectors.snapshots import Snapshot
from .boxes import Box, Boxes
from .labels import Labelled
from .learner import Learner
from .lines import Line
from .proposals import as_array, as_boxes
from .queries import Query
from .scopes import ResolvedScope
from .settings import SIGNS, Label, SearchSettings
from .store import SearchRecord

_TENFOLD_UNTIL = 10_000  # from there on, each look down the ranking goes twice as deep
END_OF_RANKING, _LONG_RANKING = 2 * MAX_PAGE_SIZE, 20_000


class Search:
    """Never changes: new labels, settings or files make a new one. Works things out when asked."""

    def __init__(
        self,
        record: SearchRecord,
        snapshot: Snapshot,
        labelled: list[Labelled],
        query: Callable[[], Query],
        catalog: Catalog,
        scope: ResolvedScope,
        line: Line | None = None,
    ) -> None:
        self.record, self.snapshot, self.labelled = record, snapshot, labelled
        self.scope, self.line, self._catalog = scope, line, catalog
        self.allowed = scope.narrow(snapshot.usable)  # present, and in the search's scope
        self.labels: dict[int, Label] = {entry.row: entry.label for entry in labelled}
        self._query = query
        self._lock = threading.RLock()
        self._round: Round | None = None
        self._batch: Rows | None = None
        self._ranked = (np.zeros(0, np.int64), np.zeros(0, np.float32))

    @property
    def settings(self) -> SearchSettings:
        return self.record.settings

    @cached_property
    def boxes(self) -> dict[int, Boxes]:
        """The boxes of the relevant rows that have any."""
        return {entry.row: entry.boxes for entry in self.labelled if entry.boxes}

    @property
    def classes(self) -> tuple[str, ...] | None:
        """None for a search that finds. One that sorts is a `Sorting`."""
        return None

    @property
    def learner(self) -> Learner:
        return self.round

    @property
    def round(self) -> Round:
        with self._lock:
            if self._round is None:
                self._round = self.round_with(self.labels)
            return self._round

    def round_with(self, labels: Mapping[int, Label | None]) -> Round:
        """Return the round that this search would have with other labels."""
        if self.snapshot.damage:
            raise DamagedError(self.snapshot.damage)
        described, query = self.snapshot.described, self._query()
        rows, signs = _as_arrays(labels)
        taught = np.flatnonzero((signs != 0) & (rows < len(described)))
        taught = taught[described[rows[taught]]]
        taught = taught[np.argsort(rows[taught])]
        boxes = {
            row: as_array(boxes)
            for row, boxes in self.boxes.items()
            if labels.get(row) == "relevant"
        }
        evidence = Evidence(rows[taught], signs[taught], boxes=boxes, **vars(query))
        options, regions = self.settings.options(), self.snapshot.regions
        regions = regions and regions.among(options.only_detected)
        return Round(self.snapshot.index, evidence, options, self.allowed, regions)

    def require_trained(self) -> None:
        if not self.round.concept.trained:
            raise ConflictError(
                "This search has learnt nothing yet. Mark a relevant picture first."
            )

    def images(self, rows: Iterable[int]) -> list[Image]:
        return [self.scope.shown(image) for image in self._catalog.images(rows)]

    @cached_property
    def cut(self) -> Cut:
        sides = self.line.sides(len(self.allowed)) if self.line and self.line.held else None
        score = self.settings.cut
        return Cut(
            self.round.calibrated.cut(self.settings.prefer) if score is None else score, sides
        )

    @property
    def known_cut(self) -> float | None:
        """The cut's score, unless the search would first have to learn."""
        return self.cut.score if "cut" in vars(self) else self.settings.cut

    @cached_property
    def expected(self) -> Expected:
        """What the chances say of the matches."""
        if self.cut.sides is None:
            return self.round.counted.above(self.cut.score)
        rows, scores = self._held
        return self.round.counted.among(scores[~np.isin(rows, self._relevant)])

    def chances(self, rows: Rows, scores: Floats) -> Floats:
        """As the round's, for images marked relevant that have no vectors too."""
        chances = self.round.chances(rows, scores)
        chances[np.isnan(scores)] = 1
        return chances

    def proposed(self, rows: Iterable[int]) -> list[Box | None]:
        """Return the region that matched in each image, or None for the whole image."""
        wanted = np.fromiter(rows, np.int64)
        return self._or_detected(wanted, self.round.proposed(wanted))

    def _or_detected(self, rows: Rows, boxes: Floats) -> list[Box | None]:
        """Limited to a detector's boxes, the surest stands in, as when there is no model."""
        if self.settings.scope and (category := self.settings.scope.detected):
            lacking = np.isnan(boxes[:, 0])
            boxes[lacking] = self._catalog.surest_boxes(rows[lacking], category)
        return as_boxes(boxes)

    def above_cut(self, rows: Rows, scores: Floats | None = None) -> Mask:
        scores = self.round.scores(rows) if scores is None else scores
        return self.cut.above(rows, scores) & self.round.concept.trained

    @cached_property
    def matches(self) -> tuple[Rows, Floats]:
        """What the search has found, the best first. Missing images that were marked come last."""
        return self._with_unranked_relevant(*self.round.matches(self.cut))

    def scored_relevant(self) -> tuple[Rows, Floats]:
        """Those of the matches that were marked."""
        rows = np.sort(self.rows_labelled("relevant"))
        return self._with_unranked_relevant(*best_first(rows, self.round.scores(rows)))

    @cached_property
    def marked(self) -> int:
        """How many of the matches were marked, and are not missing."""
        unranked = self._catalog.images(self._unranked_relevant)
        return len(self.rows_labelled("relevant")) + sum(not image.missing for image in unranked)

    @property
    def marked_outside(self) -> int:
        return int(np.count_nonzero(~self.scope.covers(self._relevant)))

    @cached_property
    def _relevant(self) -> Rows:
        rows, signs = self._signed
        return rows[signs > 0]

    @cached_property
    def _signed(self) -> tuple[Rows, Rows]:
        return _as_arrays(self.labels)

    @cached_property
    def _unranked_relevant(self) -> Rows:
        """Marked relevant and within the scope, but without a file or without vectors."""
        within = self._relevant[self.scope.covers(self._relevant)]
        return np.setdiff1d(within, self.rows_labelled("relevant"))

    def _with_unranked_relevant(self, rows: Rows, scores: Floats) -> tuple[Rows, Floats]:
        unknown = np.full(len(self._unranked_relevant), np.nan, np.float32)
        return np.append(rows, self._unranked_relevant), np.append(scores, unknown)

    def rows_labelled(self, *labels: Label) -> Rows:
        """Return the rows in scope that carry any of these labels."""
        rows, signs = self._signed
        found = rows[
            np.isin(signs, [SIGNS[label] for label in labels]) & (rows < len(self.allowed))
        ]
        return found[self.allowed[found]]

    def listed(self) -> Mask:
        """The rows of the ranking."""
        mask = self.allowed.copy()
        mask[self.rows_labelled("irrelevant")] = False
        return mask

    def unlabelled(self) -> Mask:
        mask = self.allowed.copy()
        mask[self.rows_labelled("relevant", "irrelevant", "skip")] = False
        return mask

    @cached_property
    def pools(self) -> dict[str, int]:
        irrelevant, skipped, relevant = np.bincount(self._signed[1] + 1, minlength=3).tolist()
        in_scope = len(self.rows_labelled("relevant", "irrelevant", "skip"))
        return {
            "relevant": relevant,
            "irrelevant": irrelevant,
            "skipped": skipped,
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
                shots, leaders = self.bursts
                members = askable[shots]
                shots = shots[members]
                _, first = np.unique(leaders[members], return_index=True)
                askable[np.delete(shots, first)] = False
                self._batch = self._choose(askable)
            return self._batch

    def _choose(self, askable: Mask) -> Rows:
        return self.learner.batch(askable)

    def doubts(self) -> tuple[Rows, Floats]:
        """Return the labels that the others speak against, less those that were confirmed."""
        rows, doubts = self.learner.doubts()
        kept = ~np.isin(rows, [entry.row for entry in self.labelled if entry.confirmed])
        return rows[kept], doubts[kept]

    def ranking(self, count: int) -> tuple[Rows, Floats]:
        """Return the first `count` rows that are not marked irrelevant, and their scores.

        They are in the order of their scores, except that all above a held line come first.
        """
        if self.cut.sides is None:
            return self.by_score(count)
        rows, scores = self._held
        if count > len(rows):
            more, more_scores = self.by_score(count + len(rows))
            below = ~np.isin(more, rows)
            rows, scores = np.append(rows, more[below]), np.append(scores, more_scores[below])
        return rows[:count], scores[:count]

    @cached_property
    def _held(self) -> tuple[Rows, Floats]:
        return self.round.above(self.cut)

    def by_score(self, count: int) -> tuple[Rows, Floats]:
        """Return the best `count` rows of the ranking.

        A compressed index may find on a deeper look an image that it missed before. That image
        comes after those already listed, so that paging neither repeats nor drops any.
        """
        count = min(count, self.total)
        with self._lock:
            rows, scores = self._ranked
            while len(rows) < count:
                growth = 10 if len(rows) < _TENFOLD_UNTIL else 2
                depth = min(max(growth * len(rows), FIRST_PAGE), self.total)
                more, more_scores = self._down_to(depth)
                new = np.flatnonzero(~np.isin(more, rows))[: depth - len(rows)]
                if not len(new):
                    break
                rows, scores = np.append(rows, more[new]), np.append(scores, more_scores[new])
            self._ranked = rows, scores
        return rows[:count], scores[:count]

    def end_of_ranking(self) -> tuple[Rows, Floats]:
        """Return the rows that `by_score` lists last, if it is long. The others are not scored."""
        if self.total <= _LONG_RANKING or not self.round.concept.trained:
            return np.zeros(0, np.int64), np.zeros(0, np.float32)
        return self.round.end_of_ranking(END_OF_RANKING)

    def _down_to(self, depth: int) -> tuple[Rows, Floats]:
        rows, scores = self.round.ranking(depth)
        if 2 * depth <= self.total:
            return rows, scores
        last, last_scores = self.end_of_ranking()
        earlier, count = ~np.isin(rows, last), None if depth == self.total else 0
        return np.append(rows[earlier], last[:count]), np.append(
            scores[earlier], last_scores[:count]
        )

    @property
    def bursts(self) -> tuple[Rows, Rows]:
        """The rows that are in a burst, sorted, and the row that leads each one's."""
        count = None if self.settings.bursts else 0
        return self.snapshot.burst_rows[:count], self.snapshot.burst_leaders[:count]

    def other_shots(self, row: int) -> list[int]:
        """Return the rest of a row's burst, as far as it is in scope."""
        shots = self.snapshot.bursts.get(row, ()) if self.settings.bursts else ()
        return [shot for shot in shots if shot != row and self.allowed[shot]]


def _as_arrays(labels: Mapping[int, Label | None]) -> tuple[Rows, Rows]:
    """Return the rows, and their labels' signs."""
    signs = map(SIGNS.__getitem__, labels.values())
    return np.fromiter(labels, np.int64), np.fromiter(signs, np.int64)
