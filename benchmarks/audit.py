"""How often an audit's intervals hold the truth, and their widths beside the first release's.

Usage: python -m benchmarks.audit FOLDER ... [--work FOLDER]

Each search has three rounds of 10, then a 60-image audit whose answers teach it too. The intervals
are checked against the export after that. A missed look is 40% of the matches: other classes, which
no batch shows. Scattered matches are as many, but drawn by lot, so that nothing could find them.
At 0.1%, 10 matches lie among 10,000 blends of two images of other classes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

import numpy as np

from morelike.arrays import Mask, Rows, Vectors
from morelike.constants import AUDIT_SIZE
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.learning.audit.estimate import Estimate, estimate
from morelike.learning.audit.frame import Export, frame_of
from morelike.learning.audit.plan import Planner
from morelike.learning.audit.sample import Sample, draw_sample
from morelike.learning.audit.tally import Marks, tally
from morelike.learning.cut import Cut
from morelike.learning.index import ExactIndex, Index
from morelike.learning.options import Options
from morelike.learning.round import Round
from morelike.vectors.vector_file import SideBySide

from .audit_baseline import first_release_sample
from .classed import classes_of, evidence_of, folders_given, opened

_SEARCHES, _RARE_SEARCHES, _AUDITS = 15, 8, 5  # in each folder, and of each search
_RARE, _RARE_SIZE, _MISSED_SHARE = 0.001, 10_000, 0.4
Missed = Literal["nothing", "a look", "scattered matches"]
CASES: list[tuple[float, Missed]] = [
    *product((_RARE, 0.02, 0.1), get_args(Missed)[:2]),
    (0.1, "scattered matches"),
]
_COLUMNS = (
    "held: missed, wrong, recall, remaining (before) | "
    "median width: missed, wrong, remaining (before), ratio | width over its forecast"
)


@dataclass(frozen=True)
class Case:
    index: Index
    truth: Mask
    hidden: Mask  # matches that no batch shows
    examples: Rows
    options: Options

    def round(self, marks: Rows) -> Round:
        return Round(self.index, evidence_of(marks), self.options, np.ones_like(self.truth))


def make_case(
    vectors: Vectors, classes: Rows, prevalence: float, missed: Missed, seed: int
) -> Case:
    """The matches are as many classes as it takes. What is left over of those is left out."""
    rng = np.random.default_rng(seed)
    unused = list(rng.permutation(classes.max() + 1))
    wanted = prevalence * (_RARE_SIZE if prevalence == _RARE else len(classes))

    def take(count: int) -> Rows:
        rows = np.empty(0, np.int64)
        while len(rows) < count:
            rows = np.append(rows, rng.permutation(np.flatnonzero(classes == unused.pop())))
        return rows[:count]

    unseen = 0 if missed == "nothing" else round(wanted * _MISSED_SHARE)
    shown, hidden = take(round(wanted) - unseen), take(unseen if missed == "a look" else 0)
    others = rng.permutation(np.flatnonzero(np.isin(classes, unused)))
    if missed == "scattered matches":
        hidden, others = others[:unseen], others[unseen:]
    if prevalence == _RARE:
        first, second = rng.choice(others, (2, _RARE_SIZE - round(wanted)))
        share = rng.uniform(0, 0.3, (len(first), 1)).astype(np.float32)
        rest = (1 - share) * vectors.take(first) + share * vectors.take(second)
    else:
        rest, fewer = vectors.take(others), len(others) / (len(classes) - wanted)
        shown, hidden = shown[: round(len(shown) * fewer)], hidden[: round(len(hidden) * fewer)]
    raw = np.vstack([vectors.take(shown), vectors.take(hidden), rest])
    place = np.arange(len(raw))
    truth = place < len(shown) + len(hidden)
    index = ExactIndex(SideBySide(vectors.blocks, (raw,), len(raw)), np.ones_like(truth))
    examples = np.unique(classes[shown], return_index=True)[1]
    options = Options(batch_size=10, seed=seed)
    return Case(index, truth, truth & (place >= len(shown)), examples, options)


def export_of(round: Round, count: int) -> Export:
    return Export(round, Cut(round.calibrated.cut("balanced")), np.ones(count, bool))


def answer(case: Case, marks: Rows, sample: Sample, retrain: bool) -> tuple[Estimate, Mask, Mask]:
    """Return the estimate, and the unmarked images that are missed and that are in the export."""
    marks = marks.copy()
    marks[sample.drawn] = np.where(case.truth[sample.drawn], 1, -1)
    exported = np.zeros_like(case.truth)
    if retrain:
        mask = export_of(case.round(marks), len(marks)).mask
        assert mask is not None
        exported = mask & (marks == 0)
    matches, others = np.flatnonzero(marks > 0), np.flatnonzero(marks < 0)
    now = Marks(np.ones_like(exported), matches, others, matches[:0])
    counts = tally(sample, now, lambda rows: float(exported[rows].sum()))
    assert counts is not None
    return estimate([counts], len(matches)), case.truth & (marks == 0) & ~exported, exported


def audits(case: Case, size: int) -> Iterator[tuple[float, ...]]:
    marks, rng = np.zeros(len(case.truth), np.int64), np.random.default_rng(case.options.seed)
    marks[case.examples] = 1
    for _ in range(3):
        batch = case.round(marks).batch((marks == 0) & ~case.hidden)
        marks[batch] = np.where(case.truth[batch], 1, -1)
    taught, unlabelled = case.round(marks), marks == 0
    frame = frame_of(export_of(taught, len(marks)), unlabelled, int((marks > 0).sum()), rng)
    forecast = Planner(frame, [], 0, 0).for_size(size).width
    for _ in range(_AUDITS):
        sample = draw_sample(case.index, frame, unlabelled, size, rng)
        found, lacking, exported = answer(case, marks, sample, retrain=True)
        missed, wrong = int(lacking.sum()), int((exported & ~case.truth).sum())
        earlier = first_release_sample(taught, unlabelled, size, rng)
        before, left, _ = answer(case, marks, earlier, retrain=False)
        yield (
            found.missed.holds(missed),
            found.wrong.holds(wrong),
            found.recall.holds(1 - missed / (found.size - wrong + missed)),
            found.remaining.holds(missed + int(exported.sum()) - wrong),
            before.remaining.holds(int(left.sum())),
            *(each.width for each in (found.missed, found.wrong, found.remaining)),
            before.remaining.width,
            max(found.missed.width, found.wrong.width) / max(forecast, 1),
        )


def report(
    collections: Sequence[tuple[Vectors, Rows]], prevalence: float, missed: Missed, size: int
) -> None:
    seeds = range(_RARE_SEARCHES if prevalence == _RARE else _SEARCHES)
    runs = np.array(
        [
            run
            for (vectors, classes), seed in product(collections, seeds)
            for run in audits(make_case(vectors, classes, prevalence, missed, seed), size)
        ]
    )
    held = [f"{share:.0%}" for share in runs[:, :5].mean(axis=0)]
    *widths, before, over_forecast = np.median(runs[:, 5:], axis=0)
    print(
        f"{prevalence:.1%}, missing {missed}, {len(runs)} audits: "
        f"{' '.join(held[:4])} ({held[4]}) | {' '.join(f'{width:.0f}' for width in widths)} "
        f"({before:.0f}) {widths[2] / before:.2f} | {over_forecast:.2f}",
        flush=True,
    )


def main() -> None:
    given = folders_given(__doc__)
    for model in ("none", DEFAULT_MODEL):
        collections = []
        for folder in given.folders:
            with opened(folder, given.work, model) as collection:
                vectors, classes = collection.snapshots.current().vectors, classes_of(collection)
                raw = vectors.take(np.arange(len(classes)))
            collections.append((SideBySide(vectors.blocks, (raw,), len(raw)), classes))
        print(f"Model: {model}. {_COLUMNS}")
        for prevalence, missed in CASES:
            report(collections, prevalence, missed, AUDIT_SIZE)


if __name__ == "__main__":
    main()
