"""Which labels the other labels speak against."""

import numpy as np
import scipy

from ..arrays import Floats, Rows
from .gram import gram_of
from .learner import Fit
from .regions.learner import RegionFit

_NOISE = 0.3
# The selector asks about hard cases, so mild disagreement is the rule and no sign of a slip.
_LEAST_DOUBT = 0.25
# Where the labels predict one another poorly, more is asked: these log odds against a label.
_LEAST_ODDS, _SLIPS = 2, 0.04
_SLOPES, _USUAL_SLOPE, _SLOPE_SPREAD = np.geomspace(0.5, 30, 30), 5, 0.5


def find_doubts(fit: Fit) -> tuple[Rows, Floats]:
    """Return rows, the most doubtful first, and how far each is predicted on the other side.

    Kernel ridge regression predicts each label from all the others, in one matrix inverse. A
    label that did not teach is predicted by the concept itself.
    """
    labels, count = fit.labels, len(fit.rows)
    if min(np.count_nonzero(labels > 0), np.count_nonzero(labels < 0)) < 2:
        return fit.rows[:0], np.empty(0, np.float32)
    gram = gram_of(fit.concept, fit.points)
    gram[np.diag_indices_from(gram)] += _NOISE  # which lets single precision do
    factor = scipy.linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
    root, _ = scipy.linalg.lapack.strtri(factor, overwrite_c=True)  # the inverse is root·rootᵀ
    solution = root @ (labels.astype(np.float32) @ root)
    taught = (labels * solution / np.einsum("ij,ij->i", root, root) - 1)[:count]
    if fit.regions:
        taught = _with_regions(taught, labels, fit.regions)
    left_out = fit.left_out
    others = -left_out.labels * fit.index.scores(fit.concept, left_out.rows)
    rows = np.concatenate([fit.rows, left_out.rows])
    doubts = np.concatenate([taught, others], dtype=np.float32)
    # Past MOST_LABELS those that teach are picked for being hard, and are no measure of the rest.
    least = _LEAST_DOUBT if len(left_out.rows) else _least_doubt(taught)
    worst = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts > least)]
    return rows[worst], doubts[worst]


def _least_doubt(doubts: Floats) -> float:
    """Find the likeliest slope from a prediction to log odds, given that a few labels are slips."""
    agreement = scipy.special.expit(-np.outer(_SLOPES, doubts))
    belief = np.log(_SLIPS + (1 - 2 * _SLIPS) * agreement).sum(axis=1)
    belief -= (np.log(_SLOPES / _USUAL_SLOPE) / _SLOPE_SPREAD) ** 2 / 2
    return max(_LEAST_DOUBT, _LEAST_ODDS / float(_SLOPES[belief.argmax()]))


def _with_regions(doubts: Floats, labels: Rows, regions: RegionFit) -> Floats:
    """Mix in the regions' prediction, or every match with a small thing in it would be doubted."""
    taught, share = regions.taught, regions.term.share
    signs, responses = labels[taught], regions.unknown - regions.unknown.mean()
    if len(set(signs)) < 2 or not responses.any():
        return doubts
    slope = max(float(signs @ responses / (responses @ responses)), 0)
    theirs = -signs * (signs.mean() + slope * responses)
    mixed, rows = doubts.copy(), taught < len(doubts)
    mixed[taught[rows]] += share * (theirs[rows] - doubts[taught[rows]])
    return mixed
