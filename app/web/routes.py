"""The REST routes. Most are a use case as it stands; the rest take or give a file."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field

from ..errors import InvalidError
from ..service.box_exports import BoxChoice, BoxCounts
from ..service.datasets import DatasetCounts, DatasetOptions
from ..service.duplicates import Across
from ..service.exports import Format, HowMany, Select
from ..service.labels import CurrentLabel, Imported, Label
from ..service.opening import Service
from ..service.regions import ImportedDetections, NewDetections
from ..service.results import By, Exact, Order, Results
from ..service.searches import ImageId, Key, Upload
from ..service.shapes import Limit, Offset, Page
from ..service.sorted_items import SortedResults
from ..settings import MAX_BATCH_SIZE, MAX_PAGE_SIZE, MAX_TEXT_LENGTH
from .keywords import KeywordRoutes

_SEARCH = "/sessions/{search_id}"
_Download = Literal["csv", "json", "paths", "paths0", "zip", "labels", "training", "table", "npy"]
_FILES = {
    "csv": (".csv", "text/csv"),
    "json": (".json", "application/json"),
    "paths": ("-paths.txt", "text/plain"),
    "paths0": ("-paths.nul", "application/octet-stream"),
    "zip": (".zip", "application/zip"),
    "table": ("-table.csv", "text/csv"),
    "npy": (".npy", "application/octet-stream"),
    "labels": ("-labels.csv", "text/csv"),
    "training": ("-training.zip", "application/zip"),
    **{form: (f"-{form}.zip", "application/zip") for form in ("coco", "yolo", "crops")},
    "concept": (".concept", "application/json"),
}
_Class = Annotated[
    str | None,
    Query(alias="class", max_length=MAX_TEXT_LENGTH, description="Empty: none of these."),
]
_NAME_LENGTH = 50
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}


class _Dataset(DatasetOptions):
    format: Literal["zip", "csv"] = Field(default="zip", description="`csv` is the table alone.")


class Problem(BaseModel):
    detail: str = Field(description="The cause, in a sentence.")


def api_routes(service: Service) -> APIRouter:
    refused = {"model": Problem, "description": "Refused. Nothing was changed."}
    router = APIRouter(prefix="/api", responses={"4XX": refused})
    for tag, routes in _table(service).items():
        for route, (endpoint, *more) in routes.items():
            method, path = route.split()
            router.add_api_route(path, endpoint, methods=[method], tags=[tag], **dict(*more))
    return router


def _table(service: Service) -> dict[str, dict[str, tuple[Any, ...]]]:
    indexing, images, searches = service.indexing, service.images, service.searches
    labels, results, audits = service.labels, service.results, service.audits
    own, takes_a_file = _Adapters(service), {"openapi_extra": _FILE_BODY}
    created, keywords = {"status_code": 201}, KeywordRoutes(service)
    return {
        "Collection": {
            "GET /status": (indexing.get_status,),
            "POST /rescan": (indexing.rescan, {"status_code": 202}),
            "POST /model": (indexing.get_model, {"status_code": 202}),
            "GET /skipped": (indexing.list_skipped,),
            "GET /strategies": (indexing.list_strategies,),
        },
        "Images": {
            "GET /images": (images.list_images,),
            "GET /folders": (images.list_folders,),
            "GET /limits": (service.limits.get_limits,),
            "POST /limits": (service.limits.count_scope,),
            "GET /images/{image_id}": (images.get_image,),
            "GET /images/{image_id}/burst": (images.list_burst,),
            "GET /images/{image_id}/thumbnail": _picture(images.get_thumbnail, "image/jpeg"),
            "GET /images/{image_id}/preview": _picture(images.get_preview, "image/jpeg"),
            "GET /images/{image_id}/crop": _picture(images.get_crop, "image/jpeg"),
            "GET /images/{image_id}/original": (own.get_original, _gives("*/*")),
        },
        "Duplicates": {
            "POST /duplicates": (service.duplicates.find_duplicates, {"status_code": 202}),
            "GET /duplicates/status": (service.duplicates.get_duplicates_status,),
            "GET /duplicates": (service.duplicates.list_duplicates,),
            "GET /duplicates/export": (own.export_duplicates, _gives("text/csv")),
        },
        "Regions": {
            "GET /detections": (service.regions.list_detections,),
            "POST /detections": (own.import_detections, created | takes_a_file),
            "DELETE /detections/{import_id}": (
                service.regions.remove_detections,
                {"status_code": 204},
            ),
            "GET /tiling": (service.regions.get_tiling,),
            "GET /tiling/plan": (service.regions.plan_tiling,),
            "PUT /tiling": (service.regions.start_tiling,),
            "DELETE /tiling": (service.regions.stop_tiling,),
        },
        "Searches": {
            "POST /uploads": (own.upload_picture, created | takes_a_file),
            "GET /uploads/{upload_id}": _picture(searches.get_upload, "image/png"),
            "POST /sessions": (searches.create_search, created),
            "GET /sessions": (searches.list_searches,),
            f"GET {_SEARCH}": (searches.get_search,),
            f"PATCH {_SEARCH}": (searches.change_search,),
            f"DELETE {_SEARCH}": (searches.delete_search, {"status_code": 204}),
            f"POST {_SEARCH}/copy": (searches.copy_search, created),
            f"GET {_SEARCH}/pictures/{{number}}": _picture(searches.get_query_picture, "image/png"),
        },
        "Labeling": {
            f"GET {_SEARCH}/batch": (labels.get_batch,),
            f"POST {_SEARCH}/labels": (labels.add_labels,),
            f"GET {_SEARCH}/labels": (own.list_labels,),
            f"POST {_SEARCH}/labels/import": (own.import_labels, takes_a_file),
            f"POST {_SEARCH}/undo": (labels.undo_round,),
            f"POST {_SEARCH}/redo": (labels.redo_round,),
            f"GET {_SEARCH}/doubts": (labels.list_doubts,),
        },
        "Results": {
            f"GET {_SEARCH}/results": (own.list_results,),
            f"POST {_SEARCH}/line": (results.draw_line,),
            f"GET {_SEARCH}/progress": (results.get_progress,),
        },
        "Classes": {
            f"GET {_SEARCH}/classes": (service.classes.list_classes,),
            f"POST {_SEARCH}/classes": (service.classes.change_classes,),
            f"POST {_SEARCH}/labels/folders": (service.classes.label_by_folders,),
            f"GET {_SEARCH}/confusion": (service.classes.get_confusion,),
        },
        "Audits": {
            f"POST {_SEARCH}/audit": (audits.start_audit,),
            f"GET {_SEARCH}/audit": (audits.get_audit,),
            f"DELETE {_SEARCH}/audit": (audits.cancel_audit, {"status_code": 204}),
            f"GET {_SEARCH}/audit/plan": (audits.plan_audit,),
            f"GET {_SEARCH}/estimate": (audits.get_estimate,),
        },
        "Overview": {
            "GET /overview": (service.overview.get_overview,),
            "GET /overview/groups/{group_id}": (service.overview.list_group,),
            "GET /overview/periods/{period}": (service.overview.list_period,),
        },
        "New arrivals": {
            f"GET {_SEARCH}/arrivals": (service.arrivals.list_arrivals,),
            f"POST {_SEARCH}/arrivals/review": (service.arrivals.review_arrivals,),
        },
        "Keywords": {
            "GET /keywords": (keywords.get_keyword_status,),
            f"POST {_SEARCH}/keywords": (keywords.write_keywords,),
            "POST /keywords/undo": (keywords.undo_keywords,),
        },
        "Exports": {
            f"GET {_SEARCH}/counts": (service.exports.get_counts,),
            f"GET {_SEARCH}/export": (own.export, _gives(*(kind for _, kind in _FILES.values()))),
            "GET /boxes/counts": (own.count_boxes,),
            "GET /boxes/export": (own.export_boxes, _gives("application/zip")),
            f"GET {_SEARCH}/dataset": (own.count_dataset,),
            f"GET {_SEARCH}/dataset/export": (
                own.export_dataset,
                _gives("application/zip", "text/csv"),
            ),
            "GET /table": (own.export_table, _gives("text/csv", "application/json")),
            f"GET {_SEARCH}/concept": (own.export_concept, _gives("application/json")),
            "POST /apply": (own.apply, takes_a_file | _gives("text/csv", "application/json")),
        },
    }


async def _file_body(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidError("Send the file itself as the body, as with curl --data-binary @FILE.")
    return await request.body()


_FileBody = Annotated[bytes, Depends(_file_body)]


class _Adapters:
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
        return _download(form, *stream(search_id, Format(form), select, k, class_name))

    def count_dataset(
        self, search_id: str, options: Annotated[DatasetOptions, Query()]
    ) -> DatasetCounts:
        """What the training set would hold now. It first waits for duplicates to be compared."""
        return self._service.datasets.count_dataset(search_id, options)

    def export_dataset(self, search_id: str, options: Annotated[_Dataset, Query()]) -> Response:
        """Class folders in train, val and test. From now on these images keep their splits."""
        form = options.format
        return _download(
            form, *self._service.datasets.stream_dataset(search_id, options, Format(form))
        )

    def export_table(
        self,
        search: Annotated[list[str] | None, Query(description="Ids. Default: all.")] = None,
        form: Annotated[Literal["csv", "json"], Query(alias="format")] = "csv",
    ) -> Response:
        """A row for every image, with columns for each search."""
        table = self._service.datasets.joined(search or ())
        return _download(form, "searches", table.as_csv() if form == "csv" else table.as_json())

    def export_duplicates(self, across: Across = None, to: Across = None) -> Response:
        """Every group as CSV. It first waits until all images have been compared."""
        return _download("csv", "duplicates", self._service.duplicates.stream(across, to))

    def import_detections(
        self, data: _FileBody, new: Annotated[NewDetections, Query()]
    ) -> ImportedDetections:
        """Take a COCO or MegaDetector JSON file as the body. Sent again, it replaces itself."""
        return self._service.regions.import_detections(data, new)

    def count_boxes(self, choice: Annotated[BoxChoice, Query()]) -> BoxCounts:
        """Exactly what an export of boxes would hold now."""
        return self._service.box_exports.count_boxes(choice)

    def export_boxes(self, choice: Annotated[BoxChoice, Query()]) -> Response:
        """The boxes on these searches' matches, with their pictures or as crops, in a ZIP file."""
        return _download(choice.format, *self._service.box_exports.stream(choice))

    def export_concept(self, search_id: str) -> Response:
        """What the search has learnt, as a file for `morelike apply`."""
        return _download("concept", *self._service.exports.stream(search_id, Format.CONCEPT))

    def apply(
        self,
        data: _FileBody,
        form: Annotated[Literal["csv", "json"], Query(alias="format")] = "csv",
    ) -> Response:
        """Take a concept file as the body, and list its matches here, or a sorter's classes."""
        return _download(form, "", self._service.exports.stream_applied(data, Format(form)))


def _gives(*media_types: str) -> dict[str, Any]:
    content = {kind: {} if kind == "application/json" else _BYTES for kind in media_types}
    answers = {200: {"content": content}}
    return {"response_class": Response, "response_model": None, "responses": answers}


def _picture(get: Callable[..., bytes], media_type: str) -> tuple[Any, ...]:
    headers = {"Cache-Control": "private, max-age=3600"} if media_type == "image/jpeg" else None

    @functools.wraps(get)
    def endpoint(**arguments: Any) -> Response:
        return Response(get(**arguments), headers=headers, media_type=media_type)

    return endpoint, _gives(media_type)


def _download(form: str, title: str, pieces: Iterator[bytes]) -> Response:
    ending, media_type = _FILES[form]
    name = ("-".join(re.findall(r"\w+", title))[:_NAME_LENGTH] or "morelike") + ending
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return StreamingResponse(pieces, 200, {"Content-Disposition": disposition}, media_type)
