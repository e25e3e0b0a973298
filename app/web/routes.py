"""The table of REST routes. Most are a use case as it stands."""

import functools
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from ..service.opening import Service
from .adapters import Adapters
from .downloads import FILES
from .keywords import KeywordRoutes

_SEARCH = "/sessions/{search_id}"
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}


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
    own, takes_a_file = Adapters(service), {"openapi_extra": _FILE_BODY}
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
            "GET /detections": (service.regions.list_imported_boxes,),
            "POST /detections": (own.import_boxes, created | takes_a_file),
            "DELETE /detections/{import_id}": (
                service.regions.remove_boxes,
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
            "POST /keywords/take-back": (keywords.take_back_keyword,),
            "POST /keywords/undo": (keywords.undo_keywords,),
        },
        "Exports": {
            f"GET {_SEARCH}/counts": (service.exports.get_counts,),
            f"GET {_SEARCH}/export": (own.export, _gives(*(kind for _, kind in FILES.values()))),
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
