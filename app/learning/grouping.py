"""A collection's main groups, by the angles between its centred vectors."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Rows, Vectors
from .space import Space

MOST_GROUPS = 36

_SAMPLE, _LINKED = 12_000, 2000
_COUNTS = (*range(2, 13), 14, 16, 18, 21, 24, 30, MOST_GROUPS)
_LEAST_MEAN_SIZE = 10
_NEARLY_AS_GOOD = 0.95
_STEPS = 8
_COVER_CANDIDATES, _ALIKE = 60, 0.9


@dataclass(frozen=True, eq=False)
class Grouping:
    space: Space
    centres: Floats  # (groups, columns), of unit length

    @classmethod
    def fit(cls, vectors: Vectors, rows: Rows) -> "Grouping":
        """Ward's tree of a small sample gives the groups. k-means refines them on a larger one."""
        drawn = np.random.default_rng(0).choice(rows, min(_SAMPLE, len(rows)), replace=False)
        sample = vectors.take(drawn)
        space = Space.fit(vectors.blocks, sample)
        points = _unit(space.project(sample).values)
        groups = _linked(points[:_LINKED], len(rows))
        for _ in range(_STEPS):
            members = np.unique(groups)[:, None] == groups
            centres = _unit(members.astype(np.float32) @ points[: len(groups)])
            groups = (points @ centres.T).argmax(axis=1)
        return cls(space, centres)

    def directions(self, raw: Floats) -> Floats:
        return _unit(self.space.project(raw).values)

    def assign(self, raw: Floats) -> tuple[Rows, Floats]:
        """Return each vector's group, and its cosine to that group's centre."""
        cosines = self.directions(raw) @ self.centres.T
        return cosines.argmax(axis=1), cosines.max(axis=1)

    def covers(self, vectors: Vectors, typical_first: Rows, kept: Rows, count: int) -> Rows:
        """Fill up `kept` with typical members, passing over those that look like one chosen."""
        spaced = typical_first[: len(typical_first) // 4 + count]
        spaced = spaced[:: max(len(spaced) // _COVER_CANDIDATES, 1)]
        rows = np.append(kept, spaced[~np.isin(spaced, kept)])
        points, chosen = self.directions(vectors.take(rows)), list(range(len(kept))) or [0]
        while len(chosen) < min(count, len(rows)):
            likeness = np.maximum((points @ points[chosen].T).max(axis=1), _ALIKE)
            likeness[chosen] = np.inf
            chosen.append(int(likeness.argmin()))
        return rows[chosen]


def _linked(points: Floats, total: int) -> Rows:
    """Cut into the most groups that are nearly as distinct as any. More images need more."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform
    from sklearn.metrics import silhouette_score

    counts = [count for count in _COUNTS if count * _LEAST_MEAN_SIZE <= len(points)]
    if not counts:
        return np.zeros(len(points), np.int64)
    distances = np.sqrt(np.maximum(2 - 2 * points @ points.T, 0))
    np.fill_diagonal(distances, 0)
    tree = linkage(squareform(distances, checks=False), "ward")
    counts = [count for count in counts if count >= 2 * np.log2(total) - 12] or counts[-1:]
    cuts = [fcluster(tree, count, "maxclust").astype(np.int64) for count in counts]
    scores = np.array(
        [silhouette_score(distances, c, metric="precomputed") if c.max() > 1 else 0 for c in cuts]
    )
    bar = scores.max() - (1 - _NEARLY_AS_GOOD) * abs(scores.max())
    chosen: Rows = cuts[np.flatnonzero(scores >= bar)[-1]]
    return chosen


def _unit(points: Floats) -> Floats:
    points /= np.maximum(np.sqrt(np.vecdot(points, points)), np.float32(1e-12))[:, None]
    return points
