"""What the routes share: the open collection, paging, and the shape of an image."""

from dataclasses import dataclass
from typing import Annotated, Any, Generic, Self, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field

from ...catalog import images
from ...errors import InvalidError
from ...indexing.collection import Collection
from ...searches.searches import Searches
from ...settings import MAX_PAGE_SIZE

_Item = TypeVar("_Item")


class Page(BaseModel, Generic[_Item]):
    items: list[_Item]
    total: int


class Problem(BaseModel):
    detail: str = Field(description="The cause, in a sentence.")


class Image(BaseModel):
    id: str
    path: str = Field(description="Under the root, with `/`. Bytes that are not UTF-8 are `\\xe9`.")
    copies: list[str] = Field(description="The other paths that hold the same picture.")
    companions: list[str] = Field(description="The RAW file shot with it.")
    width: int | None
    height: int | None
    taken_at: str | None = Field(description="By the camera's clock, without a time zone.")
    missing: bool

    @classmethod
    def of(cls, image: images.Image, **more: Any) -> Self:
        return cls(**vars(image), **more)


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def of(self, items: list[_Item]) -> list[_Item]:
        return items[self.offset : self.end]


# These are coroutines only to spare each request a trip through the thread pool.
async def _window(
    limit: Annotated[int, Query(ge=0, le=MAX_PAGE_SIZE)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**12)] = 0,
) -> Window:
    return Window(limit, offset)


async def _searches(request: Request) -> Searches:
    searches: Searches = request.app.state.searches
    return searches


async def _collection(request: Request) -> Collection:
    return (await _searches(request)).collection


async def _file_body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidError("Send the file itself as the body, as with curl --data-binary @FILE.")
    return await request.body()


Paging = Annotated[Window, Depends(_window)]
AllSearches = Annotated[Searches, Depends(_searches)]
TheCollection = Annotated[Collection, Depends(_collection)]
FileBody = Annotated[bytes, Depends(_file_body)]

_BYTES = {"schema": {"type": "string", "format": "binary"}}
TAKES_A_FILE = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}


def answers_with(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Describe a route that answers with a file."""
    return {200: {"content": dict.fromkeys(media_types, _BYTES)}}
