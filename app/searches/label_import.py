"""Labels from a CSV file. A row that makes no sense refuses the whole file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from ..catalog.naming import NAMING_COLUMNS, Named
from ..constants import MAX_BOXES, MAX_IMPORTED_LABELS, MAX_PATH_LENGTH
from ..errors import InvalidError, TooLargeError
from ..indexing.collection import Collection
from ..spelling import text_read_back
from ..tables import Record, read_table
from .boxes import Boxes, NewBoxes
from .classes import Classes, tidy_name
from .new_labels import NewLabel
from .settings import Label

_COLUMNS = {
    **NAMING_COLUMNS,
    "label": ("label", "labels", "relevant", "relevance", "mark", "answer", "choice", "class"),
    "boxes": ("boxes",),
}
_CLASS_COLUMNS = _COLUMNS | {
    "label": ("class", "class name", "species", "category", "label", "labels", "choice", "answer"),
    "kind": ("label",),  # beside a class, as morelike writes it: relevant, irrelevant or skip
}
_WORDS: dict[Label, tuple[str, ...]] = {
    "relevant": ("relevant", "match", "matches", "yes", "y", "true", "1", "positive", "accept"),
    "irrelevant": (
        *("irrelevant", "not relevant", "not a match", "no match", "no", "n", "false", "0", "-1"),
        *("negative", "reject", "nomatch", "non match"),
    ),
    "skip": ("skip", "skipped", "ignore"),
}
_LABELS = {word: label for label, words in _WORDS.items() for word in words}
_WHOLE_NUMBER = re.compile(r"\+?(-?[01])(?:[.,]0{1,2})?")
_ENDS_IN_LABEL = re.compile(rf"\.\w{{2,5}}[,;|\s] ?(?:{'|'.join(_LABELS)})\Z", re.IGNORECASE)
_NO_VALUE = ("NA", "N/A", "#N/A", "NaN", "nan", "NULL")  # as R, pandas and others write it
_SHOWN = 80
_BOXES: TypeAdapter[Boxes] = TypeAdapter(NewBoxes)


@dataclass(frozen=True)
class Unmatched:
    line: int
    value: str
    reason: str


@dataclass(frozen=True)
class LabelTable:
    labels: list[NewLabel]  # one for each image
    blank: int  # rows without a label, which change nothing
    unmatched: list[Unmatched]


@dataclass(frozen=True)
class _Row:
    line: int
    named: Named
    label: Label | None
    boxes: Boxes | None
    class_name: str | None = None

    @property
    def says(self) -> str | None:
        return repr(self.class_name.casefold()) if self.class_name else self.label


def read_labels(collection: Collection, data: bytes, classes: Classes | None = None) -> LabelTable:
    rows, blank = [], 0
    for row in _read_classes(data, classes) if classes else _read(data):
        if row.label is None:
            blank += 1
            continue
        rows.append(row)
        if len(rows) > MAX_IMPORTED_LABELS:
            raise TooLargeError(f"A file may hold up to {MAX_IMPORTED_LABELS:,} labels.")
    found = collection.find_named([row.named for row in rows])
    by_image: dict[str, _Row] = {}
    unmatched = []
    for row, match in zip(rows, found, strict=True):
        if match.image is None:
            unmatched.append(Unmatched(row.line, row.named.path or row.named.id, match.reason))
        elif (first := by_image.setdefault(match.image, row)).says != row.says:
            raise InvalidError(
                f"Line {first.line} says {first.says} and line {row.line} says {row.says} for "
                f"the same image, {row.named.path[:_SHOWN]!r}. Remove one of them."
            )
        elif first.boxes != row.boxes:
            raise InvalidError(
                f"Lines {first.line} and {row.line} give different boxes for the same image, "
                f"{row.named.path[:_SHOWN]!r}. Put all of its boxes into one cell."
            )
    labels = [
        NewLabel.model_validate(
            {"image": image, "label": row.label, "class": row.class_name, "boxes": row.boxes}
        )
        for image, row in by_image.items()
    ]
    return LabelTable(labels, blank, unmatched)


def _by_column(headings: list[str], places: dict[str, int]) -> dict[str, int]:
    """Where one of morelike's tables says who gave the label, even if its column was renamed."""
    own = [by for by in (f"{headings[places['label']]} by", "by") if by in headings]
    searches = [each.removesuffix(" by") for each in headings if each.endswith(" by")]
    renamed = [f"{s} by" for s in searches if s not in headings and f"{s} confidence" in headings]
    if not own and len(renamed) > 1:
        raise InvalidError(
            f"Both {renamed[0]!r} and {renamed[1]!r} could say who gave the labels. "
            "Rename the right one to 'by'."
        )
    return {"by": headings.index(found[0])} if (found := own or renamed) else {}


def _read(data: bytes) -> Iterator[_Row]:
    first_lines: dict[str, int] = {}
    for record in read_table(data, _COLUMNS, ("path", "label"), _by_column):
        line, cells = record.line, record.cells
        word = " ".join(cells["label"].lower().replace("_", " ").replace("−", "-").split())
        if cells.get("by") == "model":  # in one of morelike's tables: nobody gave that label
            word = ""
        if number := _WHOLE_NUMBER.fullmatch(word):
            word = number[1]
        _check_cells(record)
        if not word and _ENDS_IN_LABEL.search(cells["path"]):
            raise InvalidError(f"Line {line} has no label. Separate its cells as in the header.")
        if word and word not in _LABELS:
            raise InvalidError(
                f"Line {line} has the label {cells['label'][:_SHOWN]!r}. "
                "Use relevant, irrelevant or skip; or yes and no; or 1 and 0. "
                "Classes go into a search that sorts."
            )
        first_lines.setdefault(word, line)
        if word in ("0", "-1") and {"0", "-1"} <= first_lines.keys():
            raise InvalidError(
                f"Line {first_lines['0']} has the label 0 and line {first_lines['-1']} has -1, so "
                "either could mean unlabelled. Use just one of them, for irrelevant."
            )
        label = _LABELS.get(word)
        boxes = _boxes_in(cells.get("boxes"), line) if label == "relevant" else None
        yield _Row(line, Named.in_row(cells), label, boxes)


def _read_classes(data: bytes, classes: Classes) -> Iterator[_Row]:
    """Any word in the class's column is a name, even "skip" or "no"."""
    for record in read_table(data, _CLASS_COLUMNS, ("path", "label"), _by_column):
        line, cells, named = record.line, record.cells, Named.in_row(record.cells)
        _check_cells(record)
        if cells.get("by") == "model":  # in one of morelike's tables: nobody gave that class
            yield _Row(line, named, None, None)
        elif _has_no_class(record, classes):
            kind = "irrelevant" if cells.get("by") == "person" else cells.get("kind", "").lower()
            if kind == "relevant":
                raise InvalidError(f"Line {line} is relevant, but has no class.")
            yield _Row(line, named, _LABELS[kind] if kind in _WORDS else None, None)
        else:
            try:
                name = tidy_name(text_read_back(cells["label"]))
            except ValueError as error:
                raise InvalidError(f"Line {line}: {error}.") from None
            yield _Row(line, named, "relevant", _boxes_in(cells.get("boxes"), line), name)


def _has_no_class(record: Record, classes: Classes) -> bool:
    name, kind = record.cells["label"], record.cells.get("kind")
    if name not in _NO_VALUE or kind == "relevant":
        return not name
    if classes.find(name):
        return kind in _WORDS
    if record.cells.get("by") == "person":
        raise InvalidError(
            f"Line {record.line} has the class {name}. If that is a class, add it first. "
            "If it stands for none of these, leave the cell empty."
        )
    return True


def _check_cells(record: Record) -> None:
    if record.surplus:
        raise InvalidError(
            f"Line {record.line} has more cells than the header. "
            "Put quotes around a path that holds a comma."
        )
    if len(record.cells["path"]) > MAX_PATH_LENGTH:
        raise InvalidError(f"Line {record.line} has a path of over {MAX_PATH_LENGTH:,} characters.")


def _boxes_in(cell: str | None, line: int) -> Boxes | None:
    """An empty cell leaves the stored boxes as they are."""
    try:
        return _BOXES.validate_json(cell) if cell else None
    except ValidationError:
        raise InvalidError(
            f"Line {line} has boxes that cannot be read. Give up to {MAX_BOXES}, in fractions of "
            'the picture, as in [{"x": 0.1, "y": 0.2, "width": 0.5, "height": 0.3}].'
        ) from None
