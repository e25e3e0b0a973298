"""How far a concept is about a part of an image, and how far about the whole."""

import numpy as np
import scipy

from ...arrays import Floats, Rows
from .sample import RegionSample

_SHARES = np.linspace(0.05, 0.95, 19)
_BEST = 6  # of the sample's images
_BY_EVENNESS, _BY_LIKENESS = ((0.25, 0.5), (0.65, 0.12)), ((0, 0.75), (0.75, 0))
_DOUBT = ((0.1, 0.5), (0.1, 0.25))  # the prior's standard deviation, by its mean
_WEIGHT = 2.0  # of one match, against all the others


def share_by_evenness(sample: RegionSample, direction: Floats, rows: Rows, whole: Floats) -> float:
    """Without matches to go by: a scene responds all over its best images, a thing in one place.

    `whole` holds the whole images' scores for some of the sample's rows.
    """
    regions = sample.regions
    responses = regions.values @ direction - sample.centre @ direction
    best = np.searchsorted(sample.rows, rows[np.argsort(-whole)[:_BEST]])
    each = [responses[regions.owners == image] for image in best]
    evenness = sum(r.mean() for r in each) / max(sum(r.max() for r in each), 1e-6)
    return float(np.interp(evenness, *_BY_EVENNESS))


def share_by_likeness(predictions: Floats) -> float:
    """The share to expect, given how well the whole matches predict one another, from 0 to 1."""
    return float(np.interp(predictions.mean(), *_BY_LIKENESS))


def learn_share(prior: float, whole: Floats, regions: Floats, labels: Rows) -> float:
    """Return the mean of the shares, by how well each ranks the matches above the others.

    Both kinds of score were made without the image's own label. Random images have the label 0.
    """
    whole, regions = (each / max(each[labels == 0].std(), 1e-6) for each in (whole, regions))
    mixed = np.outer(_SHARES, regions) + np.outer(1 - _SHARES, whole)
    mixed /= np.maximum(mixed[:, labels == 0].std(axis=1, keepdims=True), 1e-6)
    belief = -(((_SHARES - prior) / np.interp(prior, *_DOUBT)) ** 2) / 2
    for side in (-1, 0):
        if side in labels:
            leads = mixed[:, labels > 0, None] - mixed[:, None, labels == side]
            belief -= _WEIGHT * np.log1p(np.exp(-leads.clip(-30))).mean(axis=2).sum(axis=1)
    return float(scipy.special.softmax(belief) @ _SHARES)
