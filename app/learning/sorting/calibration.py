"""From scores to chances, measured on labels that were held out.

The constants were fitted together, to simulated sortings of many kinds: see docs/sorting.md.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Floats, Mask, Rows
from ..kernel import Reals

_SHARPNESSES = np.geomspace(1.5, 64, 28)
_SLIP_RATES = np.array([0.003, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3])
# A mistake is the model's or the label's, and priors decide. The confidence gives the model no
# benefit of that doubt: each such share of slips is e times less likely. The doubts give the label
# none. They hold the sharpness near this one, with this spread of its logarithm.
_USUAL_SLIPS, _SPREAD = 0.02, 0.55
SHARPNESS, _SPREAD_FOR_DOUBTS = 11, 0.3
# An image's best score and its likeness to a label add up to more than this, if its class has one.
_FAMILIAR, _STEEPNESS = 1, 6
_UNSEEN_PER_SINGLE = 1 / 7  # classes that nobody has named, for each that has just one label
SOUGHT_FOR = 10  # labels a class, after which a class without any is taken to be absent
_NONE_HALVED_BY = 20  # labels, of which none was "none of these"


@dataclass(frozen=True)
class Calibration:
    sharpness: float  # of the softmax
    floor: float  # the odds against even the clearest image's class
    unseen: float  # the odds that an image which is barely familiar is of a class without a label

    def confidence(self, scores: Floats, nearest: Floats) -> Floats:
        """The chance that the best column is right. `nearest` is each image's largest kernel."""
        best = scores.max(axis=1)
        rivals = np.exp(self.sharpness * (scores - best[:, None])).sum(axis=1)
        novel = self.unseen * np.exp(_STEEPNESS * (_FAMILIAR - nearest - best))
        confidence: Floats = 1 / (rivals + novel + self.floor)
        return confidence


@dataclass(frozen=True)
class Slips:
    rate: float  # the share of the labels that seem to be wrong
    sharpness: float  # of the softmax, given that

    def doubts(self, held_out: Floats, classes: Rows, seen: int) -> Floats:
        """The chance that each label is wrong, when `seen` columns have labels."""
        right = chances_of(held_out, self.sharpness)[np.arange(len(classes)), classes]
        wrong = self.rate / max(seen - 1, 1) * (1 - right)
        doubts: Floats = wrong / (wrong + (1 - self.rate) * right)
        return doubts


def chances_of(scores: Floats, sharpness: float) -> Floats:
    chances: Floats = scipy.special.softmax(sharpness * scores, axis=1)
    return chances


def calibrate(held_out: Floats, classes: Rows, labelled: Rows, known: Mask) -> Calibration:
    """`labelled` counts each column's labels, and `known` marks those that an image can get."""
    held_out, telling = np.where(known, held_out, -np.inf), labelled[classes] > 1
    usual = 0.94 * (min(int(known.sum()), 50) + 12) ** 0.75  # more classes have closer scores
    prior = _around(usual, _SPREAD) - _SLIP_RATES / _USUAL_SLIPS
    missed = (held_out.argmax(axis=1) != classes % len(known))[telling]
    floor = float((missed.sum() + 1) / (len(missed) + 5)) ** 3 / 3
    return Calibration(_posterior(held_out, classes, labelled, prior)[1], floor, _unseen(labelled))


def find_slips(held_out: Floats, classes: Rows, labelled: Rows) -> Slips:
    return Slips(*_posterior(held_out, classes, labelled, _around(SHARPNESS, _SPREAD_FOR_DOUBTS)))


def _around(usual: float, spread: float) -> Reals:
    return -((np.log(_SHARPNESSES / usual)[:, None] / spread) ** 2) / 2


def _posterior(
    held_out: Floats, classes: Rows, labelled: Rows, prior: Reals
) -> tuple[float, float]:
    """Return the means of the share of slips, and of the sharpness."""
    # Held out, a class's only label is bound to be missed, and says nothing of the other images.
    telling, others = labelled[classes] > 1, max(int(np.count_nonzero(labelled)) - 1, 1)
    levels = (held_out - held_out.max(axis=1, keepdims=True))[telling]
    own = levels[np.arange(len(levels)), classes[telling]]
    right = np.stack(
        [np.exp(s * own) / np.exp(s * levels).sum(axis=1) for s in _SHARPNESSES.tolist()]
    )[..., None]
    given = (1 - _SLIP_RATES) * right + _SLIP_RATES * (1 - right) / others
    belief = scipy.special.softmax(np.log(given).sum(axis=1) + prior)
    sharpness = np.exp(belief.sum(axis=1) @ np.log(_SHARPNESSES))
    return float(belief.sum(axis=0) @ _SLIP_RATES), float(sharpness)


def _unseen(labelled: Rows) -> float:
    labels, seen = labelled.sum(), np.count_nonzero(labelled)
    sought = np.count_nonzero(labelled[:-1] == 0) / (1 + (labels / SOUGHT_FOR / len(labelled)) ** 4)
    unnamed = _UNSEEN_PER_SINGLE * np.count_nonzero(labelled == 1)
    if not labelled[-1]:
        unnamed += 1 / (1 + (labels / _NONE_HALVED_BY) ** 2)
    # The more labels the other classes have, the less likely a strange image is one of theirs.
    return float((sought * labels / seen / 2 + unnamed) / (sought + unnamed + seen))
