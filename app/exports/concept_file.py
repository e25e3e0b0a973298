"""What a search has learnt as a file, and its use on another collection."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Rows
from ..indexing.collection import Collection
from ..learning.chances import Curve
from ..learning.concept import Concept
from ..learning.cut import Cut, best_first
from ..learning.parallel import in_chunks
from ..learning.regions.term import RegionTerm
from ..searches.proposals import as_boxes
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.sorting import Sorting
from .concept_format import (
    WITH_CHANCES,
    WITH_CLASSES,
    WITH_REGIONS,
    Saved,
    no_boxes,
    read_contents,
    write_contents,
)
from .presence import Presence
from .selection import Selection
from .sorter_file import SavedSorter, read_sorter, write_sorter


@dataclass(frozen=True)
class SavedConcept(Saved):
    concept: Concept
    cut: float
    curve: Curve | None
    regions: RegionTerm | None

    def apply(
        self, collection: Collection, scope: ResolvedScope, top: int | None = None
    ) -> Selection:
        """Select the best `top` images, or else all above the concept's cut."""
        concept, snapshot = self.concept, collection.snapshots.current()
        self.check_features(snapshot, concept.space.blocks)

        def score(rows: Rows) -> Floats:
            # In the space that it was learnt in: this folder's own has another centre and scale.
            project, take = concept.space.project, snapshot.vectors.take
            return in_chunks(lambda part: concept.score(project(take(rows[part]))), len(rows))

        rows, cut, term = np.flatnonzero(scope.narrow(snapshot.usable)), Cut(self.cut), self.regions
        source = snapshot.regions and snapshot.regions.among(bool(term and term.only_detected))
        if term and term.only_detected:
            if not source:
                raise no_boxes()
            rows = rows[source.counts[rows] > 0]
        scores = score(rows)
        if term and source:
            scores = term.scores(scores, term.responses(source, rows))
        rows, scores = best_first(rows, scores)
        count = top or int(np.count_nonzero(cut.above(rows, scores)))
        chances = (lambda _, scores: curve(scores)) if (curve := self.curve) else None
        files = Presence(collection, scope)
        selection = Selection.of((rows[:count], scores[:count]), chances, {}, cut, files)
        if term and source:
            return replace(selection, proposed=lambda rows: as_boxes(term.proposed(source, rows)))
        return selection


def write_concept(search: Search, collection: Collection) -> bytes:
    if isinstance(search, Sorting):
        return write_sorter(search, collection)
    concept = search.round.concept
    search.require_trained()
    arrays = concept.to_arrays() | search.round.calibrated.curve.to_arrays()
    if term := search.round.region_term:
        arrays |= term.to_arrays()
    version, blocks = WITH_REGIONS if term else WITH_CHANCES, search.snapshot.vectors.blocks
    return write_contents(search, collection, arrays, version=version, blocks=blocks)


def read_concept(data: bytes) -> SavedConcept | SavedSorter:
    contents, arrays = read_contents(data)
    if contents.version == WITH_CLASSES:
        return read_sorter(contents, arrays)
    concept = Concept.from_arrays(arrays, contents.blocks)
    curve = Curve.from_arrays(arrays) if contents.version >= WITH_CHANCES else None
    term = RegionTerm.from_arrays(arrays, contents.blocks[-1].size)
    return SavedConcept(contents.features, contents.model, concept, contents.cut, curve, term)
