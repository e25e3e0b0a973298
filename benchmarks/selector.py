"""The informative selector against two scikit-learn refits for every candidate.

Usage: python -m benchmarks.selector FOLDER ... [--work FOLDER]

The pool is 4,000 colour and texture vectors of the folders' pictures; if they have fewer, blurred
copies make up the number. All unlabelled ones are candidates, and 60 are labelled.
"""

import numpy as np
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from morelike.arrays import Floats, Rows
from morelike.learning.kernel import Reals, rbf
from morelike.learning.space import Space
from morelike.learning.strategies import STRATEGIES, Problem, select
from morelike.learning.strategies.contract import Request
from morelike.learning.strategies.diversity import AngularDiversity

from .classed import classes_of, folders_given, opened
from .timing import compare, median_seconds, seconds

_IMAGES, _MATCHES, _OTHERS, _BATCH, _GAMMA = 4000, 20, 40, 10, 1.1


def literal_batch(problem: Problem) -> Rows:
    """Fit `SVC` on the labels and one candidate, under each label, for every candidate."""
    costs = np.zeros(len(problem.candidates))
    for position, candidate in enumerate(problem.candidates):
        points = np.vstack([problem.labelled, candidate]).astype(np.float64)
        for label in (1, -1):
            svc = SVC(C=problem.C, gamma=problem.gamma, tol=1e-6)
            svc.fit(points, np.append(problem.labels, label))
            dual, support = svc.dual_coef_[0], svc.support_vectors_
            norm = np.sqrt(dual @ rbf(support, support, problem.gamma) @ dual)
            distance = abs(svc.decision_function(points[-1:])[0]) / norm
            costs[position] = max(costs[position], distance)
    request = Request(_BATCH, STRATEGIES["informative"].default_diversity, np.random.default_rng(0))
    return AngularDiversity(problem, request).batch(costs)


def problem_from(points: Floats, classes: Rows, C: float, wrong: float) -> Problem:
    rng = np.random.default_rng(0)
    truth = classes == classes[0]
    counts = ((True, _MATCHES), (False, _OTHERS))
    rows = np.concatenate([rng.choice(np.flatnonzero(truth == t), n, False) for t, n in counts])
    labels = np.where(truth[rows], 1, -1)
    labels[rng.choice(len(rows), round(wrong * len(rows)), replace=False)] *= -1
    return Problem(points[rows], labels, np.delete(points, rows, axis=0), _GAMMA, C)


def measure(problem: Problem, title: str) -> None:
    batches: list[Rows] = []
    rng = np.random.default_rng(0)
    literal = seconds(lambda: batches.append(literal_batch(problem)))
    fast = median_seconds(lambda: batches.append(select("informative", problem, _BATCH, None, rng)))
    compare(f"{title}: literal refits", literal, "ours", fast)
    print("  the same batch" if np.array_equal(batches[0], batches[1]) else "  the batches differ")


def main() -> None:
    given, raw, classes = folders_given(__doc__), [], []
    for number, folder in enumerate(given.folders):
        with opened(folder, given.work) as collection:
            vectors = collection.snapshots.current().vectors
            raw.append(vectors.take(np.arange(len(vectors))))
            classes.append(classes_of(collection) * len(given.folders) + number)
    real = np.concatenate(raw)
    rows = np.resize(np.arange(len(real)), _IMAGES)
    points: Reals = Space.fit(vectors.blocks, real).project(real[rows]).values
    points /= len(vectors.blocks) ** 0.5
    blur = np.random.default_rng(0).normal(0, points.std() / 2, points[len(real) :].shape)
    points[len(real) :] += blur
    with threadpool_limits(1):
        for C in (2.5, 1000):
            for wrong in (0, 0.1):
                problem = problem_from(points, np.concatenate(classes)[rows], C, wrong)
                measure(problem, f"C = {C:g}, {wrong:.0%} wrong labels")


if __name__ == "__main__":
    main()
