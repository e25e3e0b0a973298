"""Handing over: training sets with splits, and one table of several searches."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from ..constants import MAX_JOINED_SEARCHES
from ..errors import ConflictError, IncompleteError, InvalidError
from ..exports.archive import as_zip
from ..exports.class_exports import say_whose_classes
from ..exports.class_tables import Table, class_table, joined_table
from ..exports.classes import Classes, every_class, names_of
from ..exports.datasets import Dataset, DatasetCounts, DatasetOptions, Together
from ..exports.destination import Destination, writing
from ..exports.failures import name_missing
from ..exports.folders import refuse_inside_collection
from ..exports.formats import PLACINGS, Format
from ..progress import Report
from ..searches.search import Search
from ..wording import notes
from .shapes import EVERY, UseCases
from .status import say_what_was_skipped

__all__ = [
    "DatasetCounts",
    "DatasetOptions",
    "HandingOver",
    "Placing",
    "Together",
    "dataset_destination",
]

Placing = Literal["copies", "symlinks", "hardlinks"]


def dataset_destination(output: Path, placing: str) -> Destination:
    """A ZIP or a CSV file by its ending, and otherwise a folder."""
    if placing not in PLACINGS:
        raise InvalidError(f"Files are placed as {', '.join(PLACINGS)}; not as {placing!r}.")
    form = {".zip": Format.ZIP, ".csv": Format.CSV}.get(output.suffix.lower())
    if form and placing != Format.COPIES:
        raise InvalidError(f"Only a folder can hold {placing}.")
    return Destination(form or Format(placing), output)


class HandingOver(UseCases):
    def count_dataset(self, search_id: str, options: DatasetOptions) -> DatasetCounts:
        return self._dataset(search_id, options, keep=False).counts()

    def stream_dataset(
        self, search_id: str, options: DatasetOptions, form: Format
    ) -> tuple[str, Iterator[bytes]]:
        """Return the search's title, and a ZIP or only its table."""
        dataset = self._dataset(search_id, options, keep=True)
        title = f"{self._searches.store.get(search_id).settings.title} dataset"
        if form is Format.CSV:
            return title, dataset.table().as_csv()
        return title, as_zip(dataset.bundle(), self._collection.pictures)

    def write_dataset(
        self, search_id: str, options: DatasetOptions, to: Destination, report: Report
    ) -> DatasetCounts:
        """Raises IncompleteError after writing, if files are lacking."""
        if to.output and to.fills_folder:
            refuse_inside_collection(to.output, self._collection)
        dataset, collection = self._dataset(search_id, options, True, report), self._collection
        counts = dataset.counts()
        say_whose_classes(dataset.exported)
        notes.info(f"Train: {counts.train:,}. Val: {counts.val:,}. Test: {counts.test:,}.")
        say_what_was_skipped(collection)
        for warning in counts.warnings:
            notes.warning(warning)
        with writing(to.output) as left_out:
            if to.fills_folder:
                to.fill(dataset.bundle(), to.form, collection, left_out)
            elif to.form is Format.ZIP:
                to.write_file(as_zip(dataset.bundle(), collection.pictures, left_out))
            else:
                name_missing(dataset.classes.missing, left_out)
                to.write_file(dataset.table().as_csv())
        self._require_whole([] if options.marked else [self._searches.open(search_id)])
        return counts

    def list_classes(self, search_id: str) -> list[dict[str, Any]]:
        search, collection = self._searches.open(search_id), self._collection
        known = every_class(search, collection)
        classes = Classes.on_disk(names_of(search), known, collection, search.scope)
        return list(class_table(classes).records())

    def joined(self, search_ids: Sequence[str]) -> Table:
        return joined_table(self._open(search_ids), self._collection)

    def write_joined(self, search_ids: Sequence[str], to: Destination) -> None:
        if to.form not in (Format.CSV, Format.JSON):
            raise InvalidError("A table is written as .csv or .json.")
        searches = self._open(search_ids)
        table = joined_table(searches, self._collection)
        with writing(to.output) as left_out:
            name_missing(sorted(table.files.missing.values()), left_out)
            to.write_file(table.as_csv() if to.form is Format.CSV else table.as_json())
        self._require_whole(searches)

    def _open(self, search_ids: Sequence[str]) -> list[Search]:
        """With none, every search, the least recently changed first."""
        wanted = list(dict.fromkeys(search_ids)) or self._searches.store.page(EVERY, 0)[0][::-1]
        if not wanted:
            raise ConflictError("This folder has no search yet.")
        if len(wanted) > MAX_JOINED_SEARCHES:
            raise InvalidError(f"A table joins up to {MAX_JOINED_SEARCHES} searches. Name fewer.")
        return [self._searches.open(search_id) for search_id in wanted]

    def _dataset(
        self, search_id: str, options: DatasetOptions, keep: bool, report: Report = lambda _: None
    ) -> Dataset:
        search, collection = self._searches.open(search_id), self._collection
        if collection.database.fact("bursts_due") and collection.status.state == "indexing":
            raise ConflictError("The folder is still being read, so its bursts are not known yet.")
        collection.supervisor.duplicates.finish(report)
        dataset = Dataset.of(search, collection, options, keep)
        if keep and not len(dataset.exported.of):
            raise ConflictError("No picture has a class yet, or none that these options leave.")
        return dataset

    def _require_whole(self, searches: Sequence[Search]) -> None:
        if shortfall := next(filter(None, map(self._searches.shortfall, searches)), None):
            raise IncompleteError(f"Some pictures have no class yet. {shortfall}")
