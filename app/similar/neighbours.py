"""Similar descriptors among millions, in n log n: clusters are split until each is small."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Rows

_LEAF, _BRANCHES = 400, 24
_SAMPLE, _STEPS = 20 * _BRANCHES, 2
_CHUNK = 1 << 15


def small_clusters(points: NDArray[np.int8], wanted: Mask, seed: int) -> Iterator[Rows]:
    """Yield the leaves of a k-means tree that hold a `wanted` point. Zeros are in none.

    A tree parts some close pairs, and one of another seed parts others.
    """
    rng, waiting = np.random.default_rng(seed), [np.flatnonzero(points.any(axis=1))]
    while waiting:
        members = waiting.pop()
        if len(members) < 2 or not wanted[members].any():
            continue
        if len(members) <= _LEAF:
            yield members
            continue
        count = min(_BRANCHES, 2 * len(members) // _LEAF)
        centres = _centres(points[rng.choice(members, _SAMPLE)].astype(np.float32), count)
        chunks = np.array_split(members, 1 + len(members) // _CHUNK)
        nearest = np.concatenate([(points[chunk] @ centres.T).argmax(axis=1) for chunk in chunks])
        sizes = np.bincount(nearest)
        if sizes.max() > 0.9 * len(members):  # they are all but equal
            waiting += np.array_split(rng.permutation(members), count)
        else:
            order = np.argsort(nearest.astype(np.uint8), kind="stable")
            waiting += np.split(members[order], sizes.cumsum()[:-1])


def _centres(sample: Floats, count: int) -> Floats:
    centres = sample[:count]
    for _ in range(_STEPS):
        centres = np.eye(count, dtype=np.float32)[(sample @ centres.T).argmax(axis=1)].T @ sample
        centres /= np.linalg.norm(centres, axis=1, keepdims=True) + 1e-6
    return centres
