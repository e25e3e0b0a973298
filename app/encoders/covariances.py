"""What goes with what across a picture: blue with high and smooth, green with low and grainy."""

import numpy as np

from ..arrays import Floats
from .grids import log_covariance, to_grid
from .texture import coarser, shares, unsigned

CELLS = 32

_COLOUR_PLANES = 4
_OTHER_PLANES = 19

TEXTURE_SIZE = _OTHER_PLANES * (_OTHER_PLANES + 1) // 2
COLOUR_SIZE = _COLOUR_PLANES * (_COLOUR_PLANES + 1) // 2 + _COLOUR_PLANES * _OTHER_PLANES

_Y, _X = np.meshgrid(*2 * [np.linspace(-1, 1, CELLS, dtype=np.float32)], indexing="ij")
_POSITION = 0.3 * np.stack([_X, _Y, _X**2, _Y**2])


def covariances(
    opponents: Floats, fine_edges: Floats, broad_edges: Floats
) -> tuple[Floats, Floats]:
    """Return the terms that involve colour, and the rest. The edges come on a grid of CELLS."""
    down, across = np.gradient(opponents, axis=(1, 2))
    change = np.sqrt(to_grid(np.sqrt(down**2 + across**2), CELLS))
    mean = to_grid(opponents, CELLS)
    planes = [
        2 * mean[1:],
        2 * change[1:],
        mean[:1],
        change[:1],
        np.sqrt(fine_edges.sum(axis=0, keepdims=True)),
        shares(coarser(fine_edges)),
        shares(coarser(unsigned(broad_edges))),
        _POSITION,
    ]
    terms = log_covariance(np.concatenate(planes), floor=3e-4)
    return terms[:COLOUR_SIZE], terms[COLOUR_SIZE:]
