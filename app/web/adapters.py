"""The routes that are not a use case as it stands: they take or give a file, or read a query."""

from typing import Annotated, Literal

from fastapi import Depends, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field, Json

from ..constants import MAX_BATCH_SIZE, MAX_PAGE_SIZE, MAX_TEXT_LENGTH
from ..errors import InvalidError
from ..service.box_exports import BoxChoice, BoxCounts
from ..service.datasets import DatasetCounts, DatasetOptions
from ..service.duplicates import Across
from ..service.exports import Format, HowMany, Select
from ..service.labels import CurrentLabel, Imported, Label
from ..service.limits import Scope
from ..service.opening import Service
from ..service.regions import ImportedDetections, NewDetections
from ..service.results import By, Exact, Order, Results
from ..service.searches import ImageId, Key, Upload
from ..service.shapes import Limit, Offset, Page
from ..service.sorted_items import SortedResults
from .downloads import download

_Download = Literal["csv", "json", "paths", "paths0", "zip", "labels", "training", "table", "npy"]
_Class = Annotated[
    str | None,
    Query(alias="class", max_length=MAX_TEXT_LENGTH, description="Empty: none of these."),
]


class _Dataset(DatasetOptions):
    format: Literal["zip", "csv"] = Field(default="zip", description="`csv` is the table alone.")


class _Applying(BaseModel, extra="forbid"):
    format: Literal["csv", "json"] = "csv"
    scope: Json[Scope] | None = Field(default=None, description="A search's `scope`, as JSON.")


async def _file_body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidError("Send the file itself as the body, as with curl --data-binary @FILE.")
    return await request.body()


_FileBody = Annotated[bytes, Depends(_file_body)]


class Adapters:
    def __init__(self, service: Service) -> None:
        self._service = service

    def get_original(self, image_id: str) -> Response:
        """The file as it is on disk."""
        location, media_type, name = self._service.images.get_original(image_id)
        headers = {"Cache-Control": "private, no-cache"}
        return FileResponse(
            location, 200, headers, media_type, filename=name, content_disposition_type="inline"
        )

    def upload_picture(self, data: _FileBody) -> Upload:
        """Take a picture file as the body. It does not join the collection."""
        return self._service.searches.upload_picture(data)

    def list_labels(
        self,
        search_id: str,
        limit: Limit = 100,
        offset: Offset = 0,
        label: Label | None = None,
        image: Annotated[list[ImageId] | None, Query(max_length=MAX_BATCH_SIZE)] = None,
        class_name: _Class = None,
        taken_for: Annotated[str | None, Query(max_length=MAX_TEXT_LENGTH)] = None,
    ) -> Page[CurrentLabel]:
        """The current label of each labelled image, or of each `image`, the newest first."""
        labels = self._service.labels
        return labels.list_labels(search_id, limit, offset, label, image, class_name, taken_for)

    def list_results(
        self,
        search_id: str,
        limit: Limit = 100,
        offset: Offset = 0,
        one_per_burst: bool = False,
        class_name: _Class = None,
        none: Annotated[bool, Query(description="Only those in none of the classes.")] = False,
        by: By | None = None,
        order: Order | None = None,
        exact: Exact = False,
    ) -> Results | SortedResults:
        """Every image that is not marked irrelevant, best first, on past the boundary.

        A search that sorts lists every image, and takes the parameters from `class` on.
        """
        results = self._service.results
        if none and class_name:
            raise InvalidError("Ask for a class or for none, not both.")
        if class_name is None and not (none or by or order or exact):
            return results.list_results(search_id, limit, offset, one_per_burst)
        class_name, order = "" if none else class_name, order or "surest"
        return results.list_sorted(search_id, limit, offset, class_name, by, order, exact)

    def import_labels(self, search_id: str, data: _FileBody, key: Key = None) -> Imported:
        """Take a CSV file with the columns `path` and `label` as the body. It is one round."""
        imported = self._service.labels.import_labels(search_id, data, key)
        return imported.model_copy(update={"unmatched": imported.unmatched[:MAX_PAGE_SIZE]})

    def export(
        self,
        search_id: str,
        form: Annotated[_Download, Query(alias="format")] = "csv",
        select: Annotated[
            Select | None, Query(description="Default: `top` if `k` is given, else `matches`.")
        ] = None,
        k: HowMany = None,
        class_name: _Class = None,
    ) -> Response:
        """The results as a file: by default those marked relevant or above the cut.

        `labels` and `training` hold what was marked instead, and take no selection. `table` and
        `npy` have a row for every image. A search that sorts gives its classes, or one `class`.
        """
        stream = self._service.exports.stream
        return download(form, *stream(search_id, Format(form), select, k, class_name))

    def count_dataset(
        self, search_id: str, options: Annotated[DatasetOptions, Query()]
    ) -> DatasetCounts:
        """What the training set would hold now. It first waits for duplicates to be compared."""
        return self._service.datasets.count_dataset(search_id, options)

    def export_dataset(self, search_id: str, options: Annotated[_Dataset, Query()]) -> Response:
        """Class folders in train, val and test. From now on these images keep their splits."""
        form = options.format
        return download(
            form, *self._service.datasets.stream_dataset(search_id, options, Format(form))
        )

    def export_table(
        self,
        search: Annotated[list[str] | None, Query(description="Ids. Default: all.")] = None,
        form: Annotated[Literal["csv", "json"], Query(alias="format")] = "csv",
    ) -> Response:
        """A row for every image, with columns for each search."""
        table = self._service.datasets.joined(search or ())
        return download(form, "searches", table.as_csv() if form == "csv" else table.as_json())

    def export_duplicates(self, across: Across = None, to: Across = None) -> Response:
        """Every group as CSV. It first waits until all images have been compared."""
        return download("csv", "duplicates", self._service.duplicates.stream(across, to))

    def import_boxes(
        self, data: _FileBody, new: Annotated[NewDetections, Query()]
    ) -> ImportedDetections:
        """Take a COCO or MegaDetector JSON file as the body. Sent again, it replaces itself."""
        return self._service.regions.import_boxes(data, new)

    def count_boxes(self, choice: Annotated[BoxChoice, Query()]) -> BoxCounts:
        """Exactly what an export of boxes would hold now."""
        return self._service.box_exports.count_boxes(choice)

    def export_boxes(self, choice: Annotated[BoxChoice, Query()]) -> Response:
        """The boxes on these searches' matches, with their pictures or as crops, in a ZIP file."""
        return download(choice.format, *self._service.box_exports.stream(choice))

    def export_concept(self, search_id: str) -> Response:
        """What the search has learnt, as a file for `morelike apply`."""
        return download("concept", *self._service.exports.stream(search_id, Format.CONCEPT))

    def apply(self, data: _FileBody, how: Annotated[_Applying, Query()]) -> Response:
        """Take a concept file as the body, and list its matches here, or a sorter's classes."""
        listed = self._service.exports.stream_applied(data, how.scope, Format(how.format))
        return download(how.format, "", listed)
