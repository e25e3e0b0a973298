"""Simulated searches: plain ones, and the varied ones that a calibrator must learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from morelike.arrays import Floats, Mask, Rows
from morelike.learning.evidence import Example
from morelike.learning.index import ExactIndex
from morelike.learning.options import Options
from morelike.learning.round import Evidence, Round

from .sets import BOXED_STARTS, HeldRegions, Labelled


@dataclass(frozen=True)
class Task:
    index: ExactIndex
    truth: Mask
    examples: Rows
    options: Options
    rounds: int
    phrase: Floats | None = None
    phrase_logit: tuple[float, float] | None = None
    uploads: tuple[Example, ...] = ()
    wrong_labels: float = 0
    regions: HeldRegions | None = None
    places: Floats | None = None  # (images, 4): for a person who draws a box on each match


def rounds_of(task: Task) -> Iterator[tuple[Round, Rows]]:
    """Yield the start and each later round, with +1, −1 or 0 for every row."""
    count = len(task.truth)
    mistaken = np.random.default_rng(task.options.seed).random(count) < task.wrong_labels
    answers, marks = np.where(task.truth != mistaken, 1, -1), np.zeros(count, np.int64)
    marks[task.examples] = np.where(task.truth[task.examples], 1, -1)
    for number in range(task.rounds + 1):
        rows = np.flatnonzero(marks)
        boxed = () if task.places is None else np.flatnonzero(task.truth & (marks > 0))
        boxes = {int(row): task.places[row, None] for row in boxed}
        evidence = Evidence(
            rows, marks[rows], task.uploads, task.phrase, task.phrase_logit, boxes=boxes
        )
        current = Round(task.index, evidence, task.options, np.ones(count, bool), task.regions)
        yield current, marks.copy()
        if number < task.rounds:
            batch = current.batch(marks == 0)
            marks[batch] = answers[batch]


def at_prevalence(truth: Mask, matches: int, others: int, rng: np.random.Generator) -> Rows:
    """Return at most so many rows of each kind."""
    kept = [rng.permutation(np.flatnonzero(side)) for side in (truth, ~truth)]
    return np.sort(np.append(kept[0][:matches], kept[1][:others]))


def box_start(images: Labelled, wanted: int, number: int, rows: Rows) -> Example:
    """A box on one of a class's first members. If that is not among the rows, it is an upload."""
    row = np.flatnonzero(images.members[wanted])[number, None]
    return Example(
        images.vectors(images.with_model).take(row)[0],
        images.source().read(row),
        images.places[wanted, row],
        None if images.cut_outs is None else images.cut_outs[wanted, number],
        int(np.searchsorted(rows, row[0])) if row[0] in rows else None,
    )


def varied(images: Labelled, rng: np.random.Generator, with_regions: bool = False) -> Task:
    """Draw the features, the concept, its prevalence, the start and the person's habits."""
    phrased = images.phrases is not None and rng.random() < 0.36
    boxed = with_regions and not phrased and rng.random() < 0.35
    needs_model = phrased or with_regions
    features = images.with_model if needs_model else str(rng.choice(images.feature_choices))
    wanted = int(rng.integers(len(images.names)))
    truth = images.members[wanted] if phrased or boxed else _concept(images, wanted, rng)
    absent = phrased and rng.random() < 0.2
    rows = _collection(images, truth, rng)
    rows = rows[~truth[rows]] if absent else rows
    rounds = int(rng.choice([0, 0, 0, 1, 1, 1, 1, 2, 3, 3, 5, 8]))
    options = Options(batch_size=int(rng.choice([5, 10, 10, 10, 20, 20, 40])), seed=_seed(rng))
    if rng.random() < 0.15:
        options = replace(options, **_UNUSUAL[rng.integers(len(_UNUSUAL))])
    start = {"wrong_labels": float(rng.choice([0, 0, 0, 0, 0, 0.03, 0.1]))}
    matches = rng.permutation(np.flatnonzero(truth[rows]))
    examples = matches[: 0 if phrased or boxed else rng.choice([1, 1, 1, 1, 1, 1, 2, 5])]
    if phrased:
        start["phrase"] = images.phrases[wanted, rng.choice([0, 0, 1])]
        start["phrase_logit"] = images.phrase_logit if rng.random() < 0.8 else None
    elif boxed:
        start["uploads"] = (box_start(images, wanted, rng.integers(BOXED_STARTS), rows),)
    elif rng.random() < 0.08 and len(matches) > len(examples):
        vectors = images.vectors(features)
        start["uploads"] = tuple(
            Example(vectors.take(row)[0], images.source().read(row) if with_regions else None)
            for row in rows[examples, None]
        )
        rows, examples = np.delete(rows, examples), examples[:0]
    elif rng.random() < 0.06:  # imported labels
        drawn = rng.permutation(len(rows))[: min(len(rows) // 2, rng.choice([30, 100, 400]))]
        examples, rounds = np.union1d(examples, drawn), min(rounds, 1)
    if with_regions:
        start["regions"] = images.source(rows)
        if (phrased or boxed) and rng.random() < 0.2:
            start["places"] = images.places[wanted, rows]
        # Generated regions hold one thing each, as a detector's boxes do.
        options = replace(options, only_detected=images.appearance is None and rng.random() < 0.25)
    return Task(images.index(features, rows), truth[rows], examples, options, rounds, **start)


_UNUSUAL = (
    {"strategy": "most-relevant"},
    {"strategy": "most-relevant"},
    {"strategy": "random"},
    {"strategy": "simple-margin"},
    {"presumed_negatives": 0},
    {"C": 1000},
    {"kernel_width": 0.5},
    {"kernel_width": 2},
)


def _concept(images: Labelled, wanted: int, rng: np.random.Generator) -> Mask:
    truth, kind = images.members[wanted], rng.random()
    if kind < 0.16:  # several looks, related or not
        vectors = images.vectors(images.feature_choices[0]).take(np.arange(len(truth)))
        centres = images.members @ vectors / images.members.sum(axis=1, keepdims=True)
        order = np.argsort(np.linalg.norm(centres - centres[wanted], axis=1))
        order = order if rng.random() < 0.7 else rng.permutation(order)
        most = max(2, len(order) // 2)
        return images.members[order[: round(2 * (most / 2) ** rng.random())]].any(axis=0)
    if (
        kind < 0.28 and truth.sum() >= 16
    ):  # one of a class's finer kinds, with the rest as relations
        rows = rng.permutation(np.flatnonzero(truth))
        vectors = images.vectors(images.feature_choices[0]).take(rows)
        kinds = np.arange(len(rows)) % rng.integers(2, 5)
        for _ in range(4):
            centres = np.array([vectors[kinds == kind].mean(axis=0) for kind in np.unique(kinds)])
            kinds = (vectors @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
        return np.isin(np.arange(len(truth)), rows[kinds == kinds[0]])
    return truth


def _collection(images: Labelled, truth: Mask, rng: np.random.Generator) -> Rows:
    kind, matches, others = rng.random(), int(truth.sum()), int((~truth).sum())
    if kind < 0.42:
        return np.arange(len(truth))
    if kind < 0.62:  # rare
        return at_prevalence(truth, int(rng.choice([2, 3, 3, 5, 8])), others, rng)
    if kind < 0.74:  # common
        return at_prevalence(truth, matches, max(10, round(matches * rng.uniform(0.7, 3))), rng)
    if kind < 0.87:  # classes of unequal sizes
        shares = rng.random(len(images.names)) ** 2
        kept = rng.random(len(truth)) < 0.05 + shares[images.members.argmax(axis=0)]
        kept[at_prevalence(truth, 3, 20, rng)] = True
        return np.flatnonzero(kept)
    sizes = [
        round(n * (min(least, n) / n) ** rng.random()) for n, least in ((matches, 5), (others, 60))
    ]
    return at_prevalence(truth, *sizes, rng)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
