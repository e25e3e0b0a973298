"""What the ordinary batch, results, doubts and audit routes answer for a search that sorts."""

import numpy as np
from pydantic import BaseModel, Field

from ..learning.sorting.verdicts import NONE, UNSORTED
from ..searches.boxes import Boxes
from ..searches.settings import Label
from ..searches.sorting import Sorting
from ..searches.sorting_results import By, SortedListing
from .shapes import ClassOf, Image, Page, Proposed

_ALTERNATIVES = 3


class Frame(Image):
    label: Label | None
    class_name: ClassOf


class SuggestedImage(Image):
    suggestion: str | None = Field(description="The model's class. It is no label until sent back.")
    suggests_none: bool = Field(description="A null suggestion means none of these, not no idea.")
    confidence: float
    alternatives: list[str] = Field(description="The next likeliest classes.")
    box: Proposed = None
    burst: list[Image] = Field(description="Its unmarked near-identical shots.")
    frames: list[Frame] = Field(description="All of its trigger, in time order; empty if alone.")


class SortingBatch(BaseModel):
    items: list[SuggestedImage] = Field(description="Grouped by suggestion, the surest first.")
    round: int


class SortedImage(Frame):
    """A null class is none of these, or with a null `by`, no class yet."""

    confidence: float = Field(description="The chance that the class is right; 1 for a label.")
    score: float = Field(description="The same as `confidence`.")
    by: By | None
    box: Proposed = None
    boxes: Boxes = Field(description="Those of its label.")


class SortedResults(Page[SortedImage]):
    estimated: bool = Field(description="`total` comes from a sample.")
    revision: int


class DoubtedClass(Frame):
    suggestion: str | None = Field(description="Null is none of these.")
    doubt: float = Field(description="The chance that the label is wrong.")
    boxes: Boxes


class DoubtedClasses(Page[DoubtedClass]):
    pass


def batch_of(search: Sorting) -> SortingBatch:
    rows = search.batch()
    scores, best, confidence = search.learner.judge(rows)
    ranked = np.argsort(-scores[:, :NONE], kind="stable")
    order, items = np.lexsort((-confidence, best % (len(search.classes) + 1))), []
    for at, image in zip(order.tolist(), search.images(rows[order]), strict=True):
        frames = search.frames(image.row)
        shots = [r for r in search.other_shots(image.row) if r not in search.labels]
        others = [p for p in ranked[at, : _ALTERNATIVES + 1] if p != best[at] and scores[at, p] > 0]
        items.append(
            SuggestedImage.of(
                image,
                suggestion=search.name_of(best[at]),
                suggests_none=best[at] == NONE,
                confidence=confidence[at],
                alternatives=[search.classes[place] for place in others[:_ALTERNATIVES]],
                burst=[Image.of(shot) for shot in search.images(shots)],
                frames=[Frame.of(f, **_said(search, f.row)) for f in search.images(frames)],
            )
        )
    return SortingBatch(items=items, round=search.record.round)


def results_of(listing: SortedListing, limit: int, offset: int) -> SortedResults:
    search, page = listing.search, listing.page(offset, limit)
    columns = page.classes.tolist(), page.confidence.tolist(), page.by_person.tolist()
    items = [
        SortedImage.of(
            image,
            label=search.labels.get(image.row),
            class_name=search.name_of(place),
            confidence=confidence,
            score=confidence,
            by="person" if by_person else None if place == UNSORTED else "model",
            boxes=search.boxes.get(image.row, ()),
        )
        for image, place, confidence, by_person in zip(
            search.images(page.rows), *columns, strict=True
        )
    ]
    total, estimated = listing.total()
    if estimated and items:  # whoever pages on until the total must not stop early
        total = max(total, offset + len(items) + 1)
    revision = search.record.revision
    return SortedResults(items=items, total=total, estimated=estimated, revision=revision)


def doubts_of(search: Sorting, limit: int, offset: int) -> DoubtedClasses:
    (rows, doubts), page = search.doubts(), slice(offset, offset + limit)
    review = search.learner.review
    suggestions = review.taken_for[np.searchsorted(review.rows, rows[page])].tolist()
    items = [
        DoubtedClass.of(
            image,
            **_said(search, image.row),
            suggestion=search.name_of(place),
            doubt=doubt,
            boxes=search.boxes.get(image.row, ()),
        )
        for image, place, doubt in zip(
            search.images(rows[page]), suggestions, doubts[page].tolist(), strict=True
        )
    ]
    return DoubtedClasses(items=items, total=len(rows))


def _said(search: Sorting, row: int) -> dict[str, str | None]:
    return {"label": search.labels.get(row), "class_name": search.class_names.get(row)}
