"""Batches to label, and the labels given."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from ...searches.labels import LoggedRound, Mark, Source
from ...searches.searches import Searches
from ...searches.settings import ImageId, Input, Key, Label
from ...settings import MAX_BATCH_SIZE, MAX_LABELS_PER_REQUEST
from .common import AllSearches, Image, Page, Paging
from .sessions import Session

router = APIRouter(prefix="/sessions/{search_id}", tags=["Labeling"])


class BatchImage(Image):
    burst: list[Image] = Field(description="Its unmarked near-identical shots.")


class Batch(BaseModel):
    items: list[BatchImage]
    round: int


class NewLabel(Input):
    image: ImageId
    label: Label | None = Field(description="Null takes the label off.")
    if_unmarked: bool = Field(default=False, description="Leave an existing label as it is.")
    made_at: float | None = Field(
        default=None,
        ge=0,
        description="When it was given, on the clock of the header `Morelike-Time`. "
        "It does not overrule a newer label. Default: now.",
    )
    confirm: bool = Field(default=False, description="Never list it among the doubts.")


class NewLabels(Input):
    labels: list[NewLabel] = Field(max_length=MAX_LABELS_PER_REQUEST)
    key: Key = None
    source: Literal["batch", "audit", "review"] = Field(
        default="batch", description="A drawn line keeps its images through audits and reviews."
    )


class Labelled(Session):
    made_round: int | None = Field(description="The id of the round that this `key` made.")
    superseded: list[str] = Field(description="The images that kept a newer label.")


class CurrentLabel(BaseModel):
    image: str
    label: Label
    round: int
    made_at: float = Field(description="0 if it was only passed over.")
    path: str
    missing: bool
    width: int | None
    height: int | None
    taken_at: str | None


class Redo(Input):
    round_id: int | None = Field(default=None, description="Act only if it is this round's turn.")
    key: Key = None


class Undo(Redo):
    round: int | None = Field(default=None, description="Undo only if this many rounds stand.")


class RoundLabel(BaseModel):
    image: Image
    label: Label | None


class Undone(BaseModel):
    session: Session
    source: Source
    undone: list[RoundLabel]


class Redone(BaseModel):
    session: Session
    source: Source
    redone: list[RoundLabel]


class Doubted(Image):
    label: Label
    doubt: float


@router.get("/batch")
def get_batch(searches: AllSearches, search_id: str) -> Batch:
    """The images to label next. Unchanged until the labels, settings or collection change."""
    search = searches.open(search_id)
    items = []
    for image in search.images(search.batch()):
        shots = [row for row in search.other_shots(image.row) if row not in search.labels]
        burst = [Image.of(shot) for shot in search.images(shots)]
        items.append(BatchImage.of(image, burst=burst))
    return Batch(items=items, round=search.session.round)


@router.post("/labels")
def post_labels(searches: AllSearches, search_id: str, body: NewLabels) -> Labelled:
    """Label any images: all or nothing, safe to retry, and on disk before the answer."""
    marks = [Mark(**dict(each)) for each in body.labels]
    applied = searches.labels.apply(search_id, marks, body.key, body.source)
    # Without a key a repeat cannot be told from the first request, and is answered alike.
    made_round = None if body.key is None else applied.made_round
    search = searches.open(search_id)
    return Labelled.of(searches, search, made_round=made_round, superseded=applied.superseded)


@router.get("/labels")
def list_labels(
    searches: AllSearches,
    search_id: str,
    window: Paging,
    label: Label | None = None,
    image: Annotated[
        list[ImageId] | None, Query(max_length=MAX_BATCH_SIZE, description="Only these images.")
    ] = None,
) -> Page[CurrentLabel]:
    """The current label of each labelled image, the newest first."""
    labelled = [e for e in searches.open(search_id).labelled if label in (None, e.label)]
    if image:
        rows = set(searches.collection.catalog.rows_of(image).values())
        labelled = [entry for entry in labelled if entry.row in rows]
    shown = window.of(labelled)
    images = searches.collection.catalog.images(entry.row for entry in shown)
    items = [
        CurrentLabel(**vars(each), image=each.id, label=e.label, round=e.round, made_at=e.made_at)
        for e, each in zip(shown, images, strict=True)
    ]
    return Page(items=items, total=len(labelled))


@router.post("/undo")
def undo_round(searches: AllSearches, search_id: str, body: Undo | None = None) -> Undone:
    """Take back the latest round of labels."""
    body = body or Undo()
    undone = searches.labels.undo(search_id, body.round_id, body.round, body.key)
    session = Session.of(searches, searches.open(search_id))
    return Undone(session=session, source=undone.source, undone=_labels_in(searches, undone))


@router.post("/redo")
def redo_round(searches: AllSearches, search_id: str, body: Redo | None = None) -> Redone:
    """Bring back the round that was undone last, unless a new one has been made since."""
    body = body or Redo()
    redone = searches.labels.redo(search_id, body.round_id, body.key)
    session = Session.of(searches, searches.open(search_id))
    return Redone(session=session, source=redone.source, redone=_labels_in(searches, redone))


@router.get("/doubts")
def list_doubts(searches: AllSearches, search_id: str, window: Paging) -> Page[Doubted]:
    """The labels that the other labels speak against, the most doubtful first."""
    search = searches.open(search_id)
    rows, doubts = search.doubts()
    images = searches.collection.catalog.images(window.of(rows.tolist()))
    items = [
        Doubted.of(image, label=search.labels[image.row], doubt=doubt)
        for image, doubt in zip(images, window.of(doubts.tolist()), strict=True)
    ]
    return Page(items=items, total=len(rows))


def _labels_in(searches: Searches, logged: LoggedRound) -> list[RoundLabel]:
    catalog = searches.collection.catalog
    rows = catalog.rows_of([mark.image for mark in logged.marks])
    images = catalog.images(rows[mark.image] for mark in logged.marks)
    return [
        RoundLabel(image=Image.of(image), label=mark.label)
        for mark, image in zip(logged.marks, images, strict=True)
    ]
