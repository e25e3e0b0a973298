"""What a search's `scope` means in a collection: which images, and which of their files."""

from dataclasses import dataclass, field, replace
from datetime import date
from difflib import get_close_matches

import numpy as np

from .. import wording
from ..arrays import Mask, Rows
from ..catalog.images import Image
from ..catalog.naming import Named
from ..errors import InvalidError
from ..indexing.collection import Collection
from ..paths import on_disk
from .settings import Scope

_SHOWN = 80


@dataclass(frozen=True, eq=False)
class ResolvedScope:
    covered: Mask | None = None  # missing images too; None is the whole collection
    prefix: str = ""  # the folder, with its last slash
    listed: frozenset[str] = frozenset()
    unmatched: list[str] = field(default_factory=list)  # lines of the list that name no image

    def covers(self, rows: Rows) -> Mask:
        if self.covered is None:
            return np.ones(len(rows), dtype=bool)
        inside = rows < len(self.covered)
        inside[inside] = self.covered[rows[inside]]
        return inside

    def narrow(self, usable: Mask) -> Mask:
        return usable if self.covered is None else usable & self.covered[: len(usable)]

    def shown(self, image: Image) -> Image:
        """Return an image with just its files in the folder, and one that was listed first."""
        if self.covered is None or not (image.copies or image.companions):
            return image
        inside = image.having(lambda path: path.startswith(self.prefix)) or image
        first, *copies = sorted([inside.path, *inside.copies], key=lambda p: p not in self.listed)
        return replace(inside, path=first, copies=copies)


class Scopes:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        # A search is opened right after its scope was checked.
        self._just_checked: tuple[Scope, int, ResolvedScope] | None = None

    def resolve(self, scope: Scope | None) -> ResolvedScope:
        if scope is None:
            return ResolvedScope()
        checked, self._just_checked = self._just_checked, None
        if checked and checked[:2] == (scope, self._revision):
            return checked[2]
        return self._resolved(_conditions(scope, self._collection))

    def checked(self, scope: Scope | None) -> Scope | None:
        """Refuse a scope that names nothing, and spell its folder as the collection does."""
        if scope is None:
            return None
        collection, revision = self._collection, self._revision
        folder = _folder(scope, collection)
        scope = scope.model_copy(update={"folder": folder or None})
        if collection.status.state == "indexing" and on_disk(collection.root, folder).is_dir():
            return scope  # what it names may be about to be read
        if not (conditions := _conditions(scope, collection)):
            return None
        present = collection.catalog.present()
        for condition in conditions:
            if not present[_meeting([condition], len(present))].any():
                raise InvalidError(condition.refusal)
        if not present[_meeting(conditions, len(present))].any():
            raise InvalidError(
                "No picture is within all of these limits at once. Lift one of them."
            )
        self._just_checked = scope, revision, self._resolved(conditions)
        return scope

    @property
    def _revision(self) -> int:
        latest = self._collection.snapshots.latest
        return latest.revision if latest else 0

    def _resolved(self, conditions: list["_Condition"]) -> ResolvedScope:
        if not conditions:
            return ResolvedScope()
        return ResolvedScope(
            _meeting(conditions, len(self._collection.catalog)),
            "".join(condition.prefix for condition in conditions),
            frozenset(path for condition in conditions for path in condition.listed),
            [line for condition in conditions for line in condition.unmatched],
        )


@dataclass(frozen=True, eq=False)
class _Condition:
    rows: Rows
    refusal: str  # for when it has none
    prefix: str = ""
    listed: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)


def _meeting(conditions: list[_Condition], count: int) -> Mask:
    """Which of the first `count` rows meet them all."""
    covered = np.ones(count, dtype=bool)
    for condition in conditions:
        meets = np.zeros(count, dtype=bool)
        meets[condition.rows[condition.rows < count]] = True
        covered &= meets
    return covered


def _conditions(scope: Scope, collection: Collection) -> list[_Condition]:
    conditions = []
    if folder := _folder(scope, collection):
        conditions.append(_in_folder(folder, collection))
    if scope.taken_from or scope.taken_to:
        conditions.append(_in_days(scope.taken_from, scope.taken_to, collection))
    if scope.paths is not None:
        conditions.append(_in_list([line for line in scope.paths if line.strip()], collection))
    return conditions


def _folder(scope: Scope, collection: Collection) -> str:
    """Return the one folder that is meant, or else what was typed."""
    typed = scope.folder or ""
    fitting = collection.find_folders(typed)
    return fitting[0] if len(fitting) == 1 else typed.rstrip("/")


def _in_folder(folder: str, collection: Collection) -> _Condition:
    catalog = collection.catalog
    rows = np.concatenate([catalog.rows_under(folder), catalog.rows_missing_from(folder)])
    refusal = f"The collection has no folder {folder[:_SHOWN]!r} with pictures in it."
    if not len(rows):
        beside = catalog.subfolders(folder.rpartition("/")[0])
        if near := collection.find_folders(folder) or get_close_matches(folder[:_SHOWN], beside):
            refusal += f" Did you mean {' or '.join(map(repr, near[:2]))}?"
    return _Condition(rows, refusal, prefix=f"{folder.strip('/')}/")


def _in_days(first: date | None, last: date | None, collection: Collection) -> _Condition:
    days = ((first or date.min).isoformat(), (last or date.max).isoformat())
    words = f"on or after {first}" if first else f"on or before {last}"
    words = f"between {first} and {last}" if first and last else words
    return _Condition(collection.catalog.rows_taken(*days), f"No picture was taken {words}.")


def _in_list(lines: list[str], collection: Collection) -> _Condition:
    matches = collection.find_named([Named(line, "") for line in lines])
    rows = collection.catalog.rows_of([match.image for match in matches if match.image])
    refusal = "The list of paths is empty."
    if lines:
        refusal = (
            f"The list of {wording.counted(len(lines), 'path')} names no picture of this "
            f"collection. The first is {lines[0][:_SHOWN]!r}."
        )
    return _Condition(
        np.fromiter(rows.values(), np.int64),
        refusal,
        listed=[match.path for match in matches if match.image],
        unmatched=[line for line, match in zip(lines, matches, strict=True) if not match.image],
    )
