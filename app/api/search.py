"""A stored search."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any

from pydantic import Field

from ..constants import AUDIT_SIZE, MAX_IMPORTED_LABELS
from ..errors import InvalidError, MorelikeError
from ..service.audits import (
    AuditPlan,
    Estimate,
    NewAudit,
    PlanRequest,
    SortingAuditPlan,
    SortingEstimate,
)
from ..service.datasets import DatasetCounts, DatasetOptions, Placing, dataset_destination
from ..service.exports import Counts, Destination, Format, format_for
from ..service.inputs import read_file
from ..service.keywords import KeywordReport, NewKeywords
from ..service.labels import Imported, Label, LabelBox, NewLabel, NewLabels
from ..service.opening import Service
from ..service.results import SortingTrends, Trends
from ..service.searches import Changes, SearchState
from ..service.shapes import EVERY
from ..validation import parsed
from .boxes import GivenBox, with_boxes
from .connection import Connection
from .items import Arrival, BatchImage, Doubted, Gallery, Image, Match, Result
from .labels import Answer, Named, as_label, at_least_zero, require_ids


class ManyLabels(NewLabels):
    labels: list[NewLabel] = Field(max_length=MAX_IMPORTED_LABELS)


class Search:
    """Every call sees the labels as they are stored now, also those given on the page."""

    def __init__(self, connection: Connection, search_id: str) -> None:
        self._connection, self.id = connection, search_id

    def batch(self) -> Gallery[BatchImage]:
        """The images to label next. It stays the same until the labels or settings change."""
        with self._connection() as service:
            return self._gallery(BatchImage, service.labels.get_batch(self.id).items)

    def label(
        self,
        labels: Mapping[Any, Answer | str] = MappingProxyType({}),
        boxes: Mapping[Any, Iterable[GivenBox]] | None = None,
    ) -> None:
        """Store one round of labels, all or none.

        Map each path or image to True, False or "skip". None takes a label off.
        `boxes` maps relevant images to lists of (x, y, width, height), in fractions from the top
        left, which replace their stored boxes. An image's own `box` among them is confirmed.
        """
        if not hasattr(labels, "items"):
            raise InvalidError("Give each image its label, as in {image: True}.")
        with self._connection() as service:
            pairs = list(labels.items())  # a pandas Series has no more of a mapping than this
            ids = require_ids(service, [image for image, _ in pairs])
            fields = self._as_fields(service, [answer for _, answer in pairs])
            given = [{"image": image} | each for image, each in zip(ids, fields, strict=True)]
            if boxes is not None:
                given = with_boxes(service, given, boxes)
            service.labels.add_labels(self.id, parsed(ManyLabels, labels=given))

    def labels(self) -> dict[str, Label]:
        """Each labelled image's path, with "relevant", "irrelevant" or "skip"."""
        with self._connection() as service:
            return {e.path: e.label for e in service.labels.list_labels(self.id, EVERY).items[::-1]}

    def boxes(self) -> dict[str, list[LabelBox]]:
        """The path of each image that has boxes, with its boxes."""
        with self._connection() as service:
            found = service.labels.list_labels(self.id, EVERY, label="relevant").items
        return {each.path: list(each.boxes) for each in found[::-1] if each.boxes}

    def import_labels(self, table: str | os.PathLike[str]) -> Imported:
        """Take a CSV file with the columns `path` and `label`, as one round."""
        with self._connection() as service:
            data = read_file(Path(table), service.settings)
            return service.labels.import_labels(self.id, data, strict=True)

    def undo(self) -> None:
        """Take back the latest round of labels."""
        with self._connection() as service:
            service.labels.undo_round(self.id)

    def redo(self) -> None:
        with self._connection() as service:
            service.labels.redo_round(self.id)

    def doubts(self) -> Gallery[Doubted]:
        """The labels that the other labels speak against, the most doubtful first."""
        with self._connection() as service:
            return self._gallery(Doubted, service.labels.list_doubts(self.id, EVERY).items)

    def results(self, count: int = 100, offset: int = 0) -> Gallery[Result]:
        """The best images that are not labelled irrelevant, whether they match or not."""
        with self._connection() as service:
            page = service.results.list_results(
                self.id, at_least_zero(count), at_least_zero(offset)
            )
        return self._gallery(Result, page.items)

    def matches(self) -> Gallery[Match]:
        """What the search has found: the images that an export holds, the best first."""
        with self._connection() as service:
            return self._gallery(Match, service.exports.list_matches(self.id))

    def counts(self) -> Counts:
        """How many images each export would hold."""
        with self._connection() as service:
            return service.exports.get_counts(self.id)

    def progress(self) -> Trends | SortingTrends:
        """What the Progress page shows."""
        with self._connection() as service:
            return service.results.get_progress(self.id)

    def plan_audit(
        self, *, width: int | None = None, size: int | None = None
    ) -> AuditPlan | SortingAuditPlan:
        """Foresee how many images a `width` needs, or the widths that a `size` gives."""
        wanted = parsed(PlanRequest, width=width, size=size)
        with self._connection() as service:
            return service.audits.plan_audit(self.id, wanted.width, wanted.size)

    def audit(self, size: int = AUDIT_SIZE, *, extend: bool = False) -> Gallery[Image]:
        """Draw images by chance. Label them in this order, and then ask for the `estimate`.

        They replace any that still wait, or follow them with `extend`.
        """
        if size == 0:  # as a plan says when the ranges are narrow enough
            return Gallery()
        with self._connection() as service:
            drawn = service.audits.start_audit(self.id, parsed(NewAudit, size=size, extend=extend))
        return self._gallery(Image, drawn.items)

    def pending_audit(self) -> Gallery[Image]:
        """The drawn images that still wait for a label, in order."""
        with self._connection() as service:
            return self._gallery(Image, service.audits.get_audit(self.id).items)

    def cancel_audit(self) -> None:
        """Drop the images that still wait. The answers so far go on counting."""
        with self._connection() as service:
            service.audits.cancel_audit(self.id)

    def estimate(self) -> Estimate | SortingEstimate:
        """What the answered audits say of the export as it is now."""
        with self._connection() as service:
            return service.audits.get_estimate(self.id)

    def export(
        self,
        output: str | os.PathLike[str] | None = None,
        format: str | None = None,
        *,
        top: int | None = None,
        marked: bool = False,
        keyword: str | None = None,
        relative: bool = False,
        class_name: str | None = None,
    ) -> None:
        """Write the matches to a new file or folder, with the options of `morelike export`.

        If files had to be left out, the rest is written, and then an error says so.
        """
        place = None if output is None else Path(output).expanduser()
        if format not in (None, *Format):
            raise InvalidError(f"The format {format!r} is none of {', '.join(Format)}.")
        if top is not None and top < 1:
            raise InvalidError(f"top must be at least 1, not {top}.")
        form = Format(format) if format else format_for(place) if place else Format.CSV
        with self._connection() as service:
            service.exports.write(
                self.id, Destination(form, place, keyword, relative), top, marked, class_name
            )

    def arrivals(self) -> Gallery[Arrival]:
        """The unlabelled matches that came after the search was started or last reviewed."""
        with self._connection() as service:
            return self._gallery(Arrival, service.arrivals.list_arrivals(self.id, EVERY).items)

    def mark_reviewed(self, images: Iterable[Named]) -> None:
        """These `arrivals` are no longer new. Any that have come since stay so."""
        with self._connection() as service:
            service.arrivals.review(self.id, require_ids(service, list(images)))

    def write_keywords(self, keyword: str = "", **options: Any) -> KeywordReport:
        """Merge a keyword into the matches' sidecars, and take it back from former matches.

        The options are `program`, `dry_run`, `marked`, `top` and `min_confidence`. The report
        names what was `left_alone`.
        """
        wanted = parsed(NewKeywords, keyword=keyword, **options)
        with self._connection() as service:
            return service.keywords.write_keywords(self.id, wanted)

    def table(self) -> list[dict[str, Any]]:
        """A row for every image, with its `class`, for `pandas.DataFrame`. Non-matches too."""
        with self._connection() as service:
            return service.datasets.list_classes(self.id)

    def export_dataset(
        self, output: str | os.PathLike[str], *, placing: Placing = "copies", **options: Any
    ) -> DatasetCounts:
        """Write class folders in train, val and test, with the options of `morelike dataset`."""
        wanted = parsed(DatasetOptions, **options)
        to = dataset_destination(Path(output).expanduser(), placing)
        with self._connection() as service:
            return service.datasets.write_dataset(self.id, wanted, to, self._connection.reporter())

    def state(self) -> SearchState:
        """Its settings, its round and the sizes of its pools."""
        with self._connection() as service:
            return service.searches.get_search(self.id)

    def update(self, **settings: Any) -> None:
        """Change settings, such as `name`, `cut` or `scope`. None restores a default."""
        with self._connection() as service:
            service.searches.change_search(self.id, parsed(Changes, **settings))

    def delete(self) -> None:
        """Delete the search and its labels, for good."""
        with self._connection() as service:
            service.searches.delete_search(self.id)

    def __repr__(self) -> str:
        with suppress(MorelikeError):
            return f"{type(self).__name__}({self.id!r}, {self.state().title!r})"
        return f"Search({self.id!r})"

    def _as_fields(self, service: Service, answers: Sequence[Any]) -> list[dict[str, Any]]:
        return [{"label": as_label(answer)} for answer in answers]

    def _gallery(self, kind: type[Image], items: list[Any]) -> Gallery[Any]:
        return Gallery(kind.wrap(self._connection, item) for item in items)
