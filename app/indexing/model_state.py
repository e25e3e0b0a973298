"""Which pretrained model a collection uses, and whether it can be had."""

import hashlib
import threading
from pathlib import Path
from typing import Any

import numpy as np

from ..catalog.database import Database
from ..catalog.imported import Imported
from ..encoders import pretrained
from ..errors import ConflictError, ModelError
from ..progress import Progress
from ..vectors.vector_file import VectorFile

_NONE = "none"
_MEGABYTE = 10**6


class ModelSlot:
    """The collection remembers each model's revision, and keeps each one's vectors apart."""

    def __init__(self, database: Database, requested: str | None) -> None:
        self._db = database
        self._requested = requested
        self._imported = imported = Imported.of(database)
        stored = database.fact("model")
        self.name = _maker_of(imported, requested) if imported else _choose(requested or stored)
        self.remember = not imported  # False tries the model without making it the collection's own
        self.failure: str | None = None
        self.store: VectorFile | None = None
        self.settled = threading.Event()  # `locate` has ended, one way or the other
        self._model: pretrained.Model | None = None
        self._download: Progress | None = None
        self._retry = False

    @property
    def source(self) -> pretrained.ModelSource | None:
        return self._model.source if self._model else None

    @property
    def has_text(self) -> bool:
        if self.name is None or self.failure:
            return False
        return self.source.has_text if self.source else bool(self._record().get("text"))

    @property
    def was_complete(self) -> bool:
        return bool(self._record().get("complete"))

    @property
    def download(self) -> Progress | None:
        return None if self.failure else self._download

    @property
    def text_remedy(self) -> str | None:
        """Why phrases do not work, and how to make them; None if they do."""
        if self.failure:
            return self.failure
        if self.has_text or (self.name and not self.settled.is_set()):
            return None
        if self._imported:
            return (
                "Searching by phrase needs the model that made this collection's vectors, and one "
                "that reads text. Name it with --model."
            )
        if not pretrained.has_semantic_extra():
            return f"Searching by phrase needs a text model. {pretrained.INSTALL_HINT}"
        return (
            "Searching by phrase needs a model that reads text. "
            f"Start morelike with --model {pretrained.DEFAULT_MODEL}."
        )

    def open_store(self) -> None:
        """Take up the vectors stored earlier, which needs neither PyTorch nor the network."""
        record = self._record()
        store = None
        if self.name and "size" in record:
            # A folder's revision is a digest of its contents, and its place does not matter.
            origin = "" if Path(self.name).is_absolute() else self.name
            key = hashlib.sha256(f"{origin}@{record['revision']}".encode()).hexdigest()[:16]
            store = VectorFile(self._db, f"model-{key}", record["size"], np.float16)
            store.verify()
        self.store = store

    def locate(self) -> None:
        try:
            if self.name:
                self._locate(self.name)
            if self.remember and (self.name or self._requested):
                self._db.set_fact("model", self.name or _NONE)
        except ModelError as error:
            self.failure = str(error)
        finally:
            self.settled.set()

    def fetch(self) -> None:
        """Download the weights now, so that neither indexing nor a first phrase waits for long."""
        try:
            if self._model:
                self._model.fetch()
        except ModelError as error:
            self.failure = str(error)

    def ask_to_retry(self) -> None:
        """Let a model that failed, as when the network was down, be tried again."""
        self._retry = True

    def retry_if_asked(self) -> None:
        """Call between passes: it may bring another revision, and with it another store."""
        asked, self._retry = self._retry, False
        if asked and self.failure:
            self.locate()
            self.fetch()

    def model(self) -> pretrained.Model:
        self.settled.wait()
        if self._model is None:
            raise ModelError(self.text_remedy or "This collection has no model.")
        return self._model

    def model_behind(self, features: str) -> pretrained.Model:
        """Return the model, provided that it is the one that made a snapshot's vectors."""
        model = self.model()
        if "+model-" in features and not (self.store and features.endswith(self.store.key)):
            raise ConflictError("The model has just changed. Try again in a moment.")
        return model

    def store_for(self, size: int) -> VectorFile:
        if self.store is None:
            self._update(size=size)
            self.open_store()
        assert self.store is not None
        return self.store

    def mark_complete(self) -> None:
        self._update(complete=True)

    def _locate(self, name: str) -> None:
        known = self._record().get("revision")
        source = pretrained.locate(name, known, self._show_download)
        if source.revision != known:
            self.store = None
            self._db.set_fact(f"model:{name}", {"revision": source.revision})
        self._update(text=source.has_text)
        self._model, self._download = pretrained.Model(source), None
        self.failure = None

    def _show_download(self, done_bytes: int, total_bytes: int) -> None:
        done, total = done_bytes // _MEGABYTE, total_bytes // _MEGABYTE
        if done >= total:
            self._download = None
        elif self._download and self._download.total == total:
            self._download.done = done
        else:
            self._download = Progress("downloading", total, done)

    def _record(self) -> dict[str, Any]:
        return dict(self._db.fact(f"model:{self.name}", {}))

    def _update(self, **changes: Any) -> None:
        self._db.set_fact(f"model:{self.name}", self._record() | changes)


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
