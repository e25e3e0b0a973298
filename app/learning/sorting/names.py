"""What the classes' names alone say of an image, through a model that reads text."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ...arrays import Floats
from ..concept import Concept
from ..space import Points, Space

_SCALE = 80  # from a cosine to log odds: a little under what CLIP and SigLIP were trained with
# Some names are nearer to every image. That is a bias, unless the class is common: half goes.
_BIAS_KEPT = 0.5


@dataclass(frozen=True, eq=False)
class Names:
    directions: Floats  # (names, the model's columns)
    offsets: Floats  # (names,)

    @classmethod
    def of(cls, space: Space, phrases: Floats) -> "Names":
        """`phrases` holds a unit vector for each name, in the raw model block's space."""
        model = space.columns[-1]
        offsets = _SCALE * _BIAS_KEPT * phrases @ space.centre[model]
        return cls((_SCALE * phrases / space.scale[model]).astype(np.float32), offsets)

    def shares(self, points: Points) -> Floats:
        """How far each name's share exceeds an even one, (points, names + 1)."""
        count, columns = self.directions.shape
        odds = points.values[:, -columns:] @ self.directions.T + self.offsets
        return np.pad(scipy.special.softmax(odds, axis=1) - 1 / count, [(0, 0), (0, 1)])

    def concept(self, place: int, basis: Concept) -> Concept:
        """What ranks images by one name, against the other names."""
        pull = self.directions[place] - self.directions.mean(axis=0)
        direction = np.pad(pull, (len(basis.direction) - len(pull), 0))
        return replace(Concept.blank(basis.space, basis.block_weights), direction=direction)
