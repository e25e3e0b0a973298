"""Batches to label, and the labels given."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, Field

from ..constants import MAX_LABELS_PER_REQUEST, MAX_PAGE_SIZE
from ..errors import InvalidError, MorelikeError
from ..searches.boxes import Box, Boxes, LabelBox
from ..searches.classes import Classes
from ..searches.label_import import Unmatched, read_labels
from ..searches.labels import LoggedRound, Source, clock
from ..searches.new_labels import NewLabel
from ..searches.search import Search
from ..searches.settings import Input, Key, Label, SearchSettings
from ..searches.sorting import Sorting
from .searches import SearchState, Start
from .shapes import ClassOf, Image, Limit, Offset, Page, Proposed, UseCases
from .sorted_items import DoubtedClasses, SortingBatch, batch_of, doubts_of
from .sorting import as_sorting

__all__ = ["Box", "Imported", "Label", "LabelBox", "Labelling", "NewLabel", "NewLabels", "clock"]

_MESSAGE = Field(description="What it did to the classes, if anything.")


class BatchImage(Image):
    box: Proposed
    burst: list[Image] = Field(description="Its unmarked near-identical shots.")


class Batch(BaseModel):
    items: list[BatchImage]
    round: int


class NewLabels(Input):
    labels: list[NewLabel] = Field(max_length=MAX_LABELS_PER_REQUEST)
    key: Key = None
    source: Literal["batch", "audit", "review"] = Field(
        default="batch", description="A drawn line keeps its images through audits and reviews."
    )


class Labelled(SearchState):
    made_round: int | None = Field(description="The id of the round that this `key` made.")
    superseded: list[str] = Field(description="The images that kept a newer label, or newer boxes.")
    turned: list[str] = Field(description="Those of them whose boxes were for an older `version`.")
    merged: list[str] = Field(description="The images whose boxes were also edited elsewhere.")


class CurrentLabel(BaseModel):
    image: str
    label: Label
    class_name: ClassOf
    boxes: Boxes
    round: int
    made_at: float = Field(description="0 if it was only passed over.")
    path: str
    missing: bool
    width: int | None
    height: int | None
    taken_at: str | None
    version: int


class Redo(Input):
    round_id: int | None = Field(default=None, description="Act only if it is this round's turn.")
    key: Key = None


class Undo(Redo):
    round: int | None = Field(default=None, description="Undo only if this many rounds stand.")


class RoundImage(Image):
    box: Proposed = Field(description="In an undone batch, the region that matches now.")


class RoundLabel(BaseModel):
    image: RoundImage
    label: Label | None
    class_name: ClassOf
    boxes: Boxes


class Undone(BaseModel):
    session: SearchState
    source: Source
    undone: list[RoundLabel]
    message: str | None = _MESSAGE


class Redone(BaseModel):
    session: SearchState
    source: Source
    redone: list[RoundLabel]
    message: str | None = _MESSAGE


class Doubted(Image):
    label: Label
    boxes: Boxes
    doubt: float


class Doubts(Page[Doubted]):
    pass


class Imported(BaseModel):
    imported: int = Field(description="Images that now have the file's label.")
    changed: int = Field(description="Those of them that had another label before, or none.")
    made_round: int | None = Field(description="The id by which to undo the import.")
    blank: int = Field(description="Rows without a label, which change nothing.")
    unmatched: list[Unmatched] = Field(description=f"By REST, the first {MAX_PAGE_SIZE:,}.")
    unmatched_total: int
    search: str


class Labelling(UseCases):
    def get_batch(self, search_id: str) -> Batch | SortingBatch:
        """The images to label next. Unchanged until the labels, settings or collection change."""
        search, items = self._searches.open(search_id), []
        if isinstance(search, Sorting):
            return batch_of(search)
        rows = search.batch()
        for image, box in zip(search.images(rows), search.proposed(rows), strict=True):
            shots = [row for row in search.other_shots(image.row) if row not in search.labels]
            burst = [Image.of(shot) for shot in search.images(shots)]
            items.append(BatchImage.of(image, box=box, burst=burst))
        return Batch(items=items, round=search.record.round)

    def add_labels(self, search_id: str, body: NewLabels) -> Labelled:
        """Label any images: all or nothing, safe to retry, and on disk before the answer."""
        searches = self._searches
        applied = searches.labels.apply(search_id, body.labels, body.key, body.source)
        # Without a key a repeat cannot be told from the first request, and is answered alike.
        made_round = None if body.key is None else applied.made_round
        search = searches.open(search_id)
        lists = {name: getattr(applied, name) for name in ("superseded", "turned", "merged")}
        return Labelled.of(searches, search, made_round=made_round, **lists)

    def list_labels(
        self,
        search_id: str,
        limit: Limit = 100,
        offset: Offset = 0,
        label: Label | None = None,
        image: list[str] | None = None,
        class_name: str | None = None,
        taken_for: str | None = None,
    ) -> Page[CurrentLabel]:
        """The current label of each labelled image, the newest first."""
        search = self._searches.open(search_id)
        labelled = [entry for entry in search.labelled if label in (None, entry.label)]
        if class_name is not None or taken_for is not None:
            wanted = as_sorting(search).rows_given(class_name, taken_for)
            labelled = [entry for entry in labelled if entry.row in wanted]
        if image:
            rows = set(self._catalog.rows_of(image).values())
            labelled = [entry for entry in labelled if entry.row in rows]
        shown = labelled[offset : offset + limit]
        images = self._catalog.images(entry.row for entry in shown)
        times = self._searches.labels.times(search_id, (each.id for each in images))
        items = [
            CurrentLabel(
                **vars(i),
                image=i.id,
                label=e.label,
                class_name=e.class_name,
                boxes=e.boxes,
                round=e.round,
                made_at=times.get(i.id, 0),
            )
            for e, i in zip(shown, images, strict=True)
        ]
        return Page(items=items, total=len(labelled))

    def import_labels(
        self,
        target: str | SearchSettings,
        data: bytes,
        key: str | None = None,
        strict: bool = False,
    ) -> Imported:
        """Take a CSV file with the columns `path` and `label`. It is one round, to undo.

        Settings as the `target` start a new search. `strict` refuses a file that names no image.
        """
        store = self._searches.store
        if isinstance(target, str):
            classes = store.get(target).classes
        else:
            names = target.classes if isinstance(target, Start) else None
            classes = Classes().including(names) if names is not None else None
        table = read_labels(self._collection, data, classes)
        if strict and table.unmatched and not table.labels:
            first = table.unmatched[0]
            raise InvalidError(
                f"No row names an image of this folder, so nothing was imported. "
                f"Line {first.line}, {first.value[:200]}: {first.reason}"
            )
        with self._collection.database.transaction():
            if isinstance(target, Start) and classes:
                target = self._searches.create_sorting(target, target)
            search_id = target if isinstance(target, str) else self._searches.begin(target)
            applied = self._searches.labels.apply(search_id, table.labels, key, "import")
        return Imported(
            imported=len(table.labels),
            changed=applied.changed,
            made_round=applied.made_round,
            blank=table.blank,
            unmatched=table.unmatched,
            unmatched_total=len(table.unmatched),
            search=search_id,
        )

    def undo_round(self, search_id: str, body: Undo | None = None) -> Undone:
        """Take back the latest round of labels."""
        body = body or Undo()
        undone = self._searches.labels.undo(search_id, body.round_id, body.round, body.key)
        search = self._searches.open(search_id)
        state = SearchState.of(self._searches, search)
        # The page shows these again, and the next batch need not hold them any more.
        labels = self._labels_in(undone, search if undone.source == "batch" else None)
        message = _about_classes("Took back", undone)
        return Undone(session=state, source=undone.source, undone=labels, message=message)

    def redo_round(self, search_id: str, body: Redo | None = None) -> Redone:
        """Bring back the round that was undone last, unless a new one has been made since."""
        body = body or Redo()
        redone = self._searches.labels.redo(search_id, body.round_id, body.key)
        state = SearchState.of(self._searches, self._searches.open(search_id))
        labels, message = self._labels_in(redone), _about_classes("Brought back", redone)
        return Redone(session=state, source=redone.source, redone=labels, message=message)

    def list_doubts(
        self, search_id: str, limit: Limit = 100, offset: Offset = 0
    ) -> Doubts | DoubtedClasses:
        """The labels that the other labels speak against, the most doubtful first."""
        search, page = self._searches.open(search_id), slice(offset, offset + limit)
        if isinstance(search, Sorting):
            return doubts_of(search, limit, offset)
        rows, doubts = search.doubts()
        items = [
            Doubted.of(
                image,
                label=search.labels[image.row],
                boxes=search.boxes.get(image.row, ()),
                doubt=doubt,
            )
            for image, doubt in zip(
                self._catalog.images(rows[page]), doubts[page].tolist(), strict=True
            )
        ]
        return Doubts(items=items, total=len(rows))

    def _labels_in(
        self, logged: LoggedRound, outlined_by: Search | None = None
    ) -> list[RoundLabel]:
        if logged.source == "classes":
            return []
        rows = self._catalog.rows_of(list(logged.labels))
        images = self._catalog.images(rows[image_id] for image_id in logged.labels)
        boxes: list[Box | None] = [None] * len(images)
        if outlined_by and 0 < len(images) <= MAX_PAGE_SIZE:
            with suppress(MorelikeError):  # the round has moved, even if the search cannot learn
                boxes = outlined_by.proposed(i.row for i in images)
        return [
            RoundLabel(
                image=RoundImage.of(i, box=box),
                label=logged.labels[i.id],
                class_name=logged.class_names[i.id],
                boxes=logged.boxes[i.id],
            )
            for i, box in zip(images, boxes, strict=True)
        ]


def _about_classes(done: str, logged: LoggedRound) -> str | None:
    return f"{done} {logged.classes.change}." if logged.classes else None
