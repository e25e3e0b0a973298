"""How good a ranking is, and how sure a mean over repeated trials is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit
from sklearn.metrics import average_precision_score, matthews_corrcoef, recall_score

from ..arrays import Mask

CONFIDENCE = 0.95


def average_precision(hits: Mask, relevant: int) -> float:
    """`hits` is the ranking, best first. Those of the `relevant` images not in it score zero."""
    if not hits.any():
        return 0.0
    return float(average_precision_score(hits, -np.arange(len(hits))) * hits.sum() / relevant)


def precision_at(hits: Mask, k: int) -> float:
    return np.count_nonzero(hits[:k]) / k


def recall(predicted: Mask, truth: Mask) -> float:
    return float(recall_score(truth, predicted))


def matthews(predicted: Mask, truth: Mask) -> float:
    """The correlation of two yes-or-no lists; 0 if either is all of one kind."""
    return float(matthews_corrcoef(truth, predicted)) if 0 < truth.sum() < len(truth) else 0.0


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
