"""The pages. Each is a shell that fills itself from the REST API."""

from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from .. import settings
from ..assets import TEMPLATES

router = APIRouter(include_in_schema=False)
_templates = Jinja2Templates(directory=TEMPLATES)
_templates.env.globals["limits"] = settings


def _render(request: Request, page: str, status: int = 200, **context: str) -> Response:
    root = request.scope.get("root_path", "")
    return _templates.TemplateResponse(
        request, f"{page}.html", {"root": root, "page": page, **context}, status_code=status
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


@router.get("/searches/{search_id}")
def label(request: Request, search_id: str) -> Response:
    return _render(request, "label", search=quote(search_id, safe=""))


@router.get("/searches/{search_id}/{view}")
def search_view(
    request: Request, search_id: str, view: Literal["results", "progress", "audit", "history"]
) -> Response:
    return _render(request, view, search=quote(search_id, safe=""))
