"""A sorter as a concept file, and its use on another collection."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import ConflictError, InvalidError
from ..indexing.collection import Collection
from ..learning.sorting.sorter import Sorter
from ..learning.sorting.source import Projected
from ..searches.scopes import ResolvedScope
from ..searches.sorting import Sorting
from ..vectors.crops import CropVectors
from .classes import Classes, looked_up
from .concept_format import WITH_CLASSES, Contents, Saved, no_boxes, write_contents


@dataclass(frozen=True)
class SavedSorter(Saved):
    sorter: Sorter
    classes: list[str]
    by_crops: bool

    def apply(self, collection: Collection, scope: ResolvedScope) -> Classes:
        """Every image in the scope.

        One without vectors, or without the box that is needed, has no class.
        """
        snapshot, space = collection.snapshots.current(), self.sorter.basis.space
        self.check_features(snapshot, space.blocks)
        usable, vectors = snapshot.usable, snapshot.vectors
        if self.by_crops:
            vectors = crops = CropVectors(snapshot)
            usable = usable & crops.cropped
            if not usable.any():
                raise no_boxes()
        if vectors.blocks != space.blocks:
            raise InvalidError("The concept's features are not those that it names.")
        # In the space that it was learnt in: this folder's own has another centre and scale.
        found = self.sorter.sort(
            np.flatnonzero(scope.narrow(usable)), Projected(vectors, space).points
        )
        present = np.flatnonzero(collection.catalog.present())
        every = looked_up(found, present[scope.covers(present)])
        return Classes.on_disk(self.classes, every, collection, scope)


def write_sorter(search: Sorting, collection: Collection) -> bytes:
    sorter = search.learner.sorter
    if not sorter.trained:
        raise ConflictError("This search has learnt nothing yet. Give some pictures a class first.")
    arrays = sorter.to_arrays() | {"by_crops": np.array(search.by_crops, np.float32)}
    fields = {"classes": list(search.classes), "blocks": sorter.basis.space.blocks}
    return write_contents(search, collection, arrays, version=WITH_CLASSES, **fields)


def read_sorter(contents: Contents, arrays: Mapping[str, Floats]) -> SavedSorter:
    classes = contents.classes or []
    if len({name.casefold() for name in classes}) < len(classes):
        raise InvalidError("The concept file names a class twice.")
    sorter = Sorter.from_arrays(arrays, contents.blocks, len(classes))
    by_crops = bool(np.any(arrays.get("by_crops", 0)))
    return SavedSorter(contents.features, contents.model, sorter, classes, by_crops)
