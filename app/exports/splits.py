"""A search's splits: which images belong together, and the split that each was once given."""

import json
import re
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import scipy
import xxhash
from pydantic import BaseModel, ConfigDict, Field, field_validator

from ..arrays import Mask, Rows
from ..catalog.splits import Together, paths_by_row, store_splits, stored_splits, ties, ties_by
from ..errors import ConflictError
from ..indexing.collection import Collection
from .class_tables import Column
from .splitting import NO_SPLIT, SPLITS, TEST, deal

_SHARES = re.compile(r"(\d*\.?\d+)%?[ /,:]+(\d*\.?\d+)%?[ /,:]+(\d*\.?\d+)%?")
_LEAKS = "a duplicate, or another picture of its group, is in an earlier split"
_UNMARKED = "its group is in the test split, and nobody has marked it"


class Recipe(BaseModel):
    """How to split. A search remembers the splits of each recipe that it was exported with."""

    model_config = ConfigDict(extra="forbid")

    split: Annotated[str, Field(max_length=80)] = Field(
        default="70/15/15", description="The shares of train, validation and test."
    )
    seed: int = Field(default=0, ge=0, lt=2**63)
    together: Together | None = Field(default=None, description="Keep each of these in one split.")
    test_marked: bool = Field(default=False, description="Test only on a person's labels.")

    @field_validator("split", mode="before")
    @classmethod
    def _as_text(cls, shares: object) -> object:
        return "/".join(map(str, shares)) if isinstance(shares, list | tuple) else shares

    @field_validator("split")
    @classmethod
    def _three_shares(cls, text: str) -> str:
        found = _SHARES.fullmatch(text.strip())
        given = [float(share) for share in found.groups()] if found else []
        is_whole = any(abs(sum(given) / whole - 1) <= 0.011 for whole in (1, 100))
        if not is_whole or not (shares := [round(100 * n / sum(given), 4) for n in given])[0]:
            raise ValueError("give three shares that add up to 100, such as 70/15/15 or 80/0/20")
        return "/".join(f"{share:g}" for share in shares)

    @property
    def shares(self) -> list[float]:
        return [float(share) for share in self.split.split("/")]

    @property
    def key(self) -> str:
        return json.dumps([self.split, self.seed, self.together, self.test_marked])


@dataclass(frozen=True)
class Dealt:
    """For each of some rows."""

    splits: Rows
    left_out: Mask
    leaks: Mask  # why it is: its group is in another split
    groups: Rows

    @property
    def split_column(self) -> Column:
        return Column((*SPLITS, None), np.where(self.left_out, NO_SPLIT, self.splits))

    @property
    def reason_column(self) -> Column:
        return Column((None, _UNMARKED, _LEAKS), self.left_out.astype(np.int64) + self.leaks)

    def names(self) -> list[str | None]:
        return self.split_column.cells()


def split_rows(
    collection: Collection,
    search_id: str,
    recipe: Recipe,
    rows: Rows,
    classes: Rows,
    by_person: Mask,
    keep: bool,
) -> Dealt:
    """Deal rows with classes from 0 up, and `keep` that for good. Compare duplicates first."""
    database, count = collection.database, len(collection.catalog)
    groups = _groups(collection, recipe.together, count)
    # By path, so that the same folder gives the same splits on any machine.
    paths = paths_by_row(database)
    luck = np.fromiter(
        (xxhash.xxh3_64_intdigest(p.encode(), recipe.seed) for p in paths), np.uint64
    )
    order = np.argsort(luck[rows])
    back = np.argsort(order)
    may_test = by_person[order] if recipe.test_marked else None
    while True:
        earlier = stored_splits(database, search_id, recipe.key, count)
        dealt = deal(groups, earlier, rows[order], classes[order], recipe.shares, may_test)
        splits, left_out = dealt[0][back], dealt[1][back]
        if not keep or _kept(collection, search_id, recipe, earlier, rows, splits):
            unmarked = recipe.test_marked & (splits == TEST) & ~by_person
            return Dealt(splits, left_out, left_out & ~unmarked, groups[rows])


def _kept(
    collection: Collection, search_id: str, recipe: Recipe, earlier: Rows, rows: Rows, splits: Rows
) -> bool:
    """False if another export came first."""
    database = collection.database
    if np.array_equal(earlier[rows], splits):
        return True
    with database.transaction():
        stored = stored_splits(database, search_id, recipe.key, len(collection.catalog))
        if not np.array_equal(stored[: len(earlier)], earlier):
            return False
        stored[rows] = splits
        store_splits(database, search_id, recipe.key, stored)
    return True


def _groups(collection: Collection, together: Together | None, count: int) -> Rows:
    """An image that is not exported still ties its neighbours together."""
    pairs = ties(collection.database)
    if together:
        if not len(further := ties_by(collection.database, together)):
            raise ConflictError("No picture names its camera. Keep each folder together instead.")
        pairs = np.vstack([pairs, further])
    pairs = pairs[(pairs < count).all(axis=1)]
    graph = scipy.sparse.coo_array((np.ones(len(pairs), bool), pairs.T), shape=(count, count))
    groups: Rows = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    return groups
