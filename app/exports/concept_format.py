"""A concept file as plain JSON: named arrays, and the features that they apply to."""

import base64
import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..arrays import Block, Floats
from ..errors import ConflictError, InvalidError
from ..indexing.collection import Collection
from ..searches.classes import ClassNames
from ..searches.search import Search
from ..searches.settings import Text
from ..validation import describe_faults
from ..vectors.snapshots import Snapshot

# A file has the lowest version that can hold it, so that an older morelike reads what it can.
WITH_CHANCES, WITH_REGIONS, WITH_CLASSES = 2, 3, 4
_MODEL_FOLDER = "a model folder"  # its place is private, and says nothing on another machine
_NUMBER = np.dtype("<f4")


class _Array(BaseModel):
    shape: list[Annotated[int, Field(ge=0, le=10**9)]] = Field(max_length=4)
    data: str  # base64


class _Header(BaseModel):
    format: Literal["morelike concept"]
    version: int


class Contents(_Header):
    model_config = ConfigDict(allow_inf_nan=False)

    name: Text | None
    cut: float
    classes: ClassNames | None = None  # a sorter's
    features: Text
    model: Text | None
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=1000)
    arrays: dict[str, _Array]
    checksum: str = ""

    def digest(self) -> str:
        """The name, the cut and the classes' names are left free to edit."""
        covered = self.model_dump_json(include={"features", "blocks", "arrays"})
        return hashlib.sha256(covered.encode()).hexdigest()


@dataclass(frozen=True)
class Saved:
    features: str
    model: str | None

    def check_model(self, collection: Collection) -> None:
        """Refuse before any time is spent on indexing with the wrong model."""
        model = _shown(collection.status.model.name)
        if model != self.model:
            wanted = "FOLDER" if self.model == _MODEL_FOLDER else self.model or "none"
            raise ConflictError(
                f"The concept was learnt with {self.model or 'no model'}, but this folder is "
                f"described with {model or 'no model'}. Pass --model {wanted}."
            )

    def check_features(self, snapshot: Snapshot, blocks: tuple[Block, ...]) -> None:
        """`blocks` are all of the features', or the model's alone."""
        if (self.features, blocks) != (snapshot.features, snapshot.vectors.blocks[-len(blocks) :]):
            raise ConflictError(
                f"The concept was learnt on other features ({self.features}) than this folder "
                f"has ({snapshot.features}), so its scores would mean nothing. Index both folders "
                "to the end with the same model and the same morelike, and save the concept again."
            )


def no_boxes() -> ConflictError:
    return ConflictError(
        "The concept was learnt on a detector's boxes, and this folder has none. Import them first."
    )


def write_contents(
    search: Search, collection: Collection, arrays: Mapping[str, Floats], **fields: Any
) -> bytes:
    snapshot = search.snapshot
    contents = Contents(
        format="morelike concept",
        name=search.settings.title or None,
        cut=search.cut.score,
        features=snapshot.features,
        model=_shown(collection.status.model.name) if snapshot.has("model") else None,
        arrays={name: _packed(array) for name, array in arrays.items()},
        **fields,
    )
    contents.checksum = contents.digest()
    return contents.model_dump_json(indent=1, exclude_unset=True).encode()


def read_contents(data: bytes) -> tuple[Contents, dict[str, Floats]]:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        version = _Header.model_validate_json(data).version
    except ValidationError:
        raise InvalidError("This is not a concept file, or it was cut short.") from None
    if not 1 <= version <= WITH_CLASSES:
        raise InvalidError(
            f"The concept file has format {version}, and this morelike reads up to format "
            f"{WITH_CLASSES}. Use the same morelike to save and to apply it."
        )
    try:
        contents = Contents.model_validate_json(data)
    except ValidationError as error:
        raise _damaged(describe_faults(error.errors())) from None
    if contents.checksum != contents.digest():
        raise _damaged("Its checksum does not match.")
    return contents, {name: _unpacked(name, array) for name, array in contents.arrays.items()}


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
