"""How a search is going, to help a person decide when to stop."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import get_args

import numpy as np

from ..errors import StorageError
from ..learning.options import Preference
from ..learning.round import FIRST_PAGE
from .advice import MESSAGES, Advice, advise
from .search import Search
from .searches import Searches
from .settings import Label

_TOP_KEPT, _LEAST_TOP_COMPARED = 100, 10
_ROUNDS_REPLAYED, _LABELS_REPLAYED = 6, 2000
_HISTOGRAM_BINS, _SCORED_WHOLE = 40, 20_000
_COUNTED_EXACTLY = 2000


@dataclass(frozen=True)
class RoundTrend:
    round: int
    labels: int
    relevant: int
    change: float | None  # the share of the top results that this round brought in


@dataclass(frozen=True)
class Histogram:
    edges: list[float]
    counts: list[int]


@dataclass(frozen=True)
class PossibleCut:
    cut: float
    matches: float
    expected_wrong: float
    expected_missed: float


@dataclass(frozen=True)
class Trends:
    rounds: list[RoundTrend]
    histogram: Histogram  # of the unmarked images' scores; of all the results' if none is left
    cut: float
    marked: int
    above_cut: int  # the matches that are not marked, skipped images among them
    matches: int
    sampled: bool  # the last two are estimates
    weights: dict[str, float]
    trained: bool
    expected_wrong: float
    expected_missed: float
    expected_f1: float
    backed: bool  # by an audit; until then those three are estimates
    preferred: dict[Preference, PossibleCut]
    cuts: list[PossibleCut]  # rising; what lies between two of them is in proportion
    advice: Advice
    message: str
    suggest_collecting: bool  # it has settled, and is still teaching


def trends_of(searches: Searches, search: Search) -> Trends:
    concept, chances = search.round.concept, search.round.calibrated
    histogram, above_cut, sampled = Histogram([], []), 0, False
    if concept.trained and search.total:
        histogram, above_cut, sampled = _spread(search)
    compared = min(max(above_cut + search.marked, _LEAST_TOP_COMPARED), _TOP_KEPT)
    rounds = _rounds(searches, search, compared)
    advice = advise(searches, search)

    def possible(cut: float) -> PossibleCut:
        return PossibleCut(
            cut, *(round(each, 2) for each in astuple(search.round.counted.above(cut)))
        )

    return Trends(
        rounds,
        histogram,
        search.cut.score,
        search.marked,
        above_cut,
        search.marked + above_cut,
        sampled,
        {str(f): float(weight) for f, weight in concept.weights.items() if search.snapshot.has(f)},
        concept.trained,
        search.expected.wrong,
        search.expected.missed,
        search.expected.f1,
        searches.audits.backs(search),
        {preference: possible(chances.cut(preference)) for preference in get_args(Preference)},
        [possible(cut) for cut in chances.curve.scores.tolist()],
        advice,
        MESSAGES[advice],
        suggest_collecting=advice == "settled" and search.settings.mode == "teach",
    )


def _spread(search: Search) -> tuple[Histogram, int, bool]:
    marked, undecided = search.rows_labelled("relevant"), search.listed()
    undecided[marked] = False
    rows = np.flatnonzero(undecided) if undecided.any() else marked
    if len(rows) > _SCORED_WHOLE and undecided.any():
        sample = search.round.sampled
        rows, scores, stands_for = sample.rows, sample.scores, sample.counts
    else:
        scores, stands_for = search.round.scores(rows), np.ones(len(rows))
    is_sample = bool(stands_for.max() > 1)
    low, high = min(float(scores.min()), 0.0), max(float(scores.max()), 0.0)
    above_cut = round(stands_for[search.above_cut(rows, scores) & undecided[rows]].sum())
    sampled = is_sample and search.cut.sides is None
    if is_sample:  # a sample misses rare matches, which the head of the ranking holds
        depth, is_rare = FIRST_PAGE, above_cut < 2 * _COUNTED_EXACTLY
        best, best_scores = search.ranking(depth)
        while (
            is_rare
            and depth < _COUNTED_EXACTLY + len(marked)
            and search.above_cut(best, best_scores).all()
        ):
            depth = min(10 * depth, _COUNTED_EXACTLY + len(marked))
            best, best_scores = search.ranking(depth)
        high = max(high, float(best_scores.max()))
        above = search.above_cut(best, best_scores)
        counted = int(np.count_nonzero(above & undecided[best]))
        above_cut = max(counted, above_cut) if above.all() else counted
        if not sampled:
            above_cut = len(search.matches[0]) - len(search.scored_relevant()[0])
    span = (low, max(high, low + 1e-6))
    counts, edges = np.histogram(
        scores.astype(np.float64), _HISTOGRAM_BINS, span, weights=stands_for
    )
    histogram = Histogram(edges.tolist(), np.rint(counts).astype(int).tolist())
    return histogram, above_cut, sampled


def _rounds(searches: Searches, search: Search, compared: int) -> list[RoundTrend]:
    """Replay the labels. Top results are worked out for the latest rounds only, and then kept."""
    record, database = search.record, searches.collection.database
    query = "SELECT round, top FROM rounds WHERE search = ? AND top IS NOT NULL"
    tops = {number: json.loads(top) for number, top in database.execute(query, [record.id])}
    log: dict[int, list[tuple[int, Label | None]]] = {}
    for number, row, label in searches.labels.log(record.id):
        log.setdefault(number, []).append((row, label))
    labels: dict[int, Label | None] = {}
    counts: Counter[Label | None] = Counter()
    trends = []
    replayed = min(max(_LABELS_REPLAYED // max(len(search.labels), 1), 1), _ROUNDS_REPLAYED)
    for number in range(record.round + 1):
        for row, label in log.get(number, []):
            counts[labels.get(row)] -= 1
            counts[label] += 1
            labels[row] = label
        if number not in tops and number > record.round - replayed:
            tops[number] = _top_after(searches, search, number, labels)
        before, after = tops.get(number - 1), tops.get(number)
        change = None
        if before and after:
            change = len(set(after[:compared]) - set(before[:compared])) / len(after[:compared])
        spent = counts["relevant"] + counts["irrelevant"]
        trends.append(RoundTrend(number, spent, counts["relevant"], change))
    return trends


def _top_after(
    searches: Searches, search: Search, number: int, labels: dict[int, Label | None]
) -> list[str]:
    record, collection = search.record, searches.collection
    then = search.round if number == record.round else search.round_with(labels)
    rows = then.ranking(_TOP_KEPT)[0].tolist() if then.concept.trained else []
    top = [image.id for image in collection.catalog.images(rows)]
    with suppress(StorageError), collection.database.transaction():
        collection.database.execute(
            "UPDATE rounds SET top = ? WHERE search = ? AND round = ? "
            "AND (SELECT revision FROM searches WHERE id = search) = ?",
            [json.dumps(top), record.id, number, record.revision],
        )
    return top
