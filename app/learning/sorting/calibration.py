"""From scores to chances, measured on labels that were held out."""

import numpy as np
import scipy

from ...arrays import Floats, Rows

SHARPNESS, _SPREAD = 11, 0.3  # the prior: the usual one, and the spread of its logarithm
_SHARPNESSES = SHARPNESS * np.geomspace(1 / 4, 4, 25)
_SLIP_RATES = np.array([0.003, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3])


def chances_of(scores: Floats, sharpness: float) -> Floats:
    chances: Floats = scipy.special.softmax(sharpness * scores, axis=1)
    return chances


def calibrate(held_out: Floats, classes: Rows) -> tuple[float, float]:
    """Return the sharpness, and the share of labels that are slips, as posterior means."""
    levels = held_out - held_out.max(axis=1, keepdims=True)
    own, others = levels[np.arange(len(classes)), classes], max(len(np.unique(classes)) - 1, 1)
    belief = np.empty((len(_SHARPNESSES), len(_SLIP_RATES)))
    for at, sharpness in enumerate(_SHARPNESSES.tolist()):
        right = (np.exp(sharpness * own) / np.exp(sharpness * levels).sum(axis=1))[:, None]
        given = (1 - _SLIP_RATES) * right + _SLIP_RATES * (1 - right) / others
        belief[at] = np.log(given).sum(axis=0) - (np.log(sharpness / SHARPNESS) / _SPREAD) ** 2 / 2
    belief = scipy.special.softmax(belief)
    sharpness = np.exp(belief.sum(axis=1) @ np.log(_SHARPNESSES))
    return float(sharpness), float(belief.sum(axis=0) @ _SLIP_RATES)
