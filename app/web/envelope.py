"""What every request and answer passes through: the sub-path, headers and the log."""

import logging
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..service.labels import clock
from ..settings import Settings

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}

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
                headers["Morelike-Time"] = f"{clock():.3f}"
                # Never the query, which may hold the token.
                access_log.info("%s %s %s", scope["method"], quote(path), message["status"])
            await send(message)

        return await self._app(scope, receive, send_with_headers)
