"""A learnt concept as a file of plain JSON, and its use on another collection."""

import base64
import hashlib
import math
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..arrays import Block, Floats, Rows
from ..errors import ConflictError, InvalidError, describe_faults
from ..indexing.collection import Collection
from ..learning.chances import Curve
from ..learning.concept import Concept
from ..learning.cut import Cut, best_first
from ..learning.parallel import in_chunks
from ..learning.regions.term import RegionTerm
from ..searches.proposals import as_boxes
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.settings import Text
from .presence import Presence
from .selection import Selection

_VERSION, _WITHOUT_REGIONS = 3, 2  # the first had no chances
_MODEL_FOLDER = "a model folder"  # its place is private, and says nothing on another machine
_NUMBER = np.dtype("<f4")


class _Array(BaseModel):
    shape: list[Annotated[int, Field(ge=0, le=10**9)]] = Field(max_length=4)
    data: str  # base64


class _Header(BaseModel):
    format: Literal["morelike concept"]
    version: int


class _Contents(_Header):
    model_config = ConfigDict(allow_inf_nan=False)

    name: Text | None
    cut: float
    features: Text
    model: Text | None
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=1000)
    arrays: dict[str, _Array]
    checksum: str = ""

    def digest(self) -> str:
        """The name and the cut are left free to edit."""
        covered = self.model_dump_json(include={"features", "blocks", "arrays"})
        return hashlib.sha256(covered.encode()).hexdigest()


@dataclass(frozen=True)
class SavedConcept:
    concept: Concept
    cut: float
    curve: Curve | None
    features: str
    model: str | None
    regions: RegionTerm | None

    def check_model(self, collection: Collection) -> None:
        """Refuse before any time is spent on indexing with the wrong model."""
        model = _shown(collection.status.model.name)
        if model != self.model:
            wanted = "FOLDER" if self.model == _MODEL_FOLDER else self.model or "none"
            raise ConflictError(
                f"The concept was learnt with {self.model or 'no model'}, but this folder is "
                f"described with {model or 'no model'}. Pass --model {wanted}."
            )

    def apply(self, collection: Collection, top: int | None) -> Selection:
        """Select the best `top` images, or else all above the concept's cut."""
        concept, snapshot = self.concept, collection.snapshots.current()
        if (self.features, concept.space.blocks) != (snapshot.features, snapshot.vectors.blocks):
            raise ConflictError(
                f"The concept was learnt on other features ({self.features}) than this folder "
                f"has ({snapshot.features}), so its scores would mean nothing. Index both folders "
                "to the end with the same model and the same morelike, and save the concept again."
            )

        def score(rows: Rows) -> Floats:
            # In the space that it was learnt in: this folder's own has another centre and scale.
            project, take = concept.space.project, snapshot.vectors.take
            return in_chunks(lambda part: concept.score(project(take(rows[part]))), len(rows))

        rows, cut, term = np.flatnonzero(snapshot.usable), Cut(self.cut), self.regions
        source = snapshot.regions and snapshot.regions.among(bool(term and term.only_detected))
        if term and term.only_detected:
            if not source:
                raise ConflictError(
                    "The concept was learnt on a detector's boxes, and this folder has none. "
                    "Import them first."
                )
            rows = rows[source.counts[rows] > 0]
        scores = score(rows)
        if term and source:
            scores = term.scores(scores, term.responses(source, rows))
        rows, scores = best_first(rows, scores)
        count = top or int(np.count_nonzero(cut.above(rows, scores)))
        chances = (lambda _, scores: curve(scores)) if (curve := self.curve) else None
        files = Presence(collection, ResolvedScope())
        selection = Selection.of((rows[:count], scores[:count]), chances, {}, cut, files)
        if term and source:
            return replace(selection, proposed=lambda rows: as_boxes(term.proposed(source, rows)))
        return selection


def write_concept(search: Search, collection: Collection) -> bytes:
    concept, snapshot, settings = search.round.concept, search.snapshot, search.settings
    search.require_trained()
    arrays = concept.to_arrays() | search.round.calibrated.curve.to_arrays()
    if term := search.round.region_term:
        arrays |= term.to_arrays()
    contents = _Contents(
        format="morelike concept",
        version=_VERSION if term else _WITHOUT_REGIONS,
        name=settings.title or None,
        cut=search.cut.score,
        features=snapshot.features,
        model=_shown(collection.status.model.name) if snapshot.has("model") else None,
        blocks=snapshot.vectors.blocks,
        arrays={name: _packed(array) for name, array in arrays.items()},
    )
    contents.checksum = contents.digest()
    return contents.model_dump_json(indent=1).encode()


def read_concept(data: bytes) -> SavedConcept:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        version = _Header.model_validate_json(data).version
    except ValidationError:
        raise InvalidError("This is not a concept file, or it was cut short.") from None
    if not 1 <= version <= _VERSION:
        raise InvalidError(
            f"The concept file has format {version}, and this morelike reads up to format "
            f"{_VERSION}. Use the same morelike to save and to apply it."
        )
    try:
        contents = _Contents.model_validate_json(data)
    except ValidationError as error:
        raise _damaged(describe_faults(error.errors())) from None
    if contents.checksum != contents.digest():
        raise _damaged("Its checksum does not match.")
    arrays = {name: _unpacked(name, array) for name, array in contents.arrays.items()}
    concept = Concept.from_arrays(arrays, contents.blocks)
    curve = Curve.from_arrays(arrays) if version > 1 else None
    term = RegionTerm.from_arrays(arrays, contents.blocks[-1].size)
    return SavedConcept(concept, contents.cut, curve, contents.features, contents.model, term)


def _packed(array: Floats) -> _Array:
    data = base64.b64encode(array.astype(_NUMBER).tobytes())
    return _Array(shape=list(array.shape), data=data.decode())


def _unpacked(name: str, array: _Array) -> Floats:
    try:
        numbers = np.frombuffer(base64.b64decode(array.data, validate=True), _NUMBER)
        return numbers.reshape(array.shape).astype(np.float32)
    except ValueError:
        raise _damaged(f"{name[:40]!r} is not {math.prod(array.shape):,} numbers.") from None


def _shown(model: str | None) -> str | None:
    return _MODEL_FOLDER if model and PurePath(model).is_absolute() else model


def _damaged(cause: str) -> InvalidError:
    return InvalidError(f"The concept file is damaged. {cause} Save it again.")
