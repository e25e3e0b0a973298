"""From evidence to a concept."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.svm import SVC

from ..arrays import Floats, Rows
from .concept import Concept
from .evidence import Evidence
from .options import Options
from .pool import Pool
from .space import Points

_GAMMA = 1.5
_C = 10.0


@dataclass(frozen=True)
class Lesson:
    """A concept, with the points and labels that taught it: the labelled rows, then examples."""

    concept: Concept
    points: Points
    labels: Rows
    C: float
    doubt: Floats


def learn(pool: Pool, evidence: Evidence, options: Options, rng: np.random.Generator) -> Lesson:
    space = pool.space
    points, labels = pool.points(evidence.rows), evidence.labels.astype(np.int64)
    if evidence.examples is not None:
        points += space.project(evidence.examples)
        labels = np.concatenate([labels, np.ones(len(evidence.examples), np.int64)])
    weights = np.array([20 if b.family == "model" else 1 for b in space.blocks], np.float32)
    weights /= weights.sum()
    concept = replace(
        Concept.blank(space, weights), gamma=_GAMMA / (options.kernel_width or 1) ** 2
    )
    C = options.C or _C
    if evidence.phrase is not None:
        direction = np.zeros_like(space.centre)
        direction[-len(evidence.phrase) :] = evidence.phrase * 5 / (1 + len(labels) / 5)
        concept = replace(concept, direction=direction)
    presumed = np.setdiff1d(pool.sample(100, rng), evidence.rows)
    everything = points + pool.points(presumed)
    signs = np.concatenate([labels, np.full(len(presumed), -1)])
    if 1 in signs and -1 in signs:
        kernel = np.exp(-concept.gamma * space.distances(everything, everything, weights))
        costs = np.concatenate([np.full(len(labels), C), np.full(len(presumed), 0.05)])
        svm = SVC(kernel="precomputed").fit(kernel, signs, sample_weight=costs)
        concept = replace(
            concept,
            support=everything[svm.support_],
            coefficients=svm.dual_coef_[0].astype(np.float32),
            bias=float(svm.intercept_[0]),
        )
    return Lesson(concept, points, labels, C, -labels.astype(np.float32) * concept.score(points))
