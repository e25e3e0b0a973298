"""What a search's `scope` means in a collection: which images, and which of their files."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Mask, Rows
from ..catalog.images import Image
from ..errors import InvalidError
from ..indexing.collection import Collection
from ..paths import on_disk
from .conditions import Condition, Recipe, folder_meant, recipes
from .settings import Scope

if TYPE_CHECKING:
    from .combining import Combining

_CONDITIONS_KEPT = 32


@dataclass(frozen=True, eq=False)
class ResolvedScope:
    covered: Mask | None = None  # missing images too; None is the whole collection
    prefix: str = ""  # the folder, with its last slash
    listed: frozenset[str] = frozenset()
    unmatched: list[str] = field(default_factory=list)  # lines of the list that name no image
    conditions: list[Condition] = field(default_factory=list)
    others: Hashable = ()  # the state of the searches that it rests on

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
    """Keeps the latest conditions, so that a change to one works out no other again."""

    def __init__(self, collection: Collection, combining: "Combining") -> None:
        self._collection, self._combining = collection, combining
        self._kept: OrderedDict[Hashable, Condition] = OrderedDict()
        self._lock = threading.Lock()

    def resolve(self, scope: Scope | None) -> ResolvedScope:
        if scope is None:
            return ResolvedScope()
        others = self._combining.state_of(scope.others)  # first, as they may change meanwhile
        wanted = [*recipes(scope, self._collection), *self._combining.recipes(scope)]
        if not (conditions := list(map(self._condition, wanted))):
            return ResolvedScope()
        count = len(self._collection.catalog)
        return ResolvedScope(
            np.logical_and.reduce([condition.meets.mask(count) for condition in conditions]),
            "".join(condition.prefix for condition in conditions),
            frozenset(path for condition in conditions for path in condition.listed),
            [line for condition in conditions for line in condition.unmatched],
            conditions,
            others,
        )

    def stands(self, resolved: ResolvedScope, scope: Scope | None) -> bool:
        """Whether the searches that it rests on are as they were."""
        return scope is None or resolved.others == self._combining.state_of(scope.others)

    def spelt(self, scope: Scope) -> Scope:
        """With its folder as the collection spells it, and other searches by their ids."""
        folder = folder_meant(scope, self._collection)
        return self._combining.checked(scope).model_copy(update={"folder": folder or None})

    def checked(self, scope: Scope | None) -> Scope | None:
        """Spell a scope, and refuse one that leaves nothing."""
        if scope is None:
            return None
        collection, scope = self._collection, self.spelt(scope)
        folder = on_disk(collection.root, scope.folder or "")
        if collection.status.state == "indexing" and folder.is_dir():
            return scope  # what it names may be about to be read
        present, resolved = collection.catalog.present(), self.resolve(scope)
        if resolved.covered is None:
            return None
        for condition in resolved.conditions:
            if not present[condition.meets.mask(len(present))].any():
                raise InvalidError(condition.refusal)
        if not resolved.narrow(present).any():
            raise InvalidError(
                "No picture is within all of these limits at once. Lift one of them."
            )
        return scope

    def _condition(self, recipe: Recipe) -> Condition:
        latest = self._collection.snapshots.latest
        key = (recipe[0], latest and latest.revision)
        with self._lock:
            found = self._kept.get(key)
        found = found or recipe[1]()
        with self._lock:
            self._kept[key] = found
            self._kept.move_to_end(key)
            if len(self._kept) > _CONDITIONS_KEPT:
                self._kept.popitem(last=False)
        return found
