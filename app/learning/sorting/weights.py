"""How much colour, texture and the model each count for one sorting.

A few mixtures are tried, and judged by how well each label is predicted from the others. The
finding search's marginal likelihood fails here: classes with one label favour a kernel under
which no two images are alike.
"""

import numpy as np
import scipy

from ...arrays import Block, Floats, Rows
from ..space import Points, Space
from ..weights import FIRST_MODEL_SHARE, is_mixed, with_model_share
from .calibration import SHARPNESS, chances_of

_FAVOURED = 4  # a family's blocks against the others', in a mixture that favours it
_SLIP = 0.02
# Batches pick what the usual mixture finds hard, so another must do clearly better: in log
# likelihood, by a lead and by a share of the usual one's loss.
_LEAD, _SHARE = 5, 0.1


def usual_weights(blocks: tuple[Block, ...]) -> Floats:
    return with_model_share(blocks, FIRST_MODEL_SHARE)


def weigh(space: Space, points: Points, classes: Rows, gamma: float, noise: float) -> Floats:
    _, classes, counts = np.unique(classes, return_inverse=True, return_counts=True)
    targets, telling = np.eye(len(counts), dtype=np.float32)[classes], counts[classes] > 1
    distances, mixtures, losses = space.block_distances(points), _mixtures(space.blocks), []
    for weights in mixtures:
        gram = np.exp(-gamma * np.tensordot(weights, distances, 1))
        inverse = np.linalg.inv(gram + noise * np.eye(len(gram), dtype=np.float32))
        held_out = targets - inverse @ targets / inverse.diagonal()[:, None]
        right = np.vecdot(chances_of(held_out.astype(np.float32), SHARPNESS), targets)
        losses.append(-np.log(right[telling] + _SLIP).sum())
    losses[0] -= _LEAD + _SHARE * abs(losses[0])
    return np.asarray(scipy.special.softmax(-np.array(losses)) @ mixtures, np.float32)


def _mixtures(blocks: tuple[Block, ...]) -> list[Floats]:
    looks = with_model_share(blocks, 0)
    mixtures = [usual_weights(blocks)]
    if is_mixed(blocks):
        mixtures += [with_model_share(blocks, 0.5), looks]
    for family in ("colour", "texture"):
        favoured = looks * [
            _FAVOURED if block.family == family else 1 / _FAVOURED for block in blocks
        ]
        mixtures.append((favoured / favoured.sum()).astype(np.float32))
    return mixtures
