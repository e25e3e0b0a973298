"""Images as a detector cropped them. In a camera trap's frames, all but the animal is the same."""

import numpy as np

from ..arrays import Floats, Mask, Rows
from .snapshots import Snapshot
from .vector_set import side_by_side


class CropVectors:
    """The model's vector of each image's surest box, or of the whole image if it has none."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._whole = side_by_side(snapshot.sets[-1:], len(snapshot.usable))
        self._further, self.blocks = snapshot.further, self._whole.blocks

    @property
    def cropped(self) -> Mask:
        return self._further.detected if self._further else np.zeros(len(self), bool)

    def __len__(self) -> int:
        return len(self._whole)

    def take(self, rows: Rows) -> Floats:
        vectors = self._whole.take(rows)
        if self._further:
            found = self._further.read(rows)
            owners, first = np.unique(found.owners[found.detected], return_index=True)
            vectors[owners] = found.values[found.detected][first]
        return vectors
