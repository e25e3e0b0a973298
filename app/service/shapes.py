"""What the use cases share: paging, and the shape of an image."""

from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import AliasChoices, BaseModel, Field

from ..catalog import images
from ..constants import MAX_PAGE_SIZE
from ..decoding.details import Place
from ..paths import on_disk
from ..searches.boxes import Box
from ..searches.searches import Searches

__all__ = [
    "EVERY",
    "ClassOf",
    "Image",
    "Limit",
    "Offset",
    "Page",
    "Proposed",
    "UseCases",
    "on_disk",
]

EVERY = 10**12  # as a limit, for a caller in this process
Limit = Annotated[int, Field(ge=0, le=MAX_PAGE_SIZE)]
Offset = Annotated[int, Field(ge=0, le=EVERY)]
Proposed = Annotated[Box | None, Field(description="The region that matched; null for the whole.")]
ClassOf = Annotated[
    str | None,
    Field(validation_alias=AliasChoices("class", "class_name"), serialization_alias="class"),
]
_Item = TypeVar("_Item")


class Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    total: int


class Image(BaseModel):
    id: str
    path: str = Field(description="Under the root, with `/`. Bytes that are not UTF-8 are `\\xe9`.")
    copies: list[str] = Field(description="The other paths that hold the same picture.")
    companions: list[str] = Field(description="The RAW file shot with it.")
    width: int | None
    height: int | None
    taken_at: str | None = Field(description="By the camera's clock, without a time zone.")
    camera: str | None = Field(description="Its make and model.")
    camera_serial: str | None
    rating: int | None = Field(description="Stars, from 0 to 5, or -1 for rejected.")
    keywords: list[str]
    place: Place | None = Field(description="In degrees north and east.")
    missing: bool
    version: int = Field(description="Grows when it looks different, as after a rotation.")

    @classmethod
    def of(cls, image: images.Image, **more: Any) -> Self:
        return cls(**vars(image), **more)


class UseCases:
    def __init__(self, searches: Searches) -> None:
        self._searches, self._collection = searches, searches.collection
        self._catalog = searches.collection.catalog
