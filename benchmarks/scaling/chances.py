"""What the chances add to a round on a large collection, and how good its matches are."""

import numpy as np

from morelike.indexing.collection import visit_collection
from morelike.learning.options import Options
from morelike.learning.round import Round
from morelike.settings import Settings
from tests.server import Server

from ..classed import evidence_of, teach
from ..timing import compare, seconds
from .rounds import BATCH, User
from .vectors import Generated

_JUDGED = 30_000


def measure_chances(made: Generated, searches: int) -> None:
    """At 61 labels. The matches are judged on a random sample."""
    with Server(made.photos, made.data, quiet=True) as server:
        whole = np.median([seconds(User(server, made, s).after(2).round) for s in range(searches)])
    with visit_collection(Settings(folder=made.photos, data_dir=made.data)) as collection:
        snapshot = collection.snapshots.current()
    index, times, f1 = snapshot.index, [], []
    rows = np.sort(index.sample(_JUDGED, np.random.default_rng(1)))
    judged = index.points(rows)
    for seed in range(searches):
        example = int(np.random.default_rng(seed).integers(len(index)))
        truth, options = made.kinds == made.kinds[example], Options(batch_size=BATCH, seed=seed)
        marks = teach(index, example, truth, options)
        current = Round(index, evidence_of(marks), options, snapshot.usable)
        current.batch(marks == 0)
        times.append(seconds(lambda current=current: current.calibrated.cut("balanced")))
        scores, chances = current.concept.score(judged), current.calibrated
        found = [scores > cut for cut in (chances.cut("balanced"), 0)]
        real = [
            2 * truth[rows][each].sum() / max(each.sum() + truth[rows].sum(), 1) for each in found
        ]
        f1.append([current.counted.above(chances.cut("balanced")).f1, *real])
    added = float(np.median(times))
    compare("the chances", added, "the rest of a round over HTTP", whole - added)
    print("F1: expected {:.2f}; real {:.2f}; at the SVM's boundary {:.2f}".format(*np.mean(f1, 0)))
