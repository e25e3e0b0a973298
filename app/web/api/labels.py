"""Batches to label, and the labels given."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from ...sessions.choices import ImageId, Input, Label
from ...sessions.labels import Mark
from ...settings import MAX_LABELS_PER_REQUEST
from .common import AllSearches, Image, Page, Paging
from .sessions import Session

router = APIRouter(prefix="/sessions/{session_id}", tags=["Labeling"])


class BatchImage(Image):
    burst: list[Image] = Field(description="Its unmarked near-identical shots.")


class Batch(BaseModel):
    items: list[BatchImage]
    round: int


class NewLabel(Input):
    image: ImageId
    label: Label | None = Field(description="Null takes the label off.")
    if_unmarked: bool = Field(default=False, description="Leave an existing label as it is.")


class NewLabels(Input):
    labels: list[NewLabel] = Field(max_length=MAX_LABELS_PER_REQUEST)
    key: Annotated[str, StringConstraints(max_length=100)] | None = Field(
        default=None, description="A request that repeats a key does nothing, however late it is."
    )


class CurrentLabel(BaseModel):
    image: str
    label: Label
    round: int
    path: str
    missing: bool
    width: int | None
    height: int | None
    taken_at: str | None


class Undo(Input):
    round: int | None = Field(default=None, description="Undo only if this is the latest round.")


class UndoneLabel(BaseModel):
    image: Image
    label: Label | None


class Undone(BaseModel):
    session: Session
    undone: list[UndoneLabel]


class Doubted(Image):
    label: Label
    doubt: float


@router.get("/batch")
def get_batch(searches: AllSearches, session_id: str) -> Batch:
    """The images to label next. Unchanged until the labels, settings or collection change."""
    search, catalog = searches.open(session_id), searches.collection.catalog
    items = []
    for image in catalog.images(search.batch()):
        shots = [row for row in search.other_shots(image.row) if row not in search.labels]
        burst = [Image.of(shot) for shot in catalog.images(shots)]
        items.append(BatchImage.of(image, burst=burst))
    return Batch(items=items, round=search.session.round)


@router.post("/labels")
def post_labels(searches: AllSearches, session_id: str, body: NewLabels) -> Session:
    """Label any images: all or nothing, safe to retry, and on disk before the answer."""
    marks = [Mark(each.image, each.label, each.if_unmarked) for each in body.labels]
    searches.labels.apply(session_id, marks, body.key)
    return Session.of(searches, searches.open(session_id))


@router.get("/labels")
def list_labels(
    searches: AllSearches, session_id: str, window: Paging, label: Label | None = None
) -> Page[CurrentLabel]:
    """The current label of each labelled image, the newest first."""
    labelled = [e for e in searches.open(session_id).labelled if label in (None, e.label)]
    shown = window.of(labelled)
    images = searches.collection.catalog.images(entry.row for entry in shown)
    items = [
        CurrentLabel(**vars(image), image=image.id, label=entry.label, round=entry.round)
        for entry, image in zip(shown, images, strict=True)
    ]
    return Page(items=items, total=len(labelled))


@router.post("/undo")
def undo_round(searches: AllSearches, session_id: str, body: Undo | None = None) -> Undone:
    """Take back the latest round of labels."""
    catalog = searches.collection.catalog
    marks = searches.labels.undo(session_id, body.round if body else None)
    rows = catalog.rows_of([mark.image for mark in marks])
    images = catalog.images(rows[mark.image] for mark in marks)
    undone = [
        UndoneLabel(image=Image.of(image), label=mark.label)
        for mark, image in zip(marks, images, strict=True)
    ]
    return Undone(session=Session.of(searches, searches.open(session_id)), undone=undone)


@router.get("/doubts")
def list_doubts(searches: AllSearches, session_id: str, window: Paging) -> Page[Doubted]:
    """The labels that the other labels speak against, the most doubtful first."""
    search = searches.open(session_id)
    rows, doubts = search.round.doubts()
    images = searches.collection.catalog.images(window.of(rows.tolist()))
    items = [
        Doubted.of(image, label=search.labels[image.row], doubt=doubt)
        for image, doubt in zip(images, window.of(doubts.tolist()), strict=True)
    ]
    return Page(items=items, total=len(rows))
