"""Who may ask: the Host, Origin and token checks."""

import hashlib
import ipaddress
import secrets
import socket
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings
from .pages import locked_page

_READS = {"GET", "HEAD", "OPTIONS"}
_COOKIE_SECONDS = 90 * 24 * 3600


def needs_token(settings: Settings) -> bool:
    return bool(settings.public_host) or not _is_loopback(settings.host)


class AccessGuard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.token
        self._public = {host.lower() for host in settings.public_host}
        self._names = {_name_in(host) for host in self._public}
        self._open_to_network = not _is_loopback(settings.host)
        if self._open_to_network:
            machine = socket.gethostname().lower()
            self._names |= {settings.host.lower(), machine, f"{machine}.local"}
        # Browsers share cookies between ports, so each server needs a name of its own.
        self._cookie = "morelike-" + hashlib.sha256((self._token or "").encode()).hexdigest()[:4]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send)

    def _intercept(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        if not self._is_own_host(_name_in(host)):
            return _refusal(400, f"{host!r} is not this server's name. See --public-host.")
        if request.method not in _READS and not self._is_own_origin(request, host):
            return _refusal(403, "A page from another origin may not write. See --public-host.")
        route = request.scope["path"].removeprefix(request.scope["root_path"])
        if self._token is None or route == "/healthz" or route.startswith("/static/"):
            return None
        is_page = not route.startswith("/api/")
        if (
            is_page
            and request.method == "GET"
            and self._is_token(request.query_params.get("token"))
        ):
            return self._sign_in(request, self._token)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._is_token(bearer):
            return None
        if self._is_token(request.cookies.get(self._cookie)):
            return None
        refusal = _refusal(401, "Send the token as 'Authorization: Bearer TOKEN'.")
        refusal = locked_page(request) if is_page else refusal
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _is_own_host(self, name: str) -> bool:
        # An address, unlike a name, cannot be pointed at us by someone else's DNS.
        by_address = self._open_to_network and _address(name) is not None
        return _is_loopback(name) or name in self._names or by_address

    def _is_own_origin(self, request: Request, host: str) -> bool:
        site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
        if origin is None:
            return site not in ("cross-site", "same-site")
        place = origin.lower().partition("://")[2]
        behind_proxy = site == "same-origin" and _name_in(place) in self._names
        return place == host or place in self._public or behind_proxy

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").strip().encode(), (self._token or "?").encode())

    def _sign_in(self, request: Request, token: str) -> Response:
        """Move the token from the address, where history would keep it, into a cookie."""
        rest = urlencode([(k, v) for k, v in request.query_params.multi_items() if k != "token"])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{rest}" if rest else path, status_code=303)
        response.set_cookie(
            self._cookie,
            token,
            max_age=_COOKIE_SECONDS,
            path=request.scope["root_path"] or "/",
            secure=request.scope["scheme"] == "https",
            httponly=True,
        )
        return response


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


def _name_in(host: str) -> str:
    """Return a Host header's name, without its port; empty if it is malformed."""
    try:
        parts = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return parts.hostname or "" if parts.netloc == host and "@" not in host else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
