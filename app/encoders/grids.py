"""Summaries of square planes of numbers, shaped (..., side, side)."""

from functools import cache

import numpy as np

from ..arrays import Floats


def halve(planes: Floats) -> Floats:
    rows = planes[..., ::2, :] + planes[..., 1::2, :]
    return np.multiply(rows[..., ::2] + rows[..., 1::2], 0.25, dtype=np.float32)


def to_grid(planes: Floats, cells: int) -> Floats:
    """Average over cells × cells overlapping windows, so that a small shift changes little."""
    windows = _windows(planes.shape[-1], cells)
    return windows @ planes @ windows.T


@cache
def _windows(side: int, cells: int) -> Floats:
    position = np.clip((np.arange(side) + 0.5) * cells / side - 0.5, 0, cells - 1)
    tents = np.maximum(0, 1 - np.abs(position - np.arange(cells)[:, None]))
    return np.asarray(tents / tents.sum(axis=1, keepdims=True), np.float32)


def log_covariance(planes: Floats, floor: float) -> Floats:
    """The upper triangle, row by row, of the matrix logarithm of the planes' covariance.

    The logarithm makes Euclidean distance suit covariances (Tuzel, Porikli & Meer 2006;
    Arsigny et al. 2007). Variances below `floor` count as noise.
    """
    samples = planes.reshape(len(planes), -1).astype(np.float64)
    samples -= samples.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(samples @ samples.T / samples.shape[1])
    logarithm = (axes * np.log1p(np.maximum(variances, 0) / floor)) @ axes.T
    rows, columns = np.triu_indices(len(planes))
    return np.asarray(logarithm[rows, columns] * np.where(rows == columns, 1, 2**0.5), np.float32)
