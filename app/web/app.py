"""Putting the web application together."""

import json
import mimetypes
import sqlite3
import zlib
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ..assets import STATIC
from ..errors import MorelikeError
from ..service.opening import Service, damaged, is_damage
from ..validation import describe_faults
from . import pages
from .access import AccessGuard
from .api_docs import add_api_docs
from .bodies import BodyGuard
from .envelope import Envelope
from .routes import api_routes
from .tokens import Tokens

# Python asks Windows's registry, which may say text/plain. A browser then runs no script.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(service: Service, tokens: Tokens) -> ASGIApp:
    settings = service.settings
    app = FastAPI(
        title="morelike",
        summary="Find the images you mean by marking a few of them.",
        version=version("morelike"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.include_router(api_routes(service))
    app.include_router(pages.router)
    for extension, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, extension)
    app.mount("/static", StaticFiles(directory=STATIC))
    add_api_docs(app)

    @app.get("/healthz", include_in_schema=False)
    async def health() -> dict[str, bool]:
        return {"ok": True}

    @app.exception_handler(MorelikeError)
    async def refuse(_: Request, error: MorelikeError) -> Response:
        return _problem(str(error), error.status)

    @app.exception_handler(sqlite3.DatabaseError)
    @app.exception_handler(zlib.error)
    @app.exception_handler(json.JSONDecodeError)
    async def name_damage(request: Request, error: Exception) -> Response:
        if not is_damage(error):
            raise error
        return await refuse(request, damaged(service.directory, error))

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes):
            return _problem("Send the body as JSON, with 'Content-Type: application/json'.", 422)
        return _problem(describe_faults(error.errors()), 422)

    guarded = BodyGuard(app, settings, service.directory)
    return Envelope(AccessGuard(guarded, settings, tokens), settings)


def _problem(detail: str, status_code: int) -> Response:
    return JSONResponse({"detail": detail.encode(errors="backslashreplace").decode()}, status_code)
