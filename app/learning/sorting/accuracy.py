"""How many images are in a wrong class, from audits: plain random samples of the unlabelled ones.

Each answer is compared with the class that its image would have without that label, so that the
answers teach the sorter and yet speak of it as it is now.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Mask
from ..audit.estimate import LEVEL, Interval
from ..audit.sample import OUTSIDE, Sample
from ..audit.tally import Marks, counted
from .review import LEAST_LABELS, Review

_TAIL = (1 - LEVEL) / 2


@dataclass(frozen=True)
class Accuracy:
    wrong: Interval[int]
    audited: int
    disagreed: int
    undecided: int  # skipped, or passed over: either right or wrong
    unsampled: int  # images that no audit could have drawn: the same


def draw_evenly(unlabelled: Mask, size: int, rng: np.random.Generator) -> Sample:
    rows = np.flatnonzero(unlabelled)
    drawn = rng.choice(rows, min(size, len(rows)), replace=False)
    return Sample(unlabelled.astype(np.uint8), drawn, 0)


def estimate_accuracy(samples: Sequence[Sample], marks: Marks, review: Review) -> Accuracy | None:
    left, mistaken = marks.unmarked(), np.zeros(len(marks.allowed), bool)
    mistaken[review.rows[review.given != review.taken_for]] = True
    audits = []
    for sample in samples:
        if len(rows := counted(sample, marks)):
            others = marks.allowed.copy()
            others[len(sample.strata) :] = False
            others[: len(sample.strata)] &= sample.strata != OUTSIDE
            others[rows[~left[rows]]] = False
            audits.append((rows, others))
    if not audits:
        return None
    # An audit that was drawn before many images came speaks only of the older ones.
    unsampled = [int(np.count_nonzero(left & ~others)) for _, others in audits]
    widest = min(unsampled) + np.count_nonzero(left) // 100
    kept = [at for at, count in enumerate(unsampled) if count <= widest]
    rows = np.unique(np.concatenate([audits[at][0] for at in kept]))
    disagreed, undecided = int(mistaken[rows].sum()), int(left[rows].sum())
    # Batches find mistakes on purpose. Those are no sample, but they are no longer wrong.
    size, mended = np.average(
        [(audits[at][1].sum(), (audits[at][1] & mistaken).sum()) for at in kept],
        axis=0,
        weights=[len(audits[at][0]) for at in kept],
    )
    sure = disagreed
    if any((audits[at][1] & ~left).any() for at in kept):
        # Later batches pass over a class once it has a label. So an answer that is one of the few
        # in its class is missed when held out, though the rest of that class no longer is.
        _, places, labels = np.unique(review.given, return_inverse=True, return_counts=True)
        sure -= int(
            mistaken[np.intersect1d(rows, review.rows[labels[places] < LEAST_LABELS])].sum()
        )
    best = sure / max(len(rows) - undecided, 1)
    shares = _least(sure, len(rows)), best, _most(disagreed + undecided, len(rows))
    low, middle, high = (max(share * size - mended, 0) for share in shares)
    most = int(np.count_nonzero(left))
    counts = np.floor(low), np.rint(middle + best * min(unsampled)), np.ceil(high) + min(unsampled)
    wrong = Interval(*(min(int(count), most) for count in counts))
    return Accuracy(wrong, len(rows), disagreed, undecided, min(unsampled))


def foreseen_width(share: float, audited: int, left: int) -> int:
    """The width of `wrong`, if this share of so many answers disagrees."""
    wrong = share * audited
    return int(np.ceil((_most(wrong, audited) - _least(wrong, audited)) * left))


def _most(wrong: float, audited: int) -> float:
    return 1 - _least(audited - wrong, audited)


def _least(count: float, audited: int) -> float:
    """Clopper and Pearson's bound."""
    return float(scipy.special.betaincinv(count, audited - count + 1, _TAIL)) if count > 0 else 0
