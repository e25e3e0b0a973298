"""Telling slips from hard cases, among more labels than an SVM can take.

Both are labels that the others explain badly. But hard cases thin out away from the boundary, or
lie together, while slips are strewn evenly and alone.
"""

import numpy as np
import scipy
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Rows
from .concept import Concept
from .evidence import Evidence
from .index import Index
from .kernel import Reals
from .parallel import chunks, in_chunks, in_parallel

_RIDGE = 0.3
_ROUNDING = 1e-5  # directions this much weaker than the average hold only float32's error
_MOST_SLIPS = 0.25
_SLIP_PRIOR = 100  # where the labels cannot tell, this favours a low rate of slips
_FEW = 20  # this many slips do an SVM no harm, and they may be meant


def review(index: Index, evidence: Evidence, blank: Concept, landmarks: Rows) -> tuple[Mask, Reals]:
    """Return which labels are slips, and for each the chance that the truth there is the other.

    `blank` gives the kernel. `landmarks` are positions in the evidence, which has both labels.
    """
    is_match = evidence.labels > 0
    wrong, surprise = _chances(_predicted(index, evidence, blank, landmarks), is_match)
    slips = np.zeros(len(is_match), bool)
    for side in (is_match, ~is_match):
        # The most plausible always stay, or a side that nothing explains would vanish.
        ranked = np.flatnonzero(side)[np.argsort(surprise[side], kind="stable")][_FEW:]
        suspects = ranked[wrong[ranked] > 0.5]
        if len(suspects) > _FEW:
            together = _together(index, blank, evidence.rows[suspects], evidence.rows[~side])
            slips[suspects[~together]] = True
    return slips, surprise


def _predicted(index: Index, evidence: Evidence, blank: Concept, landmarks: Rows) -> Reals:
    """Predict each label from all the others, by ridge regression on likeness to the landmarks."""
    rows, labels = evidence.rows, evidence.labels.astype(np.float32)
    points, count = index.points(rows[landmarks]), len(landmarks)
    likeness = in_chunks(lambda c: blank.kernel(index.points(rows[c]), points), len(rows), count)
    penalty = _RIDGE * likeness[landmarks].astype(np.float64)
    likeness -= likeness.mean(axis=0, dtype=np.float64).astype(np.float32)
    scatter = sum(in_parallel(lambda c: likeness[c].T @ likeness[c], chunks(len(rows))), penalty)
    strengths, directions = np.linalg.eigh(scatter)
    strengths = strengths.clip(0) + _ROUNDING * strengths.mean()
    whitening = (directions / np.sqrt(strengths)).astype(np.float32)
    solution = whitening @ (((labels - labels.mean()) @ likeness) @ whitening)
    fitted = likeness @ solution + labels.mean()
    leverage = in_chunks(lambda c: np.square(likeness[c] @ whitening).sum(axis=1), len(rows))
    leverage = np.minimum(leverage + 1 / len(rows), 0.99)
    return np.asarray(labels - (labels - fitted) / (1 - leverage), np.float64)


def _chances(predicted: Reals, is_match: Mask) -> tuple[Reals, Reals]:
    """Return the chance that each label is wrong, and that the truth there is the other one.

    The truth follows a logistic curve of the prediction, and each side slips at its own rate.
    """
    spread = float(predicted.std()) or 1
    standard = (predicted - predicted.mean()) / spread
    sign, expit = np.where(is_match, 1, -1), scipy.special.expit

    def explain(guess: NDArray[np.float64]) -> tuple[Reals, Reals, Reals]:
        other = expit(-sign * (guess[0] * standard + guess[1]))
        false_match, false_rejection = _MOST_SLIPS * expit(guess[2:])
        slipped = other * np.where(is_match, false_match, false_rejection)
        meant = (1 - other) * np.where(is_match, 1 - false_rejection, 1 - false_match)
        return other, slipped, slipped + meant + 1e-12

    def cost(guess: NDArray[np.float64]) -> float:
        prior = _SLIP_PRIOR * _MOST_SLIPS * expit(guess[2:]).sum()
        return float(prior - np.log(explain(guess)[2]).sum()) / len(sign)

    start = [3, 3 * predicted.mean() / spread, -2, -2]  # a curve that crosses where they do
    other, slipped, either = explain(scipy.optimize.minimize(cost, start, method="L-BFGS-B").x)
    return slipped / either, other


def _together(index: Index, blank: Concept, suspects: Rows, opposed: Rows) -> Mask:
    """Which have two fellows nearer than any opposed label: a small kind that no landmark knew."""
    points = index.points(suspects)
    # The nearest is itself.
    reach = in_chunks(
        lambda c: np.partition(blank.kernel(points[c], points), -3)[:, -3], len(points)
    )
    left = np.arange(len(suspects))

    def nearest(chunk: slice) -> Floats:
        likeness: Floats = blank.kernel(index.points(opposed[chunk]), points[left]).max(axis=0)
        return likeness

    waiting, step = chunks(len(opposed)), 2
    while waiting and len(left):  # most slips drop out at once, so this is cheap
        left = left[np.max(list(in_parallel(nearest, waiting[:step])), axis=0) < reach[left]]
        waiting, step = waiting[step:], 2 * step
    return np.isin(np.arange(len(suspects)), left)
