"""What every request and answer passes through: the sub-path, body limits, headers and the log."""

import logging
from urllib.parse import quote

import anyio
from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_FILE_ROUTES = ("/api/uploads", "/labels/import")
_DRAIN_SECONDS = 5

access_log = logging.getLogger("morelike.access")


class Envelope:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._root = app, settings.root_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Proxies differ in whether they strip the sub-path.
        path, root = scope["path"], self._root
        path = path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path
        scope = {**scope, "root_path": root, "path": root + (path or "/")}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                # Never the query, which may hold the token.
                access_log.info("%s %s %s", scope["method"], quote(path), message["status"])
            await send(message)

        return await self._app(scope, receive, send_with_headers)


class BodyLimit:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        setting = "max_upload_mb" if scope["path"].endswith(_FILE_ROUTES) else "max_body_mb"
        megabytes = getattr(self._settings, setting)
        detail = f"The body is over the limit of {megabytes:g} MB (MORELIKE_{setting.upper()})."
        room = megabytes * 1e6
        if int(Headers(scope=scope).get("content-length", 0)) > room:
            return await _refuse(detail, receive, send)

        async def receive_within_limit() -> Message:
            nonlocal room
            message = await receive()
            room -= len(message.get("body", b""))
            if room < 0:
                raise HTTPException(413, detail)
            return message

        return await self._app(scope, receive_within_limit, send)


async def _refuse(detail: str, receive: Receive, send: Send) -> None:
    """Answer at once, then let the sender finish: hanging up would hide the answer from it."""
    answer = JSONResponse({"detail": detail}, 413)
    await send({"type": "http.response.start", "status": 413, "headers": answer.raw_headers})
    await send({"type": "http.response.body", "body": answer.body, "more_body": True})
    with anyio.move_on_after(_DRAIN_SECONDS):
        while (await receive()).get("more_body"):
            pass
    await send({"type": "http.response.body"})
