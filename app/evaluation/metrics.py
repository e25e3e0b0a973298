"""How good a ranking is, and how sure a mean over repeated trials is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ..arrays import Mask

CONFIDENCE = 0.95


def average_precision(hits: Mask, relevant: int) -> float:
    """`hits` is the ranking, best first. Those of the `relevant` images not in it score zero."""
    ranks = np.flatnonzero(hits) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / relevant)


def precision_at(hits: Mask, k: int) -> float:
    return np.count_nonzero(hits[:k]) / k


def recall(predicted: Mask, truth: Mask) -> float:
    return np.count_nonzero(predicted & truth) / np.count_nonzero(truth)


def matthews(predicted: Mask, truth: Mask) -> float:
    """The correlation of two yes-or-no lists; 0 if either is all of one kind."""
    total = len(truth)
    said, are, both = (int(np.count_nonzero(m)) for m in (predicted, truth, predicted & truth))
    spread = said * are * (total - said) * (total - are)
    return float((total * both - said * are) / spread**0.5) if spread else 0.0


@dataclass(frozen=True)
class Estimate:
    """A mean, and half the width of its confidence interval."""

    mean: float
    margin: float

    @classmethod
    def of(cls, trials: ArrayLike) -> "Estimate":
        """Student's interval, from two or more trials. Give differences for a paired one."""
        values = np.asarray(trials, np.float64)
        quantile = stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2)
        return cls(float(values.mean()), float(quantile * values.std(ddof=1) / len(values) ** 0.5))

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin

    def __format__(self, spec: str) -> str:
        """f"{estimate:+.3f}" is "+0.012 ± 0.004"."""
        return f"{self.mean:{spec}} ± {self.margin:{spec.lstrip('+')}}"
