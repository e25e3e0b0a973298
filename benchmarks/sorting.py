"""Sorting: accuracy against picks, calibration, audits, and wrong labels beside cleanlab.

Usage: python -m benchmarks.sorting FOLDER ... [--work FOLDER] [--model NAME|none] [--only PART ...]

Each folder has a subfolder for each class. A simulated user answers through the Python API.
The part `cleaning` needs `pip install cleanlab`.
"""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import cross_val_predict

import morelike
from morelike.arrays import Floats, Mask, Rows
from morelike.encoders.pretrained import DEFAULT_MODEL

PARTS = ("accuracy", "audits", "cleaning")
_PICKS, _SEEDS = (0, 60, 100, 140, 200), range(3)
_BINS = (0, 0.5, 0.7, 0.9, 0.97, 1.01)
_WRONG_SHARE = 0.05
_AUDITS = 40


class Classed:
    def __init__(self, images: morelike.Images) -> None:
        self.images, (self.paths, self.vectors) = images, images.vectors()
        folders = [path.partition("/")[0] for path in self.paths]
        names, self.classes = np.unique(folders, return_inverse=True)
        self.names, self.truth = names.tolist(), dict(zip(self.paths, self.classes, strict=True))
        self.blanks = [f"class {n}" for n in range(len(names))]

    @contextmanager
    def sorting(self, names: list[str], **settings: Any) -> Iterator[morelike.Sorting]:
        search = self.images.search(classes=names, **settings)
        try:
            yield search
        finally:
            search.delete()

    def answer(self, search: morelike.Sorting, asked: Iterable[morelike.Image]) -> None:
        names = search.state().classes
        search.label({image: names[self.truth[image.path]] for image in asked})

    def judged(self, search: morelike.Sorting) -> tuple[Mask, Floats, Mask]:
        """For each image: whether its class is right, the confidence, and whether it is a label."""
        names, found = search.state().classes, search.results(None)
        right = [each.class_name == names[self.truth[each.path]] for each in found]
        confidence, labelled = zip(*((e.confidence, e.by == "person") for e in found), strict=True)
        return np.array(right), np.array(confidence), np.array(labelled)


def measure_accuracy(folder: Classed, has_names: bool) -> None:
    ways = {"chosen": (folder.blanks, "informative"), "random": (folder.blanks, "random")}
    if has_names:
        ways |= {"named": (folder.names, "informative"), "named, random": (folder.names, "random")}
    print(f"| Share in the right class, after picks | {' | '.join(map(str, _PICKS))} |")
    seen = []
    for way, (names, strategy) in ways.items():
        shares = []
        with folder.sorting(names, strategy=strategy) as search:
            for seed in _SEEDS:
                search.update(seed=seed)
                for picks in range(0, _PICKS[-1] + 1, 20):
                    if picks:
                        folder.answer(search, search.batch())
                    if picks in _PICKS:
                        right, confidence, labelled = folder.judged(search)
                        shares.append(right.mean())
                        if picks and strategy != "random":
                            seen.append(np.stack([confidence, right])[:, ~labelled])
                _undo_all(search)
        print(
            f"| {way} | {_cells(np.reshape(shares, (len(_SEEDS), -1)).mean(axis=0))} |", flush=True
        )
    confidence, right = np.hstack(seen)
    bins = np.digitize(confidence, _BINS)
    for name, values in {"confidence": confidence, "share right": right}.items():
        print(f"| {name} | {_cells(values[bins == each].mean() for each in np.unique(bins))} |")


def measure_audits(folder: Classed) -> None:
    """The second estimate is of the same audit, after two more batches."""
    held: list[bool] = []
    with folder.sorting(folder.blanks) as search:
        for seed in range(_AUDITS):
            search.update(seed=seed)
            for _ in range(1 + seed % 4):
                folder.answer(search, search.batch())
            folder.answer(search, search.audit(60))
            for batches in (0, 2):
                for _ in range(batches):
                    folder.answer(search, search.batch())
                wrong = search.estimate().wrong
                held.append(wrong.low <= np.count_nonzero(~folder.judged(search)[0]) <= wrong.high)
            _undo_all(search)
            search.cancel_audit()
    print(
        f"90% intervals that held, then later: {sum(held[::2])} and {sum(held[1::2])} of {_AUDITS}"
    )


def measure_cleaning(folder: Classed) -> None:
    print("| Precision, recall and F1 | morelike | cleanlab |")
    for kind in ("at random", "to the nearest class"):
        scores = []
        for seed in _SEEDS:
            given = _with_slips(folder, kind == "at random", np.random.default_rng(seed))
            with folder.sorting(folder.blanks, seed=seed) as search:
                search.label(
                    dict(zip(folder.paths, (folder.blanks[c] for c in given), strict=True))
                )
                ours = np.isin(folder.paths, [each.path for each in search.doubts()])
            scores.append(
                [
                    precision_recall_fscore_support(
                        given != folder.classes, found, average="binary"
                    )[:3]
                    for found in (ours, *_by_cleanlab(folder.vectors, given))
                ]
            )
        ours, *theirs = np.mean(scores, axis=0)
        best = max(theirs, key=lambda each: each[2])
        print(f"| {kind} | {_cells(ours, ', ')} | {_cells(best, ', ')} |", flush=True)


def _with_slips(folder: Classed, at_random: bool, rng: np.random.Generator) -> Rows:
    given, count = folder.classes.copy(), len(folder.names)
    wrong = rng.choice(len(given), round(_WRONG_SHARE * len(given)), replace=False)
    centres = np.stack([folder.vectors[given == each].mean(axis=0) for each in range(count)])
    nearest = np.argsort(np.linalg.norm(centres[:, None] - centres, axis=2), axis=1)[:, 1]
    others = (given[wrong] + rng.integers(1, count, len(wrong))) % count
    given[wrong] = others if at_random else nearest[given[wrong]]
    return given


def _by_cleanlab(vectors: Floats, given: Rows) -> Iterator[Mask]:
    """On cross-validated logistic regression, as it advises, with several settings to pick from."""
    from cleanlab.filter import find_label_issues

    vectors = (vectors - vectors.mean(axis=0)) / np.sqrt(vectors.var(axis=0).sum())
    for cost in (0.3, 3, 30):
        model = LogisticRegression(C=cost, max_iter=300)
        chances = cross_val_predict(model, vectors, given, cv=5, method="predict_proba")
        for rule in ("prune_by_noise_rate", "confident_learning"):
            yield find_label_issues(given, chances, filter_by=rule, n_jobs=1)


def _undo_all(search: morelike.Sorting) -> None:
    for _ in range(search.state().round):
        search.undo()


def _cells(values: Iterable[float], between: str = " | ") -> str:
    return between.join(f"{value:.3f}" for value in values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, help="keeps the indexes, for the next run")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for place in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            data = (options.work or Path(scratch)) / f"pictures-{place.name}"
            with morelike.open(place, data, options.model, progress=False) as images:
                folder = Classed(images)
                print(f"\n{place.name}: {len(folder.paths):,} images, {len(folder.names)} classes")
                if "accuracy" in options.only:
                    measure_accuracy(folder, options.model != "none")
                if "audits" in options.only:
                    measure_audits(folder)
                if "cleaning" in options.only:
                    measure_cleaning(folder)


if __name__ == "__main__":
    main()
