"""The pages. Each is a shell that fills itself from the REST API."""

from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from .. import constants
from ..assets import TEMPLATES

_View = Literal["results", "progress", "audit", "history", "review", "examples", "arrivals"]
# Only a search that sorts has these. One that was deleted must still say so.
_WHEN_FINDING = {"review": "history", "examples": "label"}

router = APIRouter(include_in_schema=False)
_templates = Jinja2Templates(directory=TEMPLATES)
_templates.env.globals["limits"] = constants


def _render(request: Request, page: str, status: int = 200, **context: object) -> Response:
    root = request.scope.get("root_path", "")
    template = f"sorting/{page}.html" if context.get("sorts") else f"{page}.html"
    return _templates.TemplateResponse(
        request, template, {"root": root, "page": page, **context}, status_code=status
    )


def locked_page(request: Request) -> Response:
    return _render(request, "locked", status=401)


@router.get("/")
def home(request: Request) -> Response:
    return _render(request, "home")


@router.get("/skipped")
def skipped(request: Request) -> Response:
    return _render(request, "skipped")


@router.get("/duplicates")
def duplicates(request: Request) -> Response:
    return _render(request, "duplicates")


@router.get("/regions")
def regions(request: Request) -> Response:
    return _render(request, "regions")


@router.get("/searches/{search_id}")
def label(request: Request, search_id: str) -> Response:
    return _search_page(request, search_id, "label")


@router.get("/searches/{search_id}/{view}")
def search_view(request: Request, search_id: str, view: _View) -> Response:
    return _search_page(request, search_id, view)


def _search_page(request: Request, search_id: str, page: str) -> Response:
    sorts = request.app.state.service.searches.sorts(search_id)
    if not sorts:
        page = _WHEN_FINDING.get(page, page)
    return _render(request, page, search=quote(search_id, safe=""), sorts=sorts)
