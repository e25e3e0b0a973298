"""Which pretrained model a collection uses, and whether it can be had."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ..catalog.database import Database
from ..catalog.imported import Imported
from ..encoders import pretrained
from ..errors import ConflictError, ModelError
from ..progress import Progress
from ..vectors.vector_set import VectorSet
from .embedded import ModelOutput

Keep = Literal["always", "if first", "never"]
"""When the model that is asked for becomes the collection's own."""

_NONE = "none"
_MEGABYTE = 10**6


@dataclass(frozen=True)
class ModelStatus:
    name: str | None
    for_import: bool
    may_download: bool = False  # whether a person may be offered the default model
    located: bool = False  # looking for it has ended, one way or the other
    encoder: pretrained.Model | None = None
    reads_text: bool = False
    vectors: VectorSet | None = None
    was_complete: bool = False  # it has been through the whole collection at some time
    region_count: int | None = None  # for each image; None until this release has run it
    download: Progress | None = None
    failure: str | None = None

    @property
    def is_usable(self) -> bool:
        return self.name is not None and not self.failure

    @property
    def has_text(self) -> bool:
        return self.is_usable and self.reads_text

    @property
    def offer(self) -> pretrained.ModelDownload | None:
        """The default model, while the collection has none or could not get it."""
        lacks_it = self.name is None or (self.failure and self.name == pretrained.DEFAULT_MODEL)
        return pretrained.default_download() if self.may_download and lacks_it else None

    @property
    def text_remedy(self) -> str | None:
        """Why phrases do not work, and how to make them; None if they do."""
        if self.failure:
            return self.failure
        if self.has_text or (self.name and not self.located):
            return None
        if self.for_import:
            return (
                "Searching by phrase needs the model that made this collection's vectors, and one "
                "that reads text. Name it with --model."
            )
        if not pretrained.can_run():
            return (
                "Searching by phrase needs a model, and ONNX Runtime is not installed to run one."
            )
        start = f"start morelike with --model {pretrained.DEFAULT_MODEL}"
        if offer := self.offer:
            cost = "" if offer.is_cached else f" It is a {offer.cost}."
            return f"Searching by phrase needs a model. Get it on the page, or {start}.{cost}"
        return f"Searching by phrase needs a model that reads text, so {start}."

    def require_text(self) -> None:
        if self.text_remedy:
            raise ModelError(self.text_remedy)


class ModelState:
    """Changed by the supervisor alone. The collection remembers each model's revision."""

    def __init__(self, database: Database, requested: str | None, keep: Keep) -> None:
        self._db, self._changed = database, threading.Condition()
        imported, stored = Imported.of(database), database.fact("model")
        name = _maker_of(imported, requested) if imported else _choose(requested or stored)
        keeps = {"always": name or requested, "if first": name and not stored, "never": False}
        self._remember = bool(keeps[keep]) and not imported
        refused = imported or keep == "never" or (requested and not name)
        self.status = ModelStatus(name, bool(imported), not refused and pretrained.can_run())
        self._set(reads_text=self._record().get("text", False))

    def once_located(self, seconds: float | None) -> ModelStatus:
        with self._changed:
            self._changed.wait_for(lambda: self.status.located, seconds)
            return self.status

    def choose_default(self) -> bool:
        """Return whether it has yet to be located."""
        with self._changed:
            status = self.status
            if status.name == pretrained.DEFAULT_MODEL and not status.failure:
                return False
            if not status.offer:
                raise ConflictError("No model is on offer here. Name one with --model.")
            self._remember = True
            self._set(name=pretrained.DEFAULT_MODEL, located=False, failure=None)
            return True

    def open_vectors(self) -> None:
        """Take up the vectors stored earlier, which needs neither the model nor the network."""
        name, record, vectors = self.status.name, self._record(), None
        if name and "size" in record:
            vectors = VectorSet.of_model(self._db, name, record["revision"], record["size"])
            vectors = vectors.with_regions(self._db, record.get("regions", 0))
            vectors.file.verify()
        self._set(vectors=vectors, was_complete=record.get("complete", False))
        self._set(region_count=record.get("regions"))

    def locate(self) -> None:
        name = self.status.name
        try:
            if name:
                known = self._record().get("revision")
                source = pretrained.locate(name, known, self._show_download)
                if source.revision != known:
                    self._db.set_fact(f"model:{name}", {"revision": source.revision})
                if source.revision != known or self.status.vectors is None:
                    self.open_vectors()
                self._update(text=source.has_text)
                encoder = pretrained.Model(source)
                self._set(encoder=encoder, reads_text=source.has_text, failure=None)
            if self._remember:
                self._db.set_fact("model", name or _NONE)
        except ModelError as error:
            self.fail(error)
        finally:
            with self._changed:  # the default may have been chosen meanwhile
                self._set(located=self.status.name == name, download=None)

    def fail(self, error: ModelError) -> None:
        self._set(failure=str(error), download=None)

    def vectors_for(self, output: ModelOutput) -> VectorSet:
        """The set to store this output in. The record notes each precision that is stored."""
        record = self._record()
        precisions = record.get("precisions", ["unrecorded"] if "size" in record else [])
        if output.precision not in precisions:
            self._update(precisions=[*precisions, output.precision])
        if self.status.vectors is None:
            self._update(size=output.size, regions=output.region_count)
            self.open_vectors()
        elif record.get("regions") != output.region_count:  # it was begun without regions
            self._update(regions=output.region_count)
            vectors = self.status.vectors.with_regions(self._db, output.region_count)
            self._set(vectors=vectors, region_count=output.region_count)
        assert self.status.vectors is not None
        return self.status.vectors

    def complete(self) -> None:
        self._update(complete=True)
        self._set(was_complete=True)

    def _show_download(self, done_bytes: int, total_bytes: int) -> None:
        done, total, shown = done_bytes // _MEGABYTE, total_bytes // _MEGABYTE, self.status.download
        if not (shown and shown.total == total):
            shown = Progress("downloading", total, done)
        self._set(download=shown.plus(done - shown.done) if done < total else None)

    def _set(self, **changes: Any) -> None:
        with self._changed:
            self.status = replace(self.status, **changes)
            self._changed.notify_all()

    def _record(self) -> dict[str, Any]:
        return dict(self._db.fact(f"model:{self.status.name}", {}))

    def _update(self, **changes: Any) -> None:
        self._db.set_fact(f"model:{self.status.name}", self._record() | changes)


def _choose(name: str | None) -> str | None:
    if name is None:
        return pretrained.DEFAULT_MODEL if pretrained.has_semantic_extra() else None
    return full_name(name)


def _maker_of(imported: Imported, requested: str | None) -> str | None:
    """Never a default: another model's phrases and uploads would rank these vectors by chance."""
    name = imported.model if requested is None else full_name(requested)
    if name and imported.model and name != imported.model:
        raise ConflictError(
            f"This collection's vectors were made by {imported.model}, so {name} cannot search "
            "them. Leave out --model and MORELIKE_MODEL."
        )
    return name


def full_name(name: str) -> str | None:
    """Spell a model's name so that it means the same from any working folder."""
    if name.lower() == _NONE:
        return None
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name
