"""What has arrived for a search since it was last reviewed."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from ..constants import MAX_LABELS_PER_REQUEST
from ..errors import InvalidError
from ..exports.class_exports import stream_classes
from ..exports.classes import Classes, names_of
from ..exports.destination import Destination
from ..exports.formats import Format
from ..exports.presence import Presence
from ..exports.selection import Selection
from ..exports.streams import stream_results
from ..learning.cut import Cut
from ..learning.sorting.verdicts import Sorted
from ..searches.arrivals import Arrivals
from ..searches.search import Search
from ..searches.settings import ImageId, Input
from ..wording import notes
from .shapes import EVERY, ClassOf, Image, Limit, Offset, Page, Proposed, UseCases

__all__ = ["LISTS", "Arrival", "Arriving", "NewMatches", "Reviewed"]

LISTS = (Format.PATHS, Format.PATHS0, Format.CSV, Format.JSON)


class Arrival(Image):
    score: float
    chance: float = Field(description="That it matches, or in a sort, that its class is right.")
    class_name: ClassOf
    box: Proposed


class NewMatches(Page[Arrival]):
    since: str | None = Field(description="When the search was started or last reviewed.")
    images: int = Field(description="How many have arrived, whether they match or not.")
    waiting: int = Field(description="Further ones that the model has yet to see. They stay new.")
    checkpoint: str | None = Field(description="Names all of these matches. Null with `limit=0`.")


class Reviewed(Input):
    images: list[ImageId] = Field(
        default=[], max_length=MAX_LABELS_PER_REQUEST, description="The matches that were shown."
    )
    checkpoint: str | None = Field(
        default=None, max_length=64, description="A list's, to take all that it counted as seen."
    )


class Arriving(UseCases):
    def list_arrivals(
        self, search_id: str, limit: Limit = 100, offset: Offset = 0, count_to: Offset = EVERY
    ) -> NewMatches:
        """The unlabelled matches that came after the last review, the best first.

        `total` stops at `count_to`, which with `limit=0` is quicker among very many.
        """
        search = self._searches.open(search_id, keep=limit > 0)
        arrivals = self._searches.arrivals.of(search)
        return NewMatches(
            items=_items(search, arrivals, slice(offset, offset + limit)) if limit else [],
            total=arrivals.count(count_to),
            since=arrivals.review.reviewed_at,
            images=arrivals.images,
            waiting=arrivals.waiting,
            checkpoint=arrivals.checkpoint() if limit else None,
        )

    def review_arrivals(self, search_id: str, body: Reviewed) -> NewMatches:
        """Note that these matches are no longer new. It labels nothing, and answers what is left.

        New images that do not match are settled too. Any other match stays new.
        """
        self.review(search_id, body.images, body.checkpoint)
        return self.list_arrivals(search_id, 0)

    def review(
        self, search_id: str, image_ids: Sequence[str], checkpoint: str | None = None
    ) -> None:
        seen = np.fromiter(self._catalog.rows_of(image_ids).values(), np.int64)
        self._searches.arrivals.of(self._searches.open(search_id)).settle(seen, checkpoint)

    def write(self, search_id: str, to: Destination, mark_reviewed: bool) -> None:
        """They count as reviewed only once they are written."""
        if to.form not in LISTS:
            raise InvalidError("New arrivals are listed as paths, paths0, csv or json.")
        search, collection = self._searches.open(search_id), self._collection
        arrivals, root = (
            self._searches.arrivals.of(search),
            None if to.relative else collection.root,
        )
        if arrivals.waiting:
            notes.warning(f"New images that wait for the model: {arrivals.waiting:,}.")
        if isinstance(arrivals.found, Sorted):
            classes = Classes.on_disk(names_of(search), arrivals.found, collection, search.scope)
            rows, pieces = classes.of.rows, stream_classes(classes, to.form, collection, root)
        else:
            chances = search.chances if len(arrivals.rows) else None
            files = Presence(collection, search.scope)
            selection = Selection.of(arrivals.found, chances, {}, Cut(-math.inf), files)
            rows, pieces = selection.rows, stream_results(selection, to.form, collection, root)
        to.write_file(pieces)
        if mark_reviewed:
            arrivals.settle(rows)


def _items(search: Search, arrivals: Arrivals, page: slice) -> list[Arrival]:
    found, rows = arrivals.found, arrivals.rows[page]
    if not len(rows):
        return []
    names: list[str | None] = [None] * len(rows)
    if isinstance(found, Sorted):
        scores = chances = found.confidence[page]
        known = names_of(search)
        names = [known[place] for place in found.classes[page].tolist()]
    else:
        scores, chances = found[1][page], search.chances(rows, found[1][page])
    columns = search.images(rows), scores.tolist(), chances.tolist(), names, search.proposed(rows)
    return [
        Arrival.of(image, score=score, chance=chance, class_name=name, box=box)
        for image, score, chance, name, box in zip(*columns, strict=True)
    ]
