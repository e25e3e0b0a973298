"""Starting, changing, copying and deleting searches."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, model_validator

from ..constants import MAX_EXAMPLES, MAX_QUERY_PICTURES
from ..errors import DamagedError, InvalidError, NotFoundError
from ..searches.search import Search
from ..searches.searches import Searches
from ..searches.settings import ImageId, Key, Scope, SearchSettings
from ..searches.sorting_start import ClassSources
from ..searches.uploads import Region
from .limits import InScope
from .shapes import Limit, Offset, Page, UseCases

__all__ = ["Changes", "ImageId", "Key", "SearchSettings", "SearchState", "Searching", "Start"]

COVERS = 4


class Start(SearchSettings, ClassSources):
    """What to start from: any of these, or nothing."""

    examples: list[ImageId] = Field(
        default=[], max_length=MAX_EXAMPLES, description="These count as marked relevant."
    )
    uploads: list[ImageId] = Field(default=[], max_length=MAX_QUERY_PICTURES)
    boxes: list[Region] = Field(default=[], max_length=MAX_QUERY_PICTURES)
    key: Key = None


class Changes(SearchSettings):
    """Settings to change. Null restores a default."""

    scope_before: Scope | None = Field(
        default=None,
        description="The scope that was edited into `scope`; null for none. Only that edit is "
        "then made, so limits that were changed elsewhere meanwhile stay so.",
    )

    @model_validator(mode="after")
    def _check_edit(self) -> Self:
        if "scope_before" in self.model_fields_set and "scope" not in self.model_fields_set:
            raise ValueError("scope_before needs scope")
        return self


class Copy(Changes):
    """Settings in which the copy differs."""

    key: Key = None


class Pools(BaseModel):
    relevant: int
    irrelevant: int
    skipped: int
    unlabelled: int


class Line(BaseModel):
    held: bool = Field(
        description="It keeps its images. After a batch or an import, `cut` decides."
    )
    images: int = Field(description="How many matches there were once it was drawn.")


class SearchState(SearchSettings):
    cut: float = Field(
        description="Scores above this count as matches. Lists, and the answers to labels, undo "
        "and redo, do not wait for the chances to place it, and give 0 until then."
    )
    cut_moved: bool = Field(description="The cut was set or drawn, so `prefer` does not place it.")
    id: str
    created_at: str
    updated_at: str
    revision: int = Field(description="Grows with every change.")
    round: int = Field(description="How many rounds stand.")
    round_id: int | None = Field(description="What an undo would take back. Never used again.")
    redo_id: int | None = Field(description="What a redo would bring back.")
    pools: Pools
    marked: int = Field(description="Images marked relevant, in scope and not missing.")
    limit: InScope | None
    line: Line | None
    covers: list[str] = Field(description="The ids of a few images marked relevant.")
    pictures: int = Field(description="How many uploads and boxes it started from.")
    classes: list[str] | None = Field(description="Null for a search that finds.")
    renamed: dict[str, str] = Field(description="The class that each former name now means.")
    looks_for: str | None = Field(description="`text`, less any part that says what to avoid.")
    steers_from: str | None = Field(description="`avoid`, or else that part of `text`.")
    notice: str | None = None
    phrase_waits: bool = Field(description="The phrase takes effect once the model is under way.")

    @classmethod
    def of(cls, searches: Searches, search: Search, **more: Any) -> Self:
        record, line = search.record, search.line
        covers = searches.collection.catalog.images(search.rows_labelled("relevant")[-COVERS:])
        looks_for, steers_from = record.settings.phrases
        return cls(
            **dict(record.settings.model_copy(update={"cut": search.known_cut or 0})),
            cut_moved=record.settings.cut is not None,
            id=record.id,
            created_at=record.created_at,
            updated_at=record.updated_at,
            **more,
            revision=record.revision,
            round=record.round,
            round_id=record.round_id,
            redo_id=record.redo_id,
            pools=Pools(**search.pools),
            marked=search.marked,
            limit=InScope.of_search(search),
            line=Line(held=line.held, images=line.images) if line else None,
            covers=[image.id for image in reversed(covers)],
            pictures=record.pictures,
            classes=list(record.classes.names) if record.classes else None,
            renamed=record.classes.renamed if record.classes else {},
            looks_for=looks_for,
            steers_from=steers_from,
            notice=searches.queries.notice(record, search.snapshot),
            phrase_waits=searches.queries.phrase_waits(record, search.snapshot),
        )


class Upload(BaseModel):
    id: str
    width: int
    height: int


class Searching(UseCases):
    def create_search(self, start: Start | None = None) -> SearchState:
        """Start a search."""
        start = start or Start()
        pictures: list[str | Region] = [*start.uploads, *start.boxes]
        if start.sorts:
            if pictures or start.examples:
                raise InvalidError("In a search that sorts, give examples as class_examples.")
            return self.get_search(self._searches.create_sorting(start, start, start.key))
        search = self._searches.create(start, start.examples, pictures, start.key)
        return self._state(search)

    def list_searches(self, limit: Limit = 100, offset: Offset = 0) -> Page[SearchState]:
        """The searches, the most recently changed first."""
        ids, total = self._searches.store.page(limit, offset)
        items = []
        for search_id in ids:
            with suppress(NotFoundError):  # deleted meanwhile
                search = self._searches.open(search_id, keep=False)
                items.append(SearchState.of(self._searches, search))
        return Page(items=items, total=total)

    def find_search(self, which: str | None) -> str:
        """Return the id of the search with this id or name, or of the only one."""
        return self._searches.store.find(which)

    def sorts(self, search_id: str) -> bool:
        """False for a search that finds, or that is not there."""
        store = self._searches.store
        return store.exists(search_id) and store.get(search_id).classes is not None

    def get_search(self, search_id: str) -> SearchState:
        """A search's settings, round and pool sizes."""
        return self._state(self._searches.open(search_id))

    def change_search(self, search_id: str, changes: Changes) -> SearchState:
        """Change the settings given. Null restores a default."""
        given = changes.model_dump(include=changes.model_fields_set)
        return self._state(self._searches.update(search_id, given))

    def delete_search(self, search_id: str) -> None:
        """Delete a search and its labels, for good."""
        self._searches.delete(search_id)

    def copy_search(self, search_id: str, body: Copy | None = None) -> SearchState:
        """Start a new search with the same settings and labels."""
        body = body or Copy()
        changes = body.model_dump(include=body.model_fields_set - {"key"})
        return self._state(self._searches.copy(search_id, changes, body.key))

    def get_query_picture(
        self, search_id: str, number: Annotated[int, Field(ge=0, le=1000)]
    ) -> bytes:
        """One of the uploads and boxes that the search started from, counted from 0."""
        return self._searches.store.picture(search_id, number).png

    def upload_picture(self, data: bytes) -> Upload:
        upload_id, width, height = self._searches.uploads.add(data)
        return Upload(id=upload_id, width=width, height=height)

    def get_upload(self, upload_id: str) -> bytes:
        """An upload as morelike sees it: upright, in sRGB, at most 2,048 pixels."""
        return self._searches.uploads.get(upload_id)

    def _state(self, search: Search) -> SearchState:
        """With the cut that is in force. Without vectors, the labels can still be read."""
        with suppress(DamagedError):
            search.cut  # noqa: B018
        return SearchState.of(self._searches, search)
