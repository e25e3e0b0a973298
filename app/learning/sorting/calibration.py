"""From scores to chances, measured on labels that were held out.

The constants were fitted together, to simulated sortings of many kinds: see docs/sorting.md.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Floats, Rows
from ..kernel import Reals

_SHARPNESSES, _SPREAD = np.geomspace(1.5, 64, 28), 0.55  # the prior's, in the logarithm
_SLIP_RATES = np.array([0.003, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3])
# For the confidence, each such share of slips is e times less likely. Otherwise a hard task's
# mistakes would pass for slips.
_USUAL_SLIPS = 0.02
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


def calibrate(held_out: Floats, classes: Rows, labelled: Rows) -> tuple[Calibration, Slips]:
    """`labelled` counts each column's labels.

    `held_out` is −∞ in the columns that nothing speaks for.
    """
    seen, known = np.count_nonzero(labelled), int(np.isfinite(held_out[0]).sum())
    # Held out, a class's only label is bound to be missed, and says nothing of the other images.
    telling = labelled[classes] > 1
    levels = (held_out - held_out.max(axis=1, keepdims=True))[telling]
    own = levels[np.arange(len(levels)), classes[telling]]
    right = np.stack(
        [np.exp(s * own) / np.exp(s * levels).sum(axis=1) for s in _SHARPNESSES.tolist()]
    )[..., None]
    given = (1 - _SLIP_RATES) * right + _SLIP_RATES * (1 - right) / max(seen - 1, 1)
    usual = 0.94 * (min(known, 50) + 12) ** 0.75  # the more classes, the closer their scores
    likely = np.log(given).sum(axis=1) - (np.log(_SHARPNESSES / usual)[:, None] / _SPREAD) ** 2 / 2
    sharpness = _posterior_means(likely - _SLIP_RATES / _USUAL_SLIPS).sharpness
    missed = (np.count_nonzero(own) + 1) / (len(own) + 5)
    return Calibration(sharpness, float(missed**3 / 3), _unseen(labelled)), _posterior_means(likely)


def _posterior_means(log_belief: Reals) -> Slips:
    belief = scipy.special.softmax(log_belief)
    sharpness = np.exp(belief.sum(axis=1) @ np.log(_SHARPNESSES))
    return Slips(float(belief.sum(axis=0) @ _SLIP_RATES), float(sharpness))


def _unseen(labelled: Rows) -> float:
    labels, seen = labelled.sum(), np.count_nonzero(labelled)
    sought = np.count_nonzero(labelled[:-1] == 0) / (1 + (labels / SOUGHT_FOR / len(labelled)) ** 4)
    unnamed = _UNSEEN_PER_SINGLE * np.count_nonzero(labelled == 1)
    if not labelled[-1]:
        unnamed += 1 / (1 + (labels / _NONE_HALVED_BY) ** 2)
    # The more labels the other classes have, the less likely a strange image is one of theirs.
    return float((sought * labels / seen / 2 + unnamed) / (sought + unnamed + seen))
