"""Small seeded problems, and the strategies' definitions taken literally."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.svm import SVC

from morelike.learning.strategies import Problem


def make_problem(seed, labels=20, candidates=30, dimensions=8, C=1000.0, wrong=0.0, duplicates=0):
    """Duplicates, exact or near, land among labels and candidates alike and keep their labels."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(labels + candidates, dimensions)).astype(np.float32)
    signs = np.where(points[:labels, 0] + points[:labels, 1] / 2 > 0.3, 1, -1)
    signs[rng.random(labels) < wrong] *= -1
    signs[:2] = 1, -1
    for _ in range(duplicates):
        target = rng.integers(2, rng.choice([labels + 1, len(points)]))
        blur = rng.choice([0, 1e-3]) * rng.normal(size=dimensions)
        points[target] = points[rng.integers(labels)] + blur
    gamma = 1.5 / float(np.median(pdist(points[:100], "sqeuclidean")))
    return Problem(points[:labels], signs, points[labels:], gamma, C)


def kernel(problem, a, b):
    return np.exp(-problem.gamma * cdist(a, b, "sqeuclidean"))


def fit(gram, labels, C):
    """Return the SVC, its f on the training points, ‖w‖ and the primal objective."""
    svc = SVC(C=C, kernel="precomputed", tol=1e-8).fit(gram, labels)
    dual = svc.dual_coef_[0]
    support = gram[:, svc.support_]
    values = support @ dual + svc.intercept_[0]
    squared_norm = dual @ support[svc.support_] @ dual
    objective = squared_norm / 2 + C * np.maximum(1 - labels * values, 0).sum()
    return svc, values, np.sqrt(squared_norm), objective


def literal_refits(problem):
    """Return f±(x), ‖w±‖ and g(f±), each (2, u), from 2·u fits by scikit-learn."""
    found = np.empty((3, 2, len(problem.candidates)))
    for position, candidate in enumerate(problem.candidates):
        points = np.vstack([problem.labelled, candidate])
        gram = kernel(problem, points, points)
        for side, label in enumerate((1, -1)):
            _, values, norm, objective = fit(gram, np.append(problem.labels, label), problem.C)
            found[:, side, position] = values[-1], norm, objective
    return found


def assert_greedy(problem, batch, costs, diversity, tolerance):
    """Each pick must minimise Eq. 14, given the picks before it, up to a tie."""
    cosines = kernel(problem, problem.candidates, problem.candidates)
    for step, chosen in enumerate(batch):
        nearest = cosines[:, batch[:step]].max(axis=1, initial=0)
        criterion = diversity * costs + (1 - diversity) * nearest
        criterion[batch[:step]] = np.inf
        assert criterion[chosen] <= criterion.min() + tolerance * abs(costs[chosen]) + 1e-6
