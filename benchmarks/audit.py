"""How often an audit's interval holds the truth, and its width beside a simple random sample's.

Usage: python -m benchmarks.audit FOLDER ... [--work FOLDER]

Each search starts from one example and has three rounds of 10, then a 60-image audit. The baseline
is the exact (Clopper-Pearson) interval of 60 images drawn evenly, and Wilson's is shown too.
At 0.1%, a class keeps 20 images among 20,000 blends of two images of other classes.
"""

from collections.abc import Iterator

import numpy as np
from scipy.stats import binomtest

from morelike.arrays import Mask, Rows, Vectors
from morelike.learning.audit_estimate import LEVEL, Marks, estimate_remaining
from morelike.learning.audit_sample import draw_sample
from morelike.learning.index import ExactIndex, Index
from morelike.learning.options import Options
from morelike.learning.round import Round
from morelike.settings import AUDIT_SIZE
from morelike.vectors.vector_file import SideBySide

from .classed import classes_of, evidence_of, folders_given, opened, teach

_SEARCHES = 300
_RARE_POOLS, _RARE_SEARCHES, _RARE_MATCHES, _RARE_SIZE = 7, 30, 20, 20_000


def audit(index: Index, truth: Mask, example: int, seed: int) -> tuple[float, ...]:
    """Return whether the interval held, whether it is conclusive, its width and the baselines'."""
    rng, options = np.random.default_rng([seed, 1]), Options(batch_size=10, seed=seed)
    marks, everything = teach(index, example, truth, options), np.ones_like(truth)
    unlabelled = np.flatnonzero(marks == 0)
    even = binomtest(int(truth[rng.choice(unlabelled, AUDIT_SIZE, False)].sum()), AUDIT_SIZE)
    shares = [np.ptp(even.proportion_ci(LEVEL, method)) for method in ("exact", "wilson")]

    taught = Round(index, evidence_of(marks), options, everything)
    sample = draw_sample(taught, marks == 0, AUDIT_SIZE, rng)
    marks[sample.drawn] = np.where(truth[sample.drawn], 1, -1)
    matches, others = np.flatnonzero(marks > 0), np.flatnonzero(marks < 0)
    found = estimate_remaining([sample], Marks(everything, matches, others, matches[:0]))
    assert found is not None
    held = found.low <= truth.sum() - len(matches) <= found.high
    baselines = np.multiply(shares, len(unlabelled) - AUDIT_SIZE)
    return held, found.conclusive, found.high - found.low, *baselines


def as_they_are(index: Index, classes: Rows) -> Iterator[tuple[float, ...]]:
    for seed, example in enumerate(np.random.default_rng(0).choice(len(classes), _SEARCHES)):
        yield audit(index, classes == classes[example], example, seed)


def made_rare(vectors: Vectors, classes: Rows) -> Iterator[tuple[float, ...]]:
    rng, truth = np.random.default_rng(0), np.arange(_RARE_SIZE) < _RARE_MATCHES
    large = np.flatnonzero(np.bincount(classes) >= _RARE_MATCHES)
    for number, wanted in enumerate(rng.permutation(large)[:_RARE_POOLS]):
        first, second = rng.choice(np.flatnonzero(classes != wanted), (2, _RARE_SIZE))
        share = rng.uniform(0, 0.3, (_RARE_SIZE, 1)).astype(np.float32)
        raw = (1 - share) * vectors.take(first) + share * vectors.take(second)
        raw[truth] = vectors.take(rng.choice(np.flatnonzero(classes == wanted), truth.sum(), False))
        index = ExactIndex(SideBySide(vectors.blocks, (raw,), len(raw)), np.ones_like(truth))
        for search in range(_RARE_SEARCHES):
            yield audit(index, truth, search % _RARE_MATCHES, number * _RARE_SEARCHES + search)


def report(title: str, audits: Iterator[tuple[float, ...]]) -> None:
    held, conclusive, *widths = np.transpose(list(audits))
    ours, exact, wilson = map(np.median, widths)
    print(
        f"{title}, {len(held)} searches: held {held.mean():.0%}, conclusive {conclusive.mean():.0%}"
        f", median width {ours:.0f}; ratio {ours / exact:.2f} to exact, {ours / wilson:.2f} to "
        "Wilson's",
        flush=True,
    )


def main() -> None:
    given = folders_given(__doc__)
    for folder in given.folders:
        with opened(folder, given.work) as collection:
            snapshot, classes = collection.snapshots.current(), classes_of(collection)
        report(folder.name, as_they_are(snapshot.index, classes))
        report(f"{folder.name} at 0.1%", made_rare(snapshot.vectors, classes))


if __name__ == "__main__":
    main()
