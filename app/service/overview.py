"""What a collection holds, at a glance."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from ..arrays import Rows
from ..errors import ConflictError, DamagedError, InvalidError, NotFoundError
from ..exports.formats import Format
from ..exports.listings import path_list
from ..exports.presence import Presence
from ..indexing.overview import keeping
from ..indexing.overview.groups import NO_GROUP, Groups
from ..indexing.overview.timeline import PERIOD
from ..paths import folder_of
from ..searches.scopes import ResolvedScope
from ..searches.searches import Searches
from .shapes import Image, Limit, Offset, Page, UseCases

__all__ = ["Overview", "Overviewing"]

PeriodName = Annotated[str, StringConstraints(pattern=PERIOD)]

_SAMPLED = 100


class Group(BaseModel):
    id: int = Field(description="It stays while the group does, as images come and go.")
    images: int
    covers: list[Image] = Field(description="A few typical ones, to start a search from.")
    folder: str | None = Field(description="Where more than half of them are, going by a sample.")


class Period(BaseModel):
    period: str = Field(description="Such as 2024, 2024-05 or 2024-05-01.")
    images: int


class Overview(BaseModel):
    state: Literal["building", "updating", "ready"] = Field(
        description="While `updating`, it describes the collection as it was a moment ago."
    )
    images: int = 0
    by_model: bool = Field(default=False, description="Otherwise, by colour and texture.")
    groups: list[Group] = []
    timeline: list[Period] = Field(default=[], description="Those that have images.")
    undated: int = 0


class Overviewing(UseCases):
    def __init__(self, searches: Searches) -> None:
        super().__init__(searches)
        self._described = lru_cache(1)(self._describe)

    def get_overview(self, within: PeriodName | None = None) -> Overview:
        """The main groups, and the timeline: all of it, or the parts of a year or a month.

        The first request starts the work in the background. Ask again until it is `ready`.
        """
        overview, is_current = self._overview()
        if overview is None:
            return Overview(state="building")
        groups, periods = overview.groups, overview.timeline.periods(within or "")
        return Overview(
            state="ready" if is_current else "updating",
            images=int(groups.sizes.sum()) if groups else 0,
            by_model=groups is not None and groups.grouping.space.blocks[0].family == "model",
            groups=self._described(groups) if groups else [],
            timeline=[Period(period=name, images=count) for name, count in periods.items()],
            undated=overview.timeline.undated,
        )

    def list_group(self, group_id: int, limit: Limit = 100, offset: Offset = 0) -> Page[Image]:
        """A group's images, the most typical first."""
        return self._page(self._group(group_id), limit, offset)

    def list_period(
        self, period: PeriodName, limit: Limit = 100, offset: Offset = 0
    ) -> Page[Image]:
        """The images of a year, a month or a day, such as 2024-05, day by day. Or the `undated`."""
        return self._page(self._period(period), limit, offset)

    def path_list(self, which: int | str, relative: bool) -> Iterator[bytes]:
        """A group's or a period's files, as an export lists them."""
        rows = self._period(which) if isinstance(which, str) else self._group(which)
        files = Presence(self._collection, ResolvedScope())
        root = None if relative else self._collection.root
        return path_list(files.images(rows[files.keep(rows)]), Format.PATHS, root)

    def _period(self, period: str) -> Rows:
        if not re.fullmatch(PERIOD, period):
            raise InvalidError("A period is such as 2024, 2024-05 or 2024-05-01, or undated.")
        return self._built().timeline.rows(period)

    def _group(self, group_id: int) -> Rows:
        groups = self._built().groups
        if groups is None or group_id not in groups.ids.tolist():
            raise NotFoundError(f"There is no group {group_id}. The groups may have changed.")
        return groups.members(groups.ids.tolist().index(group_id))

    def _overview(self) -> tuple[keeping.Overview | None, bool]:
        snapshot = self._collection.snapshots.current()
        if snapshot.damage:
            raise DamagedError(snapshot.damage)
        overview = self._collection.supervisor.overviews.of(snapshot)
        return overview, overview is not None and overview.revision >= snapshot.revision

    def _built(self) -> keeping.Overview:
        if (overview := self._overview()[0]) is None:
            raise ConflictError("The overview is still being built. Try again in a moment.")
        return overview

    def _page(self, rows: Rows, limit: int, offset: int) -> Page[Image]:
        rows, total = rows[offset : offset + limit], len(rows)
        self._collection.supervisor.prefer(rows)
        return Page(items=list(map(Image.of, self._catalog.images(rows))), total=total)

    def _describe(self, groups: Groups) -> list[Group]:
        images = self._catalog.images
        return [
            Group(
                id=group_id,
                images=size,
                covers=list(map(Image.of, images(covers[covers != NO_GROUP]))),
                folder=_main_folder([image.path for image in images(sample)]),
            )
            for group_id, size, covers, sample in zip(
                groups.ids, groups.sizes, groups.covers, groups.samples(_SAMPLED), strict=True
            )
            if size
        ]


def _main_folder(paths: list[str]) -> str | None:
    """The deepest that holds more than half of them."""
    counts = Counter[str]()
    for folder in map(folder_of, paths):
        while folder:
            counts[folder] += 1
            folder = folder_of(folder)
    return max((f for f, n in counts.items() if 2 * n > len(paths)), key=len, default=None)
