"""Edges, shapes and surface grain, from one plane of brightness in 0..1."""

from functools import cache

import numpy as np

from ..arrays import Floats
from .grids import halve, log_covariance, to_grid

_SHAPE_CELLS = 5
_SHADING_CELLS = 3
_CONTOUR_CELLS = 16
_GRAIN_SCALES = 3
_GRAIN_CONTRASTS = (0.01, 0.04, 0.12)
_GRAIN_PATTERNS = 10
_AROUND = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
_BIT_VALUES = (1 << np.arange(8, dtype=np.uint8))[:, None]
# For each ring of eight bits: the length of its one arc of ones, or 9 if it has several.
_RINGS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.int64)
_PATTERNS = np.where((np.roll(_RINGS, 1, axis=1) != _RINGS).sum(axis=1) <= 2, _RINGS.sum(axis=1), 9)

DIRECTIONS = 16
SHAPE_SIZE = DIRECTIONS // 2 * _SHAPE_CELLS**2
SHADING_SIZE = DIRECTIONS * _SHADING_CELLS**2
CONTOURS_SIZE = 24 * 25 // 2
GRAIN_SIZE = _GRAIN_SCALES * len(_GRAIN_CONTRASTS) * 2 * _GRAIN_PATTERNS


def edge_planes(plane: Floats) -> Floats:
    """The gradient's length, shared between the two nearest of DIRECTIONS planes."""
    down, across = np.gradient(plane)
    gradient = np.stack([down, across, np.sqrt(down**2 + across**2)]).reshape(3, -1)
    edges: Floats = _direction_filters() @ gradient
    return np.maximum(edges, 0, out=edges).reshape(DIRECTIONS, *plane.shape)


@cache
def _direction_filters() -> Floats:
    """Each row gives length × (cos(angle off its direction) − cos(step)), scaled to peak at 1."""
    step = 2 * np.pi / DIRECTIONS
    angles = step * np.arange(DIRECTIONS)
    filters = np.stack([np.sin(angles), np.cos(angles), np.full(DIRECTIONS, -np.cos(step))], axis=1)
    return np.asarray(filters / (1 - np.cos(step)), np.float32)


def unsigned(edges: Floats) -> Floats:
    """Merge opposite directions: dark to light is then the same edge as light to dark."""
    return edges[: len(edges) // 2] + edges[len(edges) // 2 :]


def coarser(edges: Floats) -> Floats:
    """Half as many directions."""
    between = edges[1::2] / np.float32(2)
    return edges[::2] + between + np.roll(between, 1, axis=0)


def shares(edges: Floats) -> Floats:
    """The root of each direction's share of its cell. Cells with faint edges stay faint."""
    total = edges.sum(axis=0)
    return np.asarray(np.sqrt(edges / (total + 0.3 * total.mean() + 1e-4)), np.float32)


def shape(edges: Floats) -> Floats:
    """Histograms of edge directions on a grid, after Dalal & Triggs (2005)."""
    return shares(to_grid(unsigned(edges), _SHAPE_CELLS)).ravel()


def shading(edges: Floats) -> Floats:
    """The same on a coarser grid, keeping which side of an edge is the lighter."""
    return shares(to_grid(edges, _SHADING_CELLS)).ravel()


def contours(edges: Floats) -> Floats:
    """How edges go on from a cell to its neighbours, anywhere: lines, curves and corners."""
    cells = shares(coarser(to_grid(edges, _CONTOUR_CELLS)))
    neighbours = np.concatenate([cells[:, :-1, :-1], cells[:, 1:, :-1], cells[:, :-1, 1:]])
    return log_covariance(neighbours, floor=1e-3)


def grain(plane: Floats) -> Floats:
    """Histograms of rotation-invariant local ternary patterns (Tan & Triggs 2010)."""
    histograms = []
    for _ in range(_GRAIN_SCALES):
        side = len(plane) - 2
        around = np.stack([plane[y : y + side, x : x + side] for y, x in _AROUND])
        steps = (around - plane[1:-1, 1:-1]).reshape(8, -1)
        for contrast in _GRAIN_CONTRASTS:
            for ring in (steps > contrast, steps < -contrast):
                codes = (ring * _BIT_VALUES).sum(axis=0, dtype=np.uint8)
                counts = np.bincount(codes, minlength=256)
                histograms.append(np.bincount(_PATTERNS, counts) / side**2)
        plane = halve(plane)
    return np.sqrt(np.concatenate(histograms), dtype=np.float32)
