"""The collection as a whole."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...catalog.exclusions import stored_patterns
from ...indexing.collection import Collection
from ...indexing.supervisor import State
from ...learning.strategies import STRATEGIES
from ...paths import escape
from ...progress import Stage
from ...scanning.exclusions import shown
from .common import Page, Paging, TheCollection

router = APIRouter(tags=["Collection"])


class Progress(BaseModel):
    stage: Stage
    done: int
    total: int = Field(description="0 while it is not known.")
    seconds_left: float | None


class ModelStatus(BaseModel):
    name: str | None
    state: Literal["none", "loading", "indexing", "ready", "failed"]
    text: bool = Field(description="Whether a search can start from a phrase.")
    message: str | None = Field(description="What failed, or how to get a text model.")


class Status(BaseModel):
    state: State
    message: str | None
    folder: str
    images: int = Field(description="How many can be searched.")
    skipped: int
    videos: int = Field(description="Passed over.")
    excluded: list[str] = Field(description="The collection's `--exclude` patterns.")
    revision: int = Field(description="Grows whenever the collection changes.")
    progress: Progress | None
    model: ModelStatus
    pictures: bool = Field(description="Whether a search can start from an upload or a box.")


class Skipped(BaseModel):
    path: str
    reason: str


class Strategy(BaseModel):
    name: str
    summary: str


@router.get("/status")
def get_status(collection: TheCollection) -> Status:
    """`indexing` lasts until the scan and every feature are done. Searching works meanwhile."""
    upkeep = collection.upkeep
    state, progress, snapshot = upkeep.state, upkeep.progress, collection.snapshots.latest
    return Status(
        state=state,
        message=upkeep.offline or upkeep.fault,
        folder=escape(collection.root.name),
        images=snapshot.count if snapshot else 0,
        skipped=collection.catalog.skipped_count(),
        videos=collection.database.fact("videos", 0),
        excluded=[shown(pattern) for pattern in stored_patterns(collection.database)],
        revision=snapshot.revision if snapshot else 0,
        progress=Progress.model_validate(progress, from_attributes=True) if progress else None,
        model=_model_status(collection),
        pictures=collection.reads_pictures,
    )


@router.post("/rescan", status_code=202)
def rescan(collection: TheCollection, retry_skipped: bool = False) -> Status:
    """Look for changes now, and try a model that failed again. Poll the status for the end."""
    collection.upkeep.rescan(retry_skipped)
    return get_status(collection)


@router.get("/skipped")
def list_skipped(collection: TheCollection, window: Paging) -> Page[Skipped]:
    """The files that look like pictures but could not be read."""
    found = collection.catalog.skipped(window.limit, window.offset)
    items = [Skipped(path=path, reason=reason) for path, reason in found]
    return Page(items=items, total=collection.catalog.skipped_count())


@router.get("/strategies")
def list_strategies(window: Paging) -> Page[Strategy]:
    """The ways of choosing a batch."""
    items = [Strategy(name=name, summary=each.summary) for name, each in STRATEGIES.items()]
    return Page(items=window.of(items), total=len(items))


def _model_status(collection: Collection) -> ModelStatus:
    slot, snapshot = collection.slot, collection.snapshots.latest
    progress = collection.upkeep.progress
    state: Literal["none", "loading", "indexing", "ready", "failed"]
    if slot.name is None:
        state = "none"
    elif slot.failure:
        state = "failed"
    elif progress and progress.stage == "model":
        state = "indexing" if progress.done else "loading"
    else:
        in_use = snapshot and (snapshot.has("model") or collection.upkeep.state != "indexing")
        state = "ready" if in_use and slot.source else "loading"
    name = slot.name and escape(slot.name)
    return ModelStatus(name=name, state=state, text=slot.has_text, message=slot.text_remedy)
