"""The collection as a whole."""

import time
from typing import Literal

from pydantic import BaseModel, Field

from ..catalog.exclusions import idle_patterns, stored_patterns
from ..indexing import model_state, supervisor
from ..indexing.collection import Collection
from ..paths import escape
from ..progress import Report, Stage
from ..scanning.exclusions import shown
from ..wording import counted, notes
from .shapes import Limit, Offset, Page, UseCases


class Progress(BaseModel):
    stage: Stage
    done: int
    total: int = Field(description="0 while it is not known.")
    seconds_left: float | None


ModelPhase = Literal["none", "loading", "indexing", "ready", "failed"]


class Offer(BaseModel):
    name: str
    megabytes: int
    source: str = Field(description="The host that it would come from.")
    cached: bool = Field(description="It is on this machine, and needs no download.")


class ModelStatus(BaseModel):
    name: str | None
    state: ModelPhase
    text: bool = Field(description="Whether a search can start from a phrase.")
    message: str | None = Field(description="What failed, or how to get a text model.")
    offer: Offer | None = Field(description="What `POST /api/model` would get.")


class Status(BaseModel):
    state: supervisor.State
    message: str | None
    folder: str
    images: int = Field(description="How many can be searched.")
    skipped: int
    videos: int = Field(description="Passed over.")
    excluded: list[str] = Field(description="The collection's `--exclude` patterns.")
    excluded_in_vain: list[str] = Field(description="Those of them that match nothing.")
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


class Indexing(UseCases):
    def get_status(self) -> Status:
        """`indexing` lasts until the scan and every feature are done. Searching works meanwhile."""
        collection, database = self._collection, self._collection.database
        status, snapshot = collection.status, collection.snapshots.latest
        model, progress = status.model, status.progress
        return Status(
            state=status.state,
            message=status.offline or status.fault,
            folder=escape(collection.root.name),
            images=snapshot.count if snapshot else 0,
            skipped=self._catalog.skipped_count(),
            videos=database.fact("videos", 0),
            excluded=[shown(pattern) for pattern in stored_patterns(database)],
            excluded_in_vain=[shown(pattern) for pattern in idle_patterns(database)],
            revision=snapshot.revision if snapshot else 0,
            progress=Progress.model_validate(progress, from_attributes=True) if progress else None,
            model=ModelStatus(
                name=model.name and escape(model.name),
                state=self._model_phase(status),
                text=model.has_text,
                message=model.text_remedy,
                offer=_offer(model),
            ),
            pictures=collection.reads_pictures,
        )

    def rescan(self, retry_skipped: bool = False) -> Status:
        """Look for changes now, and try a model that failed again. Poll the status for the end."""
        self._collection.supervisor.rescan(retry_skipped)
        return self.get_status()

    def get_model(self) -> Status:
        """Download the model that the status offers, and use it for this collection from now on."""
        self._collection.supervisor.get_default_model()
        return self.get_status()

    def follow(self, report: Report) -> list[str]:
        """Wait for indexing to end, and return what went wrong."""
        while (status := self._collection.status).state == "indexing":
            if status.progress:
                report(status.progress)
            time.sleep(0.05)
        self._collection.supervisor.model(0 if status.fault else None)
        return self._collection.status.troubles

    def list_skipped(self, limit: Limit = 100, offset: Offset = 0) -> Page[Skipped]:
        """The files that look like pictures but could not be read."""
        found = self._catalog.skipped(limit, offset)
        items = [Skipped(path=path, reason=reason) for path, reason in found]
        return Page(items=items, total=self._catalog.skipped_count())

    def list_strategies(self, limit: Limit = 100, offset: Offset = 0) -> Page[Strategy]:
        """The ways of choosing a batch."""
        from ..learning.strategies import STRATEGIES

        items = [Strategy(name=name, summary=each.summary) for name, each in STRATEGIES.items()]
        return Page(items=items[offset : offset + limit], total=len(items))

    def _model_phase(self, status: supervisor.Status) -> ModelPhase:
        model, progress, snapshot = status.model, status.progress, self._collection.snapshots.latest
        if not model.is_usable:
            return "failed" if model.name else "none"
        if progress and progress.stage == "model":
            has_effect = self._collection.snapshots.partial or (snapshot and snapshot.has("model"))
            return "indexing" if progress.done and has_effect else "loading"
        in_use = snapshot and (snapshot.has("model") or status.state != "indexing")
        return "ready" if in_use and model.encoder else "loading"


def _offer(model: model_state.ModelStatus) -> Offer | None:
    if not (offer := model.offer):
        return None
    megabytes = round(offer.size / 1e6)
    return Offer(name=offer.name, megabytes=megabytes, source=offer.host, cached=offer.is_cached)


def say_what_was_skipped(collection: Collection) -> None:
    if count := collection.catalog.skipped_count():
        [(path, _)] = collection.catalog.skipped(1, 0)
        notes.info(
            f"Left out as unreadable: {counted(count, 'file')}, first {path}. "
            "`morelike index` says why."
        )
