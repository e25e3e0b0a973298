"""Starting, changing, copying and deleting searches."""

from contextlib import suppress
from typing import Annotated, Any, Self

from fastapi import APIRouter, Path, Response
from pydantic import BaseModel, Field

from ...errors import NotFoundError
from ...searches.search import Search
from ...searches.searches import Searches
from ...searches.settings import ImageId, Key, SearchSettings
from ...searches.uploads import Box
from ...settings import MAX_EXAMPLES, MAX_QUERY_PICTURES
from .common import AllSearches, Page, Paging, answers_with

router = APIRouter(tags=["Searches"])

_COVERS = 4
_UNMATCHED_SHOWN = 20


class Start(SearchSettings):
    """What to start from: any of these, or nothing."""

    examples: list[ImageId] = Field(
        default=[], max_length=MAX_EXAMPLES, description="These count as marked relevant."
    )
    uploads: list[ImageId] = Field(default=[], max_length=MAX_QUERY_PICTURES)
    boxes: list[Box] = Field(default=[], max_length=MAX_QUERY_PICTURES)
    key: Key = None


class Copy(SearchSettings):
    """Settings in which the copy differs."""

    key: Key = None


class Pools(BaseModel):
    relevant: int
    irrelevant: int
    skipped: int
    unlabelled: int


class Limit(BaseModel):
    """What the `scope` leaves."""

    images: int
    of: int = Field(description="The images in the whole collection.")
    outside: int = Field(description="Images marked relevant that it leaves out.")
    unmatched_total: int = Field(description="Lines of `paths` that name no image.")
    unmatched: list[str] = Field(description=f"The first {_UNMATCHED_SHOWN}.")


class Line(BaseModel):
    held: bool = Field(
        description="It keeps its images. After a batch or an import, `cut` decides."
    )
    images: int = Field(description="How many matches there were once it was drawn.")


class Session(SearchSettings):
    id: str
    created_at: str
    updated_at: str
    revision: int = Field(description="Grows with every change.")
    round: int = Field(description="How many rounds stand.")
    round_id: int | None = Field(description="What an undo would take back. Never used again.")
    redo_id: int | None = Field(description="What a redo would bring back.")
    pools: Pools
    marked: int = Field(description="Images marked relevant, in scope and not missing.")
    limit: Limit | None
    line: Line | None
    covers: list[str] = Field(description="The ids of a few images marked relevant.")
    pictures: int = Field(description="How many uploads and boxes it started from.")
    notice: str | None = None

    @classmethod
    def of(cls, searches: Searches, search: Search, **more: Any) -> Self:
        session, line = search.session, search.line
        covers = searches.collection.catalog.images(search.rows_labelled("relevant")[-_COVERS:])
        return cls(
            **dict(session.choices),
            id=session.id,
            created_at=session.created_at,
            updated_at=session.updated_at,
            **more,
            revision=session.revision,
            round=session.round,
            round_id=session.round_id,
            redo_id=session.redo_id,
            pools=Pools(**search.pools),
            marked=search.marked,
            limit=_limit(search),
            line=Line(held=line.held, images=line.images) if line else None,
            covers=[image.id for image in reversed(covers)],
            pictures=session.pictures,
            notice=searches.queries.notice(session, search.snapshot),
        )


def _limit(search: Search) -> Limit | None:
    if search.limit.covered is None:
        return None
    return Limit(
        images=int(search.allowed.sum()),
        of=search.snapshot.count,
        outside=search.marked_outside,
        unmatched_total=len(search.limit.unmatched),
        unmatched=search.limit.unmatched[:_UNMATCHED_SHOWN],
    )


@router.post("/sessions", status_code=201)
def create_session(searches: AllSearches, start: Start | None = None) -> Session:
    """Start a search."""
    start = start or Start()
    search = searches.create(start, start.examples, [*start.uploads, *start.boxes], start.key)
    return Session.of(searches, search)


@router.get("/sessions")
def list_sessions(searches: AllSearches, window: Paging) -> Page[Session]:
    """The searches, the most recently changed first."""
    ids, total = searches.store.page(window.limit, window.offset)
    items = []
    for search_id in ids:
        with suppress(NotFoundError):  # deleted meanwhile
            items.append(Session.of(searches, searches.open(search_id, keep=False)))
    return Page(items=items, total=total)


@router.get("/sessions/{search_id}")
def get_session(searches: AllSearches, search_id: str) -> Session:
    """A search's settings, round and pool sizes."""
    return Session.of(searches, searches.open(search_id))


@router.patch("/sessions/{search_id}")
def change_session(searches: AllSearches, search_id: str, changes: SearchSettings) -> Session:
    """Change the settings given. Null restores a default."""
    given = changes.model_dump(include=changes.model_fields_set)
    return Session.of(searches, searches.update(search_id, given))


@router.delete("/sessions/{search_id}", status_code=204)
def delete_session(searches: AllSearches, search_id: str) -> None:
    """Delete a search and its labels, for good."""
    searches.delete(search_id)


@router.post("/sessions/{search_id}/copy", status_code=201)
def copy_session(searches: AllSearches, search_id: str, body: Copy | None = None) -> Session:
    """Start a new search with the same settings and labels."""
    body = body or Copy()
    changes = body.model_dump(include=body.model_fields_set - {"key"})
    return Session.of(searches, searches.copy(search_id, changes, body.key))


@router.get(
    "/sessions/{search_id}/pictures/{number}",
    response_class=Response,
    responses=answers_with("image/png"),
)
def get_query_picture(
    searches: AllSearches, search_id: str, number: Annotated[int, Path(ge=0, le=1000)]
) -> Response:
    """One of the uploads and boxes that the search started from, counted from 0."""
    return Response(searches.store.picture(search_id, number), media_type="image/png")
