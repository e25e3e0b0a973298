"""What the compressed index loses against scoring every vector, and a rival's speed."""

import warnings

import numpy as np
from sklearn.svm import SVC

from morelike.arrays import Rows
from morelike.evaluation.metrics import Estimate, average_precision
from morelike.indexing.collection import visit_collection
from morelike.learning.index import ExactIndex, Index
from morelike.learning.options import Options
from morelike.learning.round import Round
from morelike.settings import Settings

from ..classed import evidence_of, teach
from ..timing import median_seconds
from .rounds import BATCH
from .vectors import Generated

_ROUNDS, _TOP = 3, 100


def measure_fidelity(made: Generated, searches: int) -> None:
    """Each user searches twice. Both concepts are then judged on the whole exact ranking."""
    with visit_collection(Settings(folder=made.photos, data_dir=made.data)) as collection:
        snapshot = collection.snapshots.current()
    exact, everything = ExactIndex(snapshot.vectors, snapshot.usable), snapshot.usable
    overlaps, precisions = [], []
    for seed in range(searches):
        example = int(np.random.default_rng(seed).integers(len(exact)))
        truth, options = made.kinds == made.kinds[example], Options(batch_size=10, seed=seed)
        marks = [
            teach(index, example, truth, options, _ROUNDS) for index in (snapshot.index, exact)
        ]
        taught = list(map(evidence_of, marks))
        rankings = [Round(exact, e, options, everything).ranking(len(exact))[0] for e in taught]
        top = Round(snapshot.index, taught[0], options, everything).ranking(_TOP)[0]
        overlaps.append(np.isin(top, rankings[0][:_TOP]).mean())
        precisions.append([average_precision(truth[rows], truth.sum()) for rows in rankings])
    ours, theirs = np.transpose(precisions)
    print(f"top {_TOP} overlap: mean {np.mean(overlaps):.3f}, least {min(overlaps):.2f}")
    print(
        f"mAP after {_ROUNDS} rounds of 10, {searches} searches: {ours.mean():.3f}; "
        f"exact scan: {theirs.mean():.3f}; paired difference {Estimate.of(ours - theirs):+.3f}"
    )
    measure_matches(snapshot.index, made.kinds)


def measure_matches(index: Index, kinds: Rows) -> None:
    """The share of the exact scan's matches that the index finds, from rare to common concepts."""
    by_size, everything = np.argsort(-np.bincount(kinds)), np.ones(len(kinds), bool)
    for wanted in (by_size[[100]], by_size[[20]], by_size[[3]], by_size[:40:2]):
        truth, seed = np.isin(kinds, wanted), int(wanted[0])
        example = int(np.random.default_rng(seed).choice(np.flatnonzero(truth)))
        chosen = Options(seed=seed)
        for rounds in (0, 1, 5):
            marks = teach(index, example, truth, chosen, rounds)
            taught = Round(index, evidence_of(marks), chosen, everything)
            bar = taught.calibrated.cut("balanced")
            exact = np.count_nonzero(taught.scores(np.arange(len(kinds))) > bar)
            _, scores = index.scan(taught.concept, np.arange(len(kinds))).above(bar)
            print(
                f"a concept of {truth.mean():.1%}, after {rounds} rounds: "
                f"{np.count_nonzero(scores > bar):,} of {exact:,} matches, "
                f"from scoring {len(scores) / len(kinds):.0%} of the images",
                flush=True,
            )


def margin_sampling_round(made: Generated) -> float:
    """Seconds for scikit-activeml to fit and choose a batch from 61 labels. It ranks nothing."""
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    vectors, rng = np.load(made.vectors).astype(np.float32), np.random.default_rng(0)
    truth = made.kinds == np.bincount(made.kinds).argmax()
    labels = np.full(len(vectors), np.nan)
    for wanted, count in ((True, 20), (False, 41)):
        labels[rng.choice(np.flatnonzero(truth == wanted), count, replace=False)] = wanted
    warnings.simplefilter("ignore", FutureWarning)  # its margins need SVC's probabilities
    classifier = SklearnClassifier(SVC(probability=True, random_state=0), classes=[0, 1])
    strategy = UncertaintySampling(method="margin_sampling", random_state=0)
    return median_seconds(lambda: strategy.query(vectors, labels, classifier, batch_size=BATCH), 3)
