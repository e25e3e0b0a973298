"""How far a concept is about a part of an image, and how far about the whole."""

import numpy as np
import scipy

from ...arrays import Floats, Rows

_SHARES = np.linspace(0.05, 0.95, 19)
_DOUBT = 0.25  # the prior's standard deviation
_WEIGHT = 2.0  # of one match, against all the others


def learn_share(prior: float, whole: Floats, regions: Floats, labels: Rows) -> float:
    """Return the mean of the shares, by how well each ranks the matches above the others.

    Both kinds of score were made without the image's own label. Random images have the label 0.
    """
    whole, regions = (each / max(each[labels == 0].std(), 1e-6) for each in (whole, regions))
    mixed = np.outer(_SHARES, regions) + np.outer(1 - _SHARES, whole)
    mixed /= np.maximum(mixed[:, labels == 0].std(axis=1, keepdims=True), 1e-6)
    belief = -(((_SHARES - prior) / _DOUBT) ** 2) / 2
    for side in (-1, 0):
        if side in labels:
            leads = mixed[:, labels > 0, None] - mixed[:, None, labels == side]
            belief -= _WEIGHT * np.log1p(np.exp(-leads.clip(-30))).mean(axis=2).sum(axis=1)
    return float(scipy.special.softmax(belief) @ _SHARES)
