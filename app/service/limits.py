"""What a search can be limited by, and what a limit leaves."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from ..arrays import Mask
from ..catalog import detections, limits
from ..decoding.details import Place
from ..decoding.sidecar_details import Source, gather
from ..errors import InvalidError, UnreadableError
from ..scanning.sidecars import xmp_sidecars
from ..searches.conditions import Kind
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.settings import Near, Scope
from ..tables import as_text, lines_of
from ..wording import counted, notes
from .shapes import Limit, UseCases

__all__ = ["InScope", "Limiting", "Limits", "Near", "Scope", "paths_in"]

_UNMATCHED_SHOWN = 20
_VALUES: dict[Kind, str] = {
    "taken": "date",
    "camera": "camera",
    "rating": "rating",
    "keyword": "keywords",
    "near": "place",
}
_WORDS: dict[Kind, str] = {kind: f"by {value}" for kind, value in _VALUES.items()} | {
    "folder": "by folder",
    "paths": "to the list",
    "detected": "to a detector's boxes",
    "within": "to the matches of {}",
    "not_within": "to what {} does not match",
}


class Leaves(BaseModel):
    """What one condition does to the whole collection."""

    kind: Kind
    images: int
    no_value: int = Field(description="Images that it drops for having no date, camera and so on.")
    name: str | None = Field(description="The other search's, for `within` and `not_within`.")
    gone: bool = Field(description="That search was deleted, or its class removed.")


class InScope(BaseModel):
    """What the `scope` leaves."""

    images: int
    of: int = Field(description="The images in the whole collection.")
    no_value: int = Field(description="Images that only the lack of a value keeps out.")
    conditions: list[Leaves]
    outside: int = Field(description="Marked matches, or a sorting's marks, that it leaves out.")
    unmatched_total: int = Field(description="Lines of `paths` that name no image.")
    unmatched: list[str] = Field(description=f"The first {_UNMATCHED_SHOWN}.")

    @classmethod
    def of_search(cls, search: Search) -> Self | None:
        if search.scope.covered is None:
            return None
        return cls.of_scope(search.scope, search.snapshot.usable, search.marked_outside)

    @classmethod
    def of_scope(cls, scope: ResolvedScope, usable: Mask, outside: int = 0) -> Self:
        count, bits = len(usable), np.packbits(usable)  # as every round's answer has these counts
        each, left, possible = [], bits.copy(), bits.copy()
        for condition in scope.conditions:
            meets = bits & condition.meets.bits(count)
            unknown = bits & condition.unknown.bits(count)
            left &= meets
            possible &= meets | unknown
            each.append(
                Leaves(
                    kind=condition.kind,
                    images=_count(meets),
                    no_value=_count(unknown),
                    name=condition.name,
                    gone=condition.gone,
                )
            )
        images = _count(left)
        return cls(
            images=images,
            of=_count(bits),
            no_value=_count(possible) - images,
            conditions=each,
            outside=outside,
            unmatched_total=len(scope.unmatched),
            unmatched=scope.unmatched[:_UNMATCHED_SHOWN],
        )


class Value(BaseModel):
    name: str = Field(description="As a scope takes it.")
    images: int


class Limits(BaseModel):
    """The values that the collection's images have, the most common first."""

    with_value: dict[str, int] = Field(
        description="How many images each of `taken`, `camera`, `rating`, `keyword` and `near` "
        "can go by."
    )
    cameras: list[Value] = Field(description="One that shares its name also has its `#SERIAL`.")
    keywords: list[Value]
    detected: list[Value]


class Limiting(UseCases):
    def get_limits(self, limit: Limit = 100) -> Limits:
        """What there is to limit a search by. Each list has up to `limit` values."""
        database = self._collection.database
        categories = detections.categories(database)
        return Limits(
            with_value={kind: limits.count_with_a_value(database, kind) for kind in _VALUES},
            cameras=_values(_camera_names(limits.cameras(database)), limit),
            keywords=_values(limits.keywords(database), limit),
            detected=_values([(name, images) for name, (images, _) in categories.items()], limit),
        )

    def count_scope(self, scope: Scope) -> InScope:
        """What a scope would leave, be it nothing. This changes nothing."""
        usable, scopes = self._collection.snapshots.current().usable, self._searches.scopes
        return InScope.of_scope(scopes.resolve(scopes.spelt(scope)), usable)

    def place_of(self, picture: Path) -> Place:
        """Where a picture, of the collection or not, was taken."""
        if (row := self._collection.row_of_file(picture)) is not None:
            place = self._catalog.images([row])[0].place
        else:
            try:
                place = gather([Source(picture, xmp_sidecars(picture))]).details.place
            except UnreadableError as error:
                raise UnreadableError(f"{picture}: {error}") from None
        if place is None:
            raise InvalidError(f"{picture} does not say where it was taken.")
        return place


def say_what_is_left(scope: ResolvedScope, usable: Mask) -> None:
    left = InScope.of_scope(scope, usable)
    for each in left.conditions:
        dropped = (
            f", and drops {each.no_value:,} with no {_VALUES[each.kind]}" if each.no_value else ""
        )
        which = _WORDS[each.kind].format(repr(each.name) if each.name else "another search")
        notes.info(
            f"The limit {which} leaves {each.images:,} of {counted(left.of, 'image')}{dropped}."
        )
    if len(left.conditions) > 1:
        notes.info(f"Together they leave {left.images:,}.")
    if left.unmatched:
        lines = counted(left.unmatched_total, "line")
        notes.warning(f"{lines} of the list matched nothing, first {left.unmatched[0]!r}.")


def paths_in(data: bytes) -> list[str]:
    return [line.rstrip("\r\n") for line in lines_of(as_text(data))]


def _camera_names(bodies: list[tuple[str, str | None, int]]) -> list[tuple[str, int]]:
    models: dict[str, list[tuple[str | None, int]]] = {}
    for name, serial, images in bodies:
        models.setdefault(name, []).append((serial, images))
    names = [(name, sum(images for _, images in each)) for name, each in models.items()]
    for name, each in models.items():
        names += [(f"{name} #{serial}", n) for serial, n in each if serial and len(each) > 1]
    return sorted(names, key=lambda named: -named[1])


def _values(counts: list[tuple[str, int]], limit: int) -> list[Value]:
    return [Value(name=name, images=images) for name, images in counts[:limit]]


def _count(bits: NDArray[np.uint8]) -> int:
    return int(np.bitwise_count(bits).sum())
