"""A training set: the images that have a class, each in its split."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from ..catalog.splits import Together
from ..indexing.collection import Collection
from ..learning.sorting.verdicts import NONE
from ..searches.classes import NONE_OF_THESE
from ..searches.search import Search
from ..wording import counted
from .bundles import Bundle
from .class_folders import folder_names, split_bundle
from .class_tables import Table, class_table
from .classes import Classes, every_class, names_of
from .contradictions import copies_that_differ, filed_under_several, naming
from .duplicates import Group, duplicate_files
from .splits import Dealt, Recipe, split_rows
from .splitting import SPLITS

__all__ = ["Dataset", "DatasetCounts", "DatasetOptions", "Together"]

_OFF_BY = 10  # points of a share that are worth a word


class DatasetOptions(Recipe):
    marked: bool = Field(default=False, description="Only the images that a person marked.")
    min_confidence: float = Field(default=0, ge=0, le=1, description="Of the model's classes.")
    with_none: bool = Field(default=False, description="Make a class of none of these.")


class SplitCounts(BaseModel):
    train: int
    val: int
    test: int


class ClassSplits(SplitCounts):
    name: str
    folder: str


class DatasetCounts(SplitCounts):
    classes: list[ClassSplits]
    marked: int
    predicted: int
    expected_wrong: float
    left_out: int = Field(description="To keep the splits clean. The table says why for each.")
    missing: int
    warnings: list[str]


@dataclass(frozen=True)
class Dataset:
    classes: Classes
    dealt: Dealt
    options: DatasetOptions
    doubted: int  # of the labels in it
    duplicates: list[Group]
    disputed: list[str]  # left out: the model's guess is no answer where a person gave two

    @classmethod
    def of(
        cls, search: Search, collection: Collection, options: DatasetOptions, keep: bool
    ) -> "Dataset":
        known, names = every_class(search, collection, options.marked), names_of(search)
        wanted = known.classes >= (NONE if options.with_none else 0)
        known = known[wanted & (known.confidence >= np.float32(options.min_confidence))]
        duplicates = duplicate_files(collection)
        filed = filed_under_several(search, duplicates)
        is_disputed = np.isin(known.rows, list(filed))
        disputed, known = [filed[row] for row in known.rows[is_disputed]], known[~is_disputed]
        classes = Classes.on_disk(names, known, collection, search.scope)
        rows, places = classes.of.rows, classes.of.classes % (len(names) + 1)
        dealt = split_rows(
            collection, search.record.id, options, rows, places, classes.of.by_person, keep
        )
        doubted = np.isin(search.doubts()[0], rows[~dealt.left_out])
        return cls(classes, dealt, options, int(doubted.sum()), duplicates, sorted(disputed))

    @property
    def exported(self) -> Classes:
        return self.classes.only(~self.dealt.left_out)

    def bundle(self) -> Bundle:
        return split_bundle(self.classes, self.dealt.split_column, self.dealt.reason_column)

    def table(self) -> Table:
        dealt = self.dealt
        return class_table(self.classes, split=dealt.split_column, left_out=dealt.reason_column)

    def counts(self) -> DatasetCounts:
        names, kept = [*self.classes.names, NONE_OF_THESE], self.exported.of
        tally = np.zeros((len(names), len(SPLITS)), np.int64)
        np.add.at(tally, (kept.classes, self.dealt.splits[~self.dealt.left_out]), 1)
        classes = [
            ClassSplits(name=name, folder=folder, train=train, val=val, test=test)
            for name, folder, (train, val, test) in zip(
                names, folder_names(self.classes.names), tally.tolist(), strict=True
            )
            if train or val or test
        ]
        marked, totals = int(kept.by_person.sum()), tally.sum(axis=0).tolist()
        return DatasetCounts(
            **dict(zip(SPLITS, totals, strict=True)),
            classes=classes,
            marked=marked,
            predicted=len(kept) - marked,
            expected_wrong=self.exported.expected_wrong,
            left_out=int(self.dealt.left_out.sum()),
            missing=len(self.classes.missing),
            warnings=self._warnings(classes, totals) if len(kept) else [],
        )

    def _warnings(self, classes: list[ClassSplits], totals: list[int]) -> list[str]:
        warnings, dealt, shares = [], self.dealt, self.options.shares
        if self.doubted:
            warnings.append(
                f"Your labels that are probably wrong, and worth a review: {self.doubted:,}."
            )
        warnings += naming(
            "Left out until you mark them, since they lie in several classes' folders",
            self.disputed,
        )
        warnings += naming(
            "Pictures whose edited copies have different classes",
            copies_that_differ(self.exported, self.duplicates),
        )
        sizes = dict(zip(SPLITS, totals, strict=True))
        empty = (split for split, share in zip(SPLITS, shares, strict=True) if share)
        warnings += [f"The {split} split is empty." for split in empty if not sizes[split]]
        warnings += _about_lacking(classes, [split for split in SPLITS if sizes[split]])
        largest = int(np.bincount(dealt.groups).max())
        if np.abs(100 * np.divide(totals, sum(totals)) - shares).max() > _OFF_BY and largest > 1:
            warnings.append(
                "The shares cannot be met. The pictures that stay together form "
                f"{counted(len(np.unique(dealt.groups)), 'group')}, the largest of {largest:,}."
            )
        if leaks := int(dealt.leaks.sum()):
            warnings.append(f"Left out, since new pictures tie them to another split: {leaks:,}.")
        if unmarked := int(dealt.left_out.sum()) - leaks:
            warnings.append(
                f"Left out, since they belong with test pictures and are unmarked: {unmarked:,}."
            )
        return warnings


def _about_lacking(classes: list[ClassSplits], splits: list[str]) -> list[str]:
    names = defaultdict[str, list[str]](list)
    for each in classes:
        if lacking := " or ".join(split for split in splits if not getattr(each, split)):
            names[lacking].append(f"“{each.name}”")
    if not names:
        return []
    return [
        *(f"No picture in {lacking}: {', '.join(some)}." for lacking, some in names.items()),
        "Such a class keeps its pictures in the other splits, and gets an empty folder, so that "
        "every split numbers the classes alike. torchvision's ImageFolder then needs "
        "allow_empty=True.",
    ]
