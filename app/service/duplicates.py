"""Identical files and edited copies. Nothing is ever deleted."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ..catalog.duplicates import uncompared_count
from ..constants import MAX_GROUP_SHOWN, MAX_PATH_LENGTH
from ..errors import IncompleteError, InvalidError, NotFoundError
from ..exports.destination import Destination
from ..exports.duplicates import Group, duplicate_files, duplicates_csv, kind_of_copy, only_across
from ..progress import Report
from ..searches.searches import Searches
from ..wording import counted, notes
from .shapes import EVERY, Image, Limit, Offset, Page, UseCases
from .status import Progress

Across = Annotated[str | None, Field(max_length=MAX_PATH_LENGTH, description="A subfolder.")]


class Duplicate(Image):
    kind: Literal["best", "identical", "edited"] = Field(description="Identical is to the best.")
    flaws: list[str] = Field(description="Such as `cropped` or `watermarked`, where they show.")
    bytes: int


class DuplicateGroup(BaseModel):
    group: int = Field(description="Its place in this list, from 1.")
    total: int
    items: list[Duplicate] = Field(
        description=f"Its first {MAX_GROUP_SHOWN} files, the best first."
    )


class Duplicates(Page[DuplicateGroup]):
    extra: int = Field(description="The files in all groups that are not the best of theirs.")
    extra_bytes: int


class DuplicatesStatus(BaseModel):
    state: Literal["idle", "comparing"]
    uncompared: int = Field(description="The images whose edited copies are not listed yet.")
    progress: Progress | None
    message: str | None = Field(description="Why the last comparison failed.")


class Deduplicating(UseCases):
    def __init__(self, searches: Searches) -> None:
        super().__init__(searches)
        self._finder = self._collection.supervisor.duplicates
        self._latest: tuple[int | None, list[Group]] = None, []

    def get_duplicates_status(self) -> DuplicatesStatus:
        """Whether images are being compared, and how many have not been."""
        busy, progress = self._finder.task.is_awaited, self._finder.task.progress
        return DuplicatesStatus(
            state="comparing" if busy else "idle",
            uncompared=uncompared_count(self._collection.database),
            progress=Progress.model_validate(progress, from_attributes=True) if progress else None,
            message=None if busy else self._finder.failure,
        )

    def find_duplicates(self) -> DuplicatesStatus:
        """Start comparing the images that have not been compared. Poll the status for the end."""
        self._finder.task.ask()
        return self.get_duplicates_status()

    def list_duplicates(
        self, limit: Limit = 100, offset: Offset = 0, across: Across = None, to: Across = None
    ) -> Duplicates:
        """The groups found so far. With `across` and `to`, those with files in both folders."""
        groups = self._groups(self.folders(across, to))
        shown, most = groups[offset : offset + limit], EVERY if limit == EVERY else MAX_GROUP_SHOWN
        return Duplicates(
            items=[self._shape(offset + n, group, most) for n, group in enumerate(shown, 1)],
            total=len(groups),
            extra=sum(map(len, groups)) - len(groups),
            extra_bytes=sum(file.size for group in groups for file in group[1:]),
        )

    def finish(self, report: Report) -> None:
        self._finder.finish(report)

    def stream(self, across: str | None, to: str | None) -> Iterator[bytes]:
        folders = self.folders(across, to)
        self.finish(lambda _: None)
        return duplicates_csv(self._groups(folders), self._collection)

    def write(self, to: Destination, folders: Sequence[str]) -> None:
        """Call `finish` first. Raises IncompleteError after writing, if files were out of reach."""
        groups = self._groups(folders)
        pieces = duplicates_csv(groups, self._collection)
        # A program that reads the pipe would take a byte order mark for part of "group".
        to.write_file(pieces if to.output else _without_mark(pieces))
        extra = sum(map(len, groups)) - len(groups)
        notes.info(f"{counted(len(groups), 'group')}, with {counted(extra, 'extra file')}.")
        self.require_complete()

    def require_complete(self) -> None:
        if lacking := uncompared_count(self._collection.database):
            raise IncompleteError(
                f"{counted(lacking, 'image')} could not be compared, as their files could not "
                "be read, or have just changed. Try again."
            )

    def folders(self, *typed: str | None) -> list[str]:
        """Return the two folders as the collection spells them, or none if none is given."""
        if all(each is None for each in typed):
            return []
        folders = [self._folder(each) for each in typed if each is not None]
        if len(set(folders)) != 2:
            raise InvalidError("Name two different folders to look across.")
        return folders

    def _folder(self, typed: str) -> str:
        found = self._collection.find_folders(typed)
        if not found:
            raise NotFoundError(f"The collection has no folder {typed[:200]!r}.")
        if len(found) > 1:
            raise InvalidError(f"{typed[:200]!r} fits several folders. Spell it exactly.")
        return found[0]

    def _groups(self, folders: Sequence[str]) -> list[Group]:
        commits, (known, groups) = self._collection.database.fact("commits"), self._latest
        if commits != known:
            self._latest = commits, (groups := duplicate_files(self._collection))
        return only_across(groups, *folders) if folders else groups

    def _shape(self, number: int, group: Group, most: int) -> DuplicateGroup:
        files = group[:most]
        items = [
            Duplicate.of(
                file.as_image(image),
                kind=kind_of_copy(file, group),
                flaws=file.flaw_names,
                bytes=file.size,
            )
            for file, image in zip(files, self._catalog.images(f.row for f in files), strict=True)
        ]
        return DuplicateGroup(group=number, total=len(group), items=items)


def _without_mark(pieces: Iterator[bytes]) -> Iterator[bytes]:
    yield next(pieces).decode("utf-8-sig").encode()
    yield from pieces
