"""What it gains and costs that batches seek looks with no label yet.

Usage: python -m benchmarks.chances.looks WORK SET ...

The baseline keeps to the boundary, as any search does that sets its number of candidates.
"""

import argparse
from pathlib import Path

import numpy as np

from morelike.evaluation.metrics import average_precision
from morelike.learning.options import Options

from .searches import Task, rounds_of
from .sets import Labelled

_SEARCHES = 20
# The features, how many unrelated classes make one concept, and the rounds.
_CASES = (("model", 3, 8), ("both", 1, 3), ("appearance", 1, 3))


def search(
    images: Labelled, features: str, looks: int, rounds: int, options: Options
) -> tuple[float, float]:
    """Return the average precision, and the share of the looks that have a label."""
    rng = np.random.default_rng(options.seed)
    members = images.members[rng.permutation(len(images.names))[:looks]]
    truth = members.any(axis=0)
    example = rng.choice(np.flatnonzero(truth), 1)
    *_, (last, marks) = rounds_of(Task(images.index(features), truth, example, options, rounds))
    rows, _ = last.ranking(len(truth))
    hits = truth[rows[np.argsort(-marks[rows], kind="stable")]]
    return average_precision(hits, int(truth.sum())), (members & (marks > 0)).any(axis=1).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="+")
    given = parser.parse_args()
    for name in given.sets:
        images = Labelled.read(given.work / f"{name}.npz")
        for case in _CASES:
            for how, candidates in (("default", None), ("boundary", 30)):
                each = [
                    Options(batch_size=10, seed=s, candidates=candidates) for s in range(_SEARCHES)
                ]
                precision, found = np.mean([search(images, *case, options) for options in each], 0)
                print(f"{name} {case} {how}: mAP {precision:.3f}, looks found {found:.0%}")


if __name__ == "__main__":
    main()
