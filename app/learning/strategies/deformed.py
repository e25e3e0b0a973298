"""An SVM whose kernel follows the shape of the unlabelled images (Hoi, Jin, Zhu & Lyu 2009).

With Λ the Laplacian of a neighbour graph over labelled and unlabelled points, the kernel becomes
K̃ = (I + r·K·Λ)⁻¹·K. That takes cubic time, so only candidates near the boundary take part.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Rows
from ..kernel import Reals, rbf
from ..svm import fit_svm
from .boundary import TOLERANCE, Boundary
from .contract import Problem

MOST_CANDIDATES = 400
NEIGHBOURS = 10
SMOOTHNESS = 1.0  # r


@dataclass(frozen=True)
class Deformed:
    positions: Rows  # (m,) the candidates that take part
    margins: Reals  # (m,) |f| under the deformed kernel
    kernel: Reals  # (m, m) K̃ among them


def deform(problem: Problem, batch_size: int) -> Deformed:
    positions = _nearest_to_boundary(problem, max(MOST_CANDIDATES, batch_size))
    points = np.vstack([problem.labelled, problem.candidates[positions]], dtype=np.float64)
    plain = rbf(points, points, problem.gamma)
    roughness = scipy.sparse.csgraph.laplacian(_neighbour_graph(plain), normed=True)
    kernel = np.linalg.solve(np.eye(len(points)) + SMOOTHNESS * plain @ roughness, plain)
    kernel = (kernel + kernel.T) / 2
    count = len(problem.labels)
    svm = fit_svm(kernel[:count, :count], problem.labels, problem.C, tolerance=TOLERANCE)
    return Deformed(positions, np.abs(svm.decide(kernel[count:, :count])), kernel[count:, count:])


def _nearest_to_boundary(problem: Problem, count: int) -> Rows:
    if len(problem.candidates) <= count:
        return np.arange(len(problem.candidates))
    distances = np.abs(Boundary(problem).distances(problem.candidates))
    return np.argpartition(distances, count)[:count]


def _neighbour_graph(kernel: Reals) -> Reals:
    """Join two points, with their kernel as weight, if either is among the other's nearest."""
    others = kernel.copy()
    np.fill_diagonal(others, 0)
    farthest = np.sort(others, axis=1)[:, -min(NEIGHBOURS, len(others))]
    near = others >= farthest[:, None]
    return np.where(near | near.T, others, 0)
