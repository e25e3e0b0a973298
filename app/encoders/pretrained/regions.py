"""Regions of an image, from the same pass as its whole vector: groups of its patches' tokens."""

import numpy as np

from ...arrays import Floats, Mask
from .graph import Graph

_MOST = 38
_BYTES_PER_IMAGE = 15_800  # as stored: half a byte a value, six bytes a region, and their mean
_WINDOWS = 4
_WINDOW_SIDE = 4 / 7  # of the image's, so that they overlap
_POSITION_WEIGHT = 2.0  # less gives regions that are strewn over the image
# Times an even share. The model keeps what it knows of the whole image in a few patches at the
# edge, which draw more. As a cluster they would match well, and point at nothing.
# Further in, as much attention goes to a small thing that stands out, which must be kept.
_MOST_ATTENTION = 4


def region_count(patches: int, vector_size: int) -> int:
    affordable = (_BYTES_PER_IMAGE - vector_size) // (vector_size // 2 + 6)
    count = min(_MOST, affordable, patches // 2)
    return count if count > _WINDOWS else 0


class Regions:
    """Clusters of like and nearby patches for things, then a window in each corner for scenery."""

    def __init__(self, grid: tuple[int, int], count: int) -> None:
        rows, columns = grid
        self._clusters = count - _WINDOWS
        self._cell = np.array([1 / columns, 1 / rows], np.float32)
        cells = np.indices(grid, np.float32)[::-1].reshape(2, -1).T
        self._centres = (cells + 0.5) * self._cell  # (patches, 2): x and y
        self._inner = ((cells > 0) & (cells < [columns - 1, rows - 1])).all(axis=1)
        corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])[:, None]
        self._windows = (np.abs(self._centres - corners) < _WINDOW_SIDE).all(axis=2)
        # NumPy's product would start its own threads, beside those that run the other images.
        graph = Graph()
        points = graph.input(None, None)
        self._products = graph.session(graph.add("Gemm", points, points, transB=1))

    def members(self, tokens: Floats, attention: Floats) -> Mask:
        """(patches, width) tokens and their shares of attention to (count, patches).

        The clusters are Ward's, of the centred unit tokens with their positions appended.
        """
        # Imported late, since a phrase should not wait for it.
        from scipy.cluster.hierarchy import linkage
        from scipy.spatial.distance import squareform

        local = self._inner | (attention * len(tokens) <= _MOST_ATTENTION)
        tokens, centres = tokens[local], self._centres[local]
        centred = tokens - tokens.mean(axis=0)
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
        [products] = self._products(np.hstack([centred, _POSITION_WEIGHT * centres]))
        lengths = products.diagonal()
        distances = np.sqrt(np.maximum(lengths[:, None] + lengths - 2 * products, 0))
        merges = linkage(squareform(distances, checks=False), "ward")
        patches = len(tokens)
        clusters = dict(enumerate(np.eye(len(local), dtype=bool)[local]))
        for new, (left, right) in enumerate(merges[: patches - self._clusters, :2], patches):
            clusters[new] = clusters.pop(int(left)) | clusters.pop(int(right))
        return np.vstack([*clusters.values(), self._windows])

    def boxes(self, members: Mask) -> Floats:
        """(count, 4): x, y, width and height, in fractions of what the model saw.

        Each has its patches' mean and spread, so that a stray patch hardly stretches it.
        """
        centres = np.broadcast_to(self._centres, (*members.shape, 2))
        inside = members[:, :, None]
        middle = centres.mean(axis=1, where=inside)
        half = np.sqrt(3 * centres.var(axis=1, where=inside) + self._cell**2 / 4)
        first = centres.min(axis=1, where=inside, initial=1) - self._cell / 2
        last = centres.max(axis=1, where=inside, initial=0) + self._cell / 2
        first, last = np.maximum(first, middle - half), np.minimum(last, middle + half)
        return np.hstack([first, last - first]).clip(0, 1).astype(np.float32)
