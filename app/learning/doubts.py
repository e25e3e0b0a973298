"""Which labels the other labels speak against."""

import numpy as np
import scipy

from ..arrays import Floats, Rows
from .gram import gram_of
from .learner import Fit

_NOISE = 0.3
# The selector asks about hard cases, so mild disagreement is the rule and no sign of a slip.
_LEAST_DOUBT = 0.25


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
    left_out = fit.left_out
    others = -left_out.labels * fit.index.scores(fit.concept, left_out.rows)
    rows = np.concatenate([fit.rows, left_out.rows])
    doubts = np.concatenate([taught, others], dtype=np.float32)
    worst = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts > _LEAST_DOUBT)]
    return rows[worst], doubts[worst]
