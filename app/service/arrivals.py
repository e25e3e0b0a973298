"""What has arrived for a search since it was last reviewed."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from pydantic import Field

from ..errors import InvalidError
from ..exports.destination import Destination
from ..exports.formats import Format
from ..exports.presence import Presence
from ..exports.selection import Selection
from ..searches.arrivals import Arrivals
from ..searches.search import Search
from ..searches.settings import ImageId, Input
from ..searches.sorting import Sorting
from ..settings import MAX_LABELS_PER_REQUEST
from ..wording import notes
from .shapes import EVERY, ClassOf, Image, Limit, Offset, Page, Proposed, UseCases

__all__ = ["Arrival", "Arriving", "NewMatches", "Reviewed"]


class Arrival(Image):
    score: float
    chance: float = Field(description="That it matches, or in a sort, that its class is right.")
    class_name: ClassOf
    box: Proposed


class NewMatches(Page[Arrival]):
    since: str | None = Field(description="When the search was started or last reviewed.")
    images: int = Field(description="How many have arrived, whether they match or not.")
    waiting: int = Field(description="Further ones that the model has yet to see. They stay new.")
    checkpoint: int = Field(description="For reviewing all of these matches at once.")


class Reviewed(Input):
    images: list[ImageId] = Field(
        default=[], max_length=MAX_LABELS_PER_REQUEST, description="The matches that were shown."
    )
    checkpoint: int = Field(
        default=0, ge=0, le=EVERY, description="A list's, to take all of its matches as seen."
    )


class Arriving(UseCases):
    def list_arrivals(self, search_id: str, limit: Limit = 100, offset: Offset = 0) -> NewMatches:
        """The unlabelled matches that came after the last review, the best first."""
        search = self._searches.open(search_id, keep=limit > 0)
        arrivals = self._arrivals(search)
        return NewMatches(
            items=_items(search, arrivals, slice(offset, offset + limit)),
            total=len(arrivals.matches[0]),
            since=arrivals.review.reviewed_at,
            images=arrivals.images,
            waiting=arrivals.waiting,
            checkpoint=arrivals.checkpoint,
        )

    def review_arrivals(self, search_id: str, body: Reviewed) -> NewMatches:
        """Note that these matches are no longer new. It labels nothing, and answers what is left.

        New images that do not match are settled too. Any other match stays new.
        """
        self.review(search_id, body.images, body.checkpoint)
        return self.list_arrivals(search_id, 0)

    def review(self, search_id: str, image_ids: Sequence[str], checkpoint: int = 0) -> None:
        seen = np.fromiter(self._catalog.rows_of(image_ids).values(), np.int64)
        settled = self._arrivals(self._searches.open(search_id)).settled(seen, checkpoint)
        if len(settled):
            self._searches.reviews.add(search_id, settled)

    def write(self, search_id: str, to: Destination, mark_reviewed: bool) -> None:
        """They count as reviewed only once they are written."""
        if to.form not in (Format.PATHS, Format.PATHS0, Format.CSV, Format.JSON):
            raise InvalidError("New arrivals are listed as paths, paths0, csv or json.")
        search = self._searches.open(search_id)
        arrivals, files = self._arrivals(search), Presence(self._collection, search.scope)
        if arrivals.waiting:
            notes.warning(f"New images that wait for the model: {arrivals.waiting:,}.")
        rows, scores = arrivals.matches
        if len(rows):
            sorts = isinstance(search, Sorting)
            chances = (lambda _, confidence: confidence) if sorts else search.chances
            selection = Selection.of((rows, scores), chances, {}, None, files)
            files.missing.clear()  # they stay new, should they come back
            to.write_results(selection, self._collection)
            rows = selection.rows
        if mark_reviewed and len(settled := arrivals.settled(rows)):
            self._searches.reviews.add(search_id, settled)

    def _arrivals(self, search: Search) -> Arrivals:
        notice = partial(self._searches.queries.notice, search.record, search.snapshot)
        review = self._searches.reviews.of(search.record.id)
        return Arrivals(search, review, self._collection, notice)


def _items(search: Search, arrivals: Arrivals, page: slice) -> list[Arrival]:
    rows, scores = arrivals.matches[0][page], arrivals.matches[1][page]
    if not len(rows):
        return []
    if isinstance(search, Sorting):
        chances, names = scores, list(map(search.name_of, arrivals.sorted.classes[page].tolist()))
    else:
        chances, names = search.chances(rows, scores), [None] * len(rows)
    columns = search.images(rows), scores.tolist(), chances.tolist(), names, search.proposed(rows)
    return [
        Arrival.of(image, score=score, chance=chance, class_name=name, box=box)
        for image, score, chance, name, box in zip(*columns, strict=True)
    ]
