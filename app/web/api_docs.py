"""Swagger UI, served from this machine and without inline script."""

from html import escape
from importlib.resources import files

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>morelike API</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="{root}/docs/assets/swagger-ui.css">
</head><body><main id="api" data-url="{root}/openapi.json"></main>
<script src="{root}/docs/assets/swagger-ui-bundle.js"></script>
<script src="{root}/docs/start.js"></script></body></html>"""

_START = """const domNode = document.getElementById("api");
SwaggerUIBundle({ domNode, url: domNode.dataset.url, validatorUrl: null, deepLinking: true });"""


def add_api_docs(app: FastAPI) -> None:
    @app.get("/docs", include_in_schema=False)
    def page(request: Request) -> Response:
        return HTMLResponse(_PAGE.format(root=escape(request.scope["root_path"])))

    @app.get("/docs/start.js", include_in_schema=False)
    def script() -> Response:
        return Response(_START, media_type="text/javascript")

    app.mount("/docs/assets", StaticFiles(directory=str(files("fastapi_offline") / "static")))
