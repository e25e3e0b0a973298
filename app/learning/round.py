"""One round of a search: what it has learnt, what to ask next, and the ranking."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..constants import MAX_CANDIDATES
from .calibrator import shipped
from .chances import Chances
from .concept import Concept
from .cut import Cut, best_first
from .doubts import find_doubts
from .evidence import Evidence
from .exploring import distinct, elsewhere, reach, spaced_ranks
from .index import Index
from .learner import Fit, learn
from .options import Options
from .parallel import in_chunks, own_threads
from .profile import Profile, profile_of
from .ranked import SPREAD, Ranked
from .regions.source import RegionSource
from .regions.term import RegionTerm
from .scan import Scan
from .strategies import STRATEGIES, Problem, select
from .weights import is_mixed, with_model_share

__all__ = ["FIRST_PAGE", "Evidence", "Round"]

# One survey of the index serves the batch and 100 results, and tells if the cut follows them.
FIRST_PAGE = 101
_MOST_SURVEYED = 10 * FIRST_PAGE  # further down, a scan costs less

_CANDIDATES_PER_PLACE = 3
_EXPLORED_PER_PLACE, _MOST_EXPLORED = 40, 1000
# Until it has some matches, a rare concept gains more from the best of the ranking.
_MATCHES_BEFORE_OTHER_LOOKS, _OTHER_LOOKS_SHARE, _OTHER_LOOKS_AMONG = 10, 0.7, 300
_CLEAR = 0.5  # an image this far from the boundary would teach little
# A concept is rare while fewer images than a few batches hold have this chance of matching.
_LIKELY, _FEW_BATCHES = 0.3, 3
_RARE_BY_LOOKS = 0.2  # the share of a first batch that then goes by colour and texture
_RANK_SAMPLE, _COUNTED = 2000, 10_000
_MOST_LABELS_REFITTED = 600


class Round:
    """Deterministic in its arguments, and lazy. `allowed` marks the rows in the search's scope."""

    def __init__(
        self,
        index: Index,
        evidence: Evidence,
        options: Options,
        allowed: Mask,
        regions: RegionSource | None = None,
    ) -> None:
        self._whole, self._regions = index, regions
        self._evidence = evidence
        self._options = options
        self._allowed = allowed

    @property
    def concept(self) -> Concept:
        """What was learnt of whole images."""
        return self._fit.concept

    @property
    def region_term(self) -> RegionTerm | None:
        return self._fit.regions.term if self._fit.regions else None

    @property
    def _index(self) -> Index:
        return self._fit.index

    @own_threads()
    def batch(self, askable: Mask) -> Rows:
        """Return the rows to ask about, out of those that are askable."""
        options, labels, rng = self._options, self._fit.labels, self._rng(1)
        size = min(options.batch_size, int(np.count_nonzero(askable)))
        drawn_on = self._evidence.example_rows
        if len(drawn_on) and np.count_nonzero(askable) >= size + len(drawn_on):
            askable = askable.copy()
            askable[drawn_on] = False  # the box has answered for it
        if not size or not self.concept.trained or options.strategy == "random":
            return _drawn(askable, size, rng)
        if 1 not in labels and len(labels):
            return self._look_elsewhere(askable, size, rng)
        if -1 not in labels and STRATEGIES[options.strategy].needs_boundary:
            if not len(labels):
                return self._look_around_the_phrase(askable, size, rng)
            return self._look_down_the_ranking(askable, size)
        rows = self._select(askable, size, rng)
        if STRATEGIES[options.strategy].needs_boundary and options.candidates is None:
            return self._with_other_looks(rows, askable, rng)
        return rows

    @own_threads()
    def ranking(self, count: int) -> tuple[Rows, Floats]:
        """Return the best `count` rows in scope that are not marked irrelevant, with scores."""
        if count > _MOST_SURVEYED and not self._is_surveyed_whole:
            return self._best(*self._scan.best(count), count)
        rows, scores = self._survey(count)
        return self._best(
            np.append(rows, self._marked), np.append(scores, self._marked_scores), count
        )

    def end_of_ranking(self, count: int) -> tuple[Rows, Floats]:
        """Return up to `count` rows that end the ranking, and tie with no earlier one."""
        rows, scores = self._scan.worst(count + 1)
        last = scores < np.partition(scores, count)[count]
        return self._best(rows[last], scores[last], count)

    def above(self, cut: Cut) -> tuple[Rows, Floats]:
        """Return the rows in scope that are above the cut and not marked irrelevant."""
        if cut.sides is None and self.concept.trained:
            rows, scores = self._scan.above(cut.score)
        else:
            rows = cut.may_be_above(np.flatnonzero(self._listed() & self.concept.trained))
            scores = self.scores(rows)
        kept = cut.above(rows, scores)
        return self._best(rows[kept], scores[kept], len(rows))

    @own_threads()
    def above_among(self, rows: Rows, score: float, best: int | None = None) -> tuple[Rows, Floats]:
        """Return those of many rows that score above, in no order: all, or at least the `best`."""
        if best is None:
            rows, scores = self._index.scan(self.concept, rows).above(score)
        else:
            among = np.zeros_like(self._allowed)
            among[rows] = True
            rows, scores = self._index.survey(self.concept, among, best)
        above = Cut(score).above(rows, scores)
        return rows[above], scores[above]

    def matches(self, cut: Cut) -> tuple[Rows, Floats]:
        """Return what the search has found: all in scope marked relevant, or above the cut."""
        rows, scores = self.above(cut)
        below = np.setdiff1d(self._marked, rows)
        return best_first(np.append(rows, below), np.append(scores, self.scores(below)))

    def scores(self, rows: Rows) -> Floats:
        return self._index.scores(self.concept, rows)

    def proposed(self, rows: Rows) -> Floats:
        """Return the (n, 4) boxes that earned the rows their scores: NaN for a whole image."""
        if self._regions and self.region_term:
            return self.region_term.proposed(self._regions, rows)
        return np.full((len(rows), 4), np.nan, np.float32)

    def chances(self, rows: Rows, scores: Floats) -> Floats:
        """Return the chance that each row matches, given its score. A label makes it 1 or 0."""
        chances, evidence = self.calibrated.curve(scores), self._evidence
        labelled = np.isin(rows, evidence.rows)
        chances[labelled] = evidence.labels[np.searchsorted(evidence.rows, rows[labelled])] > 0
        return chances

    @cached_property
    @own_threads()
    def calibrated(self) -> Chances:
        """The chances of all in scope, from which the default cut follows."""
        if self.profile is None:
            return Chances.none(len(self._marked), 1 in self._fit.labels)
        judged = shipped().judge(self.profile)
        return Chances.of(*judged, self.ranked, len(self._marked), 1 not in self._fit.labels)

    @cached_property
    def counted(self) -> Chances:
        """The same chances over a larger sample of a large index, for the numbers to expect."""
        if self.profile is None or len(self.ranked.rows) == self.ranked.count:
            return self.calibrated
        rough, ranked = self.calibrated, self.sampled
        return Chances.of(rough.curve, rough.outlook, ranked, rough.marked, rough.phrase_alone)

    @cached_property
    @own_threads()
    def profile(self) -> Profile | None:
        """None while nothing speaks for any image, or none is unlabelled."""
        has_lead = 1 in self._fit.labels or self._evidence.phrase is not None
        if not (has_lead and len(self._first_survey[0])):
            return None
        return profile_of(self.ranked, self._fit, self._evidence, self._regions)

    def doubts(self) -> tuple[Rows, Floats]:
        return self._doubts

    @cached_property
    @own_threads()
    def _doubts(self) -> tuple[Rows, Floats]:
        return find_doubts(self._fit)

    @cached_property
    @own_threads()
    def _fit(self) -> Fit:
        return learn(self._whole, self._regions, self._evidence, self._options, self._rng(0))

    @cached_property
    def ranked(self) -> Ranked:
        return self._ranked(SPREAD)

    @cached_property
    def sampled(self) -> Ranked:
        """The unlabelled rows, as far as counting them needs."""
        return self._ranked(_COUNTED)

    def _ranked(self, spread: int) -> Ranked:
        rows, scores = self._first_survey
        return Ranked.of(self._index, self.concept, self._unlabelled(), rows, scores, spread)

    def _select(self, askable: Mask, size: int, rng: np.random.Generator) -> Rows:
        options, fit = self._options, self._fit
        count = MAX_CANDIDATES if options.candidates == "all" else options.candidates
        is_default = (options.strategy, options.diversity, count) == (Options.strategy, None, None)
        if is_default and self._few_likely is not None:
            count = size
        count = min(max(count or _CANDIDATES_PER_PLACE * size, size), MAX_CANDIDATES)
        rows, scores = self._surveyed_among(askable, count)
        near_boundary = STRATEGIES[options.strategy].needs_boundary
        order = self._order(rows, np.abs(scores) if near_boundary else -scores, count)
        rows, scores = rows[order], scores[order]
        points, labels, stretch = fit.points, fit.labels, self.concept.stretch
        if len(labels) > _MOST_LABELS_REFITTED:
            own = in_chunks(lambda chunk: self.concept.score(fit.points[chunk]), len(labels))
            kept = _hardest(labels, own, _MOST_LABELS_REFITTED)
            points, labels = points[kept], labels[kept]
        candidates = self._index.points(rows).values
        candidates *= stretch
        gamma = self.concept.gamma
        problem = Problem(points.values * stretch, labels, candidates, gamma, fit.C, scores)
        return rows[select(options.strategy, problem, size, options.diversity, rng)]

    def _with_other_looks(self, rows: Rows, askable: Mask, rng: np.random.Generator) -> Rows:
        """Once the boundary is clear of images, seek kinds of match that have no label yet."""
        if np.count_nonzero(self._fit.labels > 0) < _MATCHES_BEFORE_OTHER_LOOKS:
            return rows
        margins = np.abs(self.scores(rows))
        clear = int(np.count_nonzero(margins > _CLEAR))
        others, scores = self._first_survey
        others = others[askable[others] & (scores < 0) & ~np.isin(others, rows)]
        places = min(clear, int(_OTHER_LOOKS_SHARE * len(rows)), len(others))
        if not places:
            return rows
        others = rng.choice(others, min(max(_OTHER_LOOKS_AMONG, places), len(others)), False)
        kept = rows[np.sort(np.argsort(margins, kind="stable")[: len(rows) - places])]
        seen, points = self._fit.points + self._index.points(kept), self._index.points(others)
        return np.append(kept, others[elsewhere(self.concept, seen, points, places, rng)])

    def _look_down_the_ranking(self, askable: Mask, size: int) -> Rows:
        """Half go by colour and texture alone, or no label would ever speak for those."""
        blocks, first = self.concept.space.blocks, np.empty(0, np.int64)
        evidence = self._evidence
        is_open = evidence.phrase is None and not (self._fit.regions and evidence.has_boxes)
        if is_mixed(blocks) and self._options.learn_weights and is_open:
            by_looks = replace(self.concept, block_weights=with_model_share(blocks, 0))
            places = size // 2 if self._few_likely is None else int(_RARE_BY_LOOKS * size)
            first, askable = self._spaced(by_looks, askable, places), askable.copy()
            askable[first] = False
        rows = self._spaced(self.concept, askable, size - len(first), self._few_likely)
        return np.concatenate([rows, first])

    def _look_around_the_phrase(self, askable: Mask, size: int, rng: np.random.Generator) -> Rows:
        """A phrase's best images are often all of one look, so most places go to other looks."""
        reached = reach(int(np.count_nonzero(askable)), 0, size, self._few_likely)
        most = min(reached, _explored(size))
        rows = self._at_ranks(self.concept, askable, spaced_ranks(reached, most))
        first = rows[spaced_ranks(len(rows), size // 3 + 1)[: max(size // 3, 1)]]
        rows = rows[~np.isin(rows, first)]
        seen, points = self._index.points(first), self._index.points(rows)
        return np.append(first, rows[elsewhere(self.concept, seen, points, size - len(first), rng)])

    def _spaced(
        self, concept: Concept, askable: Mask, size: int, likely: int | None = None
    ) -> Rows:
        reached = reach(int(np.count_nonzero(askable)), len(self._fit.labels), size, likely)
        return self._at_ranks(concept, askable, spaced_ranks(reached, size))

    @cached_property
    def _few_likely(self) -> int | None:
        """How many images may well match, if they are few. Then batches keep close to those.

        Only with regions, where each further match helps to tell which region is meant.
        """
        if not self._regions:
            return None
        chances = self.calibrated
        likely = int(chances.counts[chances.curve(chances.scores) > _LIKELY].sum())
        return likely if likely < _FEW_BATCHES * self._options.batch_size else None

    def _at_ranks(self, concept: Concept, askable: Mask, ranks: Rows) -> Rows:
        count, size = int(np.count_nonzero(askable)), len(ranks)
        rows, scores = self._index.survey(concept, askable, FIRST_PAGE)
        if len(rows) == count:
            return self._best(rows, scores, count)[0][ranks]
        # Only the head of a large index's ranking is known. A sample stands in for the rest.
        head = self._best(rows, scores, FIRST_PAGE)[0]
        others = askable.copy()
        others[head] = False
        sample = _drawn(others, _RANK_SAMPLE, self._rng(3))
        sample = self._best(sample, self._index.scores(concept, sample), len(sample))[0]
        deep = distinct(ranks[ranks >= len(head)] * (len(sample) - size) // count)
        return np.concatenate([head[ranks[ranks < len(head)]], sample[deep]])

    def _look_elsewhere(self, askable: Mask, size: int, rng: np.random.Generator) -> Rows:
        """Nothing has matched. A phrase keeps a few places, for its best unlike the rejected."""
        count = _explored(size)
        seen, first = self._fit.points, np.empty(0, np.int64)
        if self._evidence.phrase is not None:
            rows, _ = self._best(*self._surveyed_among(askable, count // 4), max(count // 4, 1))
            first = rows[elsewhere(self.concept, seen, self._index.points(rows), size // 3, rng)]
            seen, askable = seen + self._index.points(first), askable.copy()
            askable[first] = False
        rows = _drawn(askable, count, rng)
        chosen = elsewhere(self.concept, seen, self._index.points(rows), size - len(first), rng)
        return np.concatenate([first, rows[chosen]])

    def _surveyed_among(self, askable: Mask, count: int) -> tuple[Rows, Floats]:
        rows, scores = self._survey(count)
        kept = askable[rows]
        if np.count_nonzero(kept) >= min(count, int(np.count_nonzero(askable))):
            return rows[kept], scores[kept]
        return self._index.survey(self.concept, askable, count)

    def _survey(self, count: int) -> tuple[Rows, Floats]:
        """Score unlabelled rows, the best `count` among them."""
        if count <= FIRST_PAGE or self._is_surveyed_whole:
            return self._first_survey
        return self._index.survey(self.concept, self._unlabelled(), count)

    @cached_property
    def _first_survey(self) -> tuple[Rows, Floats]:
        return self._index.survey(self.concept, self._unlabelled(), FIRST_PAGE)

    @cached_property
    def _marked(self) -> Rows:
        marked = self._evidence.rows[self._evidence.labels > 0]
        return marked[self._allowed[marked]]

    @cached_property
    def _marked_scores(self) -> Floats:
        return self.scores(self._marked)

    @property
    def _is_surveyed_whole(self) -> bool:
        return bool(len(self._first_survey[0]) == np.count_nonzero(self._unlabelled()))

    @cached_property
    @own_threads()
    def _scan(self) -> Scan:
        """Shared by the matches, deep pages and audits."""
        return self._index.scan(self.concept, np.flatnonzero(self._listed()))

    def _listed(self) -> Mask:
        listed = self._allowed.copy()
        listed[self._evidence.rows[self._evidence.labels < 0]] = False
        return listed

    def _unlabelled(self) -> Mask:
        unlabelled = self._allowed.copy()
        unlabelled[self._evidence.rows] = False
        return unlabelled

    def _best(self, rows: Rows, scores: Floats, count: int) -> tuple[Rows, Floats]:
        order = self._order(rows, -scores, count)
        return rows[order], scores[order]

    def _order(self, rows: Rows, costs: Floats, count: int) -> Rows:
        """Positions of the `count` least costs. Rows follow file names, so they break no tie."""
        within = np.arange(len(rows))
        if 0 < count < len(rows):
            within = np.flatnonzero(costs <= np.partition(costs, count - 1)[count - 1])
        odd = self._rng(2).integers(2**63, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
        lots = rows[within].astype(np.uint64) * odd
        lots = (lots ^ (lots >> np.uint64(32))) * odd
        return within[np.lexsort((lots, costs[within]))[:count]]

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._options.seed % 2**64, purpose])


def _explored(size: int) -> int:
    return max(size, min(_EXPLORED_PER_PLACE * size, _MOST_EXPLORED))


def _drawn(askable: Mask, count: int, rng: np.random.Generator) -> Rows:
    rows = np.flatnonzero(askable)
    return rng.choice(rows, min(count, len(rows)), replace=False)


def _hardest(labels: Rows, scores: Floats, count: int) -> Rows:
    """Return the positions of the labels with the least margins, both classes among them."""
    margins = labels * scores
    margins[[labels.argmin(), labels.argmax()]] = -np.inf
    return np.sort(np.argsort(margins, kind="stable")[:count])
