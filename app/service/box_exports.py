"""Taking boxes away, from one search or several."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from ..catalog.splits import Together
from ..constants import MAX_BOX_SEARCHES
from ..errors import ConflictError, IncompleteError, InvalidError
from ..exports.box_files import BoxFormat, box_files
from ..exports.box_sets import BoxSet, box_set, split
from ..exports.destination import writing
from ..exports.folders import refuse_inside_collection, require_unused, write_new
from ..exports.generated import Files, files_as_zip, fill_with
from ..exports.splits import Recipe
from ..exports.splitting import SPLITS
from ..progress import Report
from ..scanning.packages import refuse_inside_package
from ..searches.settings import ImageId, Input, Text
from ..validation import parsed
from ..wording import counted, notes
from .shapes import UseCases

__all__ = ["BoxChoice", "BoxCounts", "BoxExporting", "BoxFormat"]

_YOLO_SPLIT = "80/20/0"


class BoxChoice(Input):
    search: list[ImageId] = Field(
        min_length=1, max_length=MAX_BOX_SEARCHES, description="Each is a class, by its name."
    )
    format: BoxFormat = "coco"
    split: Text | None = Field(
        default=None,
        description=f"Shares of train, val and test. Default: {_YOLO_SPLIT} for YOLO, else none.",
    )
    together: Together | None = Field(default=None, description="Keep each of these in one split.")
    marked: bool = Field(default=False, description="Only on the images marked relevant.")
    imported: bool = Field(default=True, description="A detector's, where nobody drew one.")
    proposed: bool = Field(default=False, description="The learner's coarse region, where none is.")


class BoxClass(BaseModel):
    name: str
    searches: list[str]
    boxes: int
    category: str | None = Field(description="The detector's, whose boxes it takes. `*` is any.")


class BoxCounts(BaseModel):
    images: int
    boxes: int
    drawn: int
    confirmed: int
    imported: int
    proposed: int
    predicted: int = Field(description="Boxes on matches that nobody has marked.")
    classes: list[BoxClass]
    splits: dict[str, int] = Field(description="The images in each, if the set is split.")
    leaking: int = Field(description="Images left out, as a duplicate is in another split.")
    unboxed: int = Field(description="Matches that have no box, once for each search.")
    disputed: int = Field(description="Boxes that are left out, since two classes claim them.")
    missing: int = Field(description="Matches that are left out, since their files are gone.")
    reachable: bool


class BoxExporting(UseCases):
    def count_boxes(self, choice: BoxChoice) -> BoxCounts:
        return _counts(self._set(choice, keep=False))

    def stream(self, choice: BoxChoice) -> tuple[str, Iterator[bytes]]:
        """Return a title, and a ZIP file."""
        found = self._set(choice, keep=True)
        return " ".join(found.categories), files_as_zip(self._files(found, choice.format))

    def write(self, choice: BoxChoice, output: Path, report: Report = lambda _: None) -> BoxCounts:
        """To a new folder or ZIP file. Raises IncompleteError after writing, if any is lacking."""
        refuse_inside_package(output)
        if output.suffix.lower() in (".json", ".yaml", ".txt"):
            raise InvalidError("Boxes go out with their pictures. Name a new folder, or a .zip.")
        is_zip = output.suffix.lower() == ".zip"
        with writing(output) as left_out:
            if is_zip and output.exists():
                raise ConflictError(f"{output} exists already. Nothing is ever overwritten.")
            require_unused(output)
            if not is_zip:
                refuse_inside_collection(output, self._collection)
            # Asked first, since the model may finish while the pictures are written.
            searches = [] if choice.marked else map(self._searches.open, choice.search)
            shortfall = next(filter(None, map(self._searches.shortfall, searches)), None)
            found = self._set(choice, True, report)
            files, counts = self._files(found, choice.format), _counts(found)
            _describe(counts)
            if is_zip:
                write_new(output, files_as_zip(files, left_out))
            else:
                fill_with(output, files, left_out)
            notes.info(f"Wrote {output}.")
        if shortfall:
            raise IncompleteError.of_matches(shortfall)
        return counts

    def _set(self, choice: BoxChoice, keep: bool, report: Report = lambda _: None) -> BoxSet:
        """With `keep`, each image stays in its split in later exports."""
        collection, shares = self._collection, choice.split
        shares = shares or (_YOLO_SPLIT if choice.format == "yolo" or choice.together else None)
        recipe = parsed(Recipe, split=shares, together=choice.together) if shares else None
        searches = [self._searches.open(each) for each in dict.fromkeys(choice.search)]
        found = box_set(searches, collection, choice.marked, choice.imported, choice.proposed)
        if recipe and found.boxes:
            may_write = not collection.database.is_read_only  # a backup is left as it is
            if may_write and any(recipe.shares[1:]):
                collection.supervisor.duplicates.finish(report)
            split(found, collection, choice.search[0], recipe, keep and may_write)
        return found

    def _files(self, found: BoxSet, form: BoxFormat) -> Files:
        if not found.boxes:
            raise ConflictError(
                "No match has a box. Draw some, import a detector's, or ask for the proposed ones."
            )
        if not found.reachable:
            raise ConflictError("The folder is out of reach, so no picture can be exported.")
        return partial(box_files, found, form, self._collection)


def _counts(found: BoxSet) -> BoxCounts:
    boxes = [box for some in found.boxes.values() for box in some]
    sources, names = Counter(box.source for box in boxes), Counter(box.name for box in boxes)
    return BoxCounts(
        images=len(found.boxes),
        boxes=len(boxes),
        drawn=sources["drawn"],
        confirmed=sources["confirmed"],
        imported=sources["imported"],
        proposed=sources["proposed"],
        predicted=sum(not box.marked for box in boxes),
        classes=[
            BoxClass(name=name, searches=found.searches[name], boxes=names[name], category=category)
            for name, category in found.categories.items()
        ],
        splits=Counter(found.splits.values()),
        leaking=found.leaking,
        unboxed=found.unboxed,
        disputed=found.disputed,
        missing=len(found.missing),
        reachable=found.reachable,
    )


def _describe(counts: BoxCounts) -> None:
    notes.info(
        f"Boxes: {counts.boxes:,}, on {counted(counts.images, 'image')}. Drawn: {counts.drawn:,}. "
        f"Confirmed: {counts.confirmed:,}. Imported: {counts.imported:,}. "
        f"Proposed: {counts.proposed:,}."
    )
    for each in counts.classes:
        taken = f", with the detector's {each.category!r}" if each.category else ""
        notes.info(f"  {each.name}: {each.boxes:,}{taken}")
    if counts.splits:
        notes.info(" ".join(f"{name.title()}: {counts.splits.get(name, 0):,}." for name in SPLITS))
    for number, words in (
        (counts.leaking, "Images left out, since a duplicate is in another split"),
        (counts.predicted, "Boxes on matches that the model chose, and nobody marked"),
        (counts.unboxed, "Matches without a box"),
        (counts.disputed, "Boxes left out, since two classes claim them"),
    ):
        if number:
            notes.warning(f"{words}: {number:,}.")
