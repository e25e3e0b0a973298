"""Who may ask: the Host, Origin and token checks."""

import hashlib
import ipaddress
import re
import socket
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings
from .accounts import can_tell_accounts, is_own_account
from .pages import locked_page
from .tokens import Tokens

_READS = {"GET", "HEAD", "OPTIONS"}
_COOKIE_SECONDS = 90 * 24 * 3600
_FORWARDING_HEADER = re.compile(r"via|.*forwarded.*|.*-(real|client|connecting)-ip")
_HOW_TO_SEND_THE_TOKEN = (
    "Send the token as 'Authorization: Bearer TOKEN'. It is in the link that morelike printed, "
    "or set your own with MORELIKE_TOKEN."
)


def is_shared(settings: Settings) -> bool:
    return bool(settings.public_host or settings.token or not _is_loopback(settings.host))


def trusts_own_account(settings: Settings) -> bool:
    """Not if the server is set up to be shared: a proxy makes every visitor look local."""
    return not is_shared(settings) and can_tell_accounts()


class AccessGuard:
    def __init__(self, app: ASGIApp, settings: Settings, tokens: Tokens) -> None:
        self._app, self._tokens, self._fixed_token = app, tokens, settings.token
        self._trusts_own_account = trusts_own_account(settings)
        self._public = {host.lower() for host in settings.public_host}
        self._names = {_name_in(host) for host in self._public}
        self._open_to_network = not _is_loopback(settings.host)
        if self._open_to_network:
            machine = socket.gethostname().lower()
            self._names |= {settings.host.lower(), machine, f"{machine}.local"}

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
        if route == "/healthz" or route.startswith("/static/"):
            return None
        is_page = not route.startswith("/api/")
        is_link = is_page and request.method == "GET"
        if is_link and (token := self._tokens.redeem(request.query_params.get("token"))):
            return self._sign_in(request, token)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and self._tokens.admits(bearer):
            return None
        cookie = request.cookies.get(self._cookie_name(request))
        if self._tokens.admits(cookie) or self._is_from_own_account(request):
            return None
        refusal = locked_page(request) if is_page else _refusal(401, _HOW_TO_SEND_THE_TOKEN)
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

    def _is_from_own_account(self, request: Request) -> bool:
        if not self._trusts_own_account or any(map(_FORWARDING_HEADER.fullmatch, request.headers)):
            return False
        client, server = request.scope.get("client"), request.scope.get("server")
        return bool(client and server and is_own_account(client, server))

    def _cookie_name(self, request: Request) -> str:
        """Browsers share cookies between ports, so each server needs a name of its own.

        It outlasts a restart, or each start would leave one more cookie behind.
        """
        server = self._fixed_token or request.headers["host"]
        return "morelike-" + hashlib.sha256(server.encode()).hexdigest()[:4]

    def _sign_in(self, request: Request, token: str) -> Response:
        """Move the token from the address, where history would keep it, into a cookie."""
        rest = urlencode([(k, v) for k, v in request.query_params.multi_items() if k != "token"])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{rest}" if rest else path, status_code=303)
        response.set_cookie(
            self._cookie_name(request),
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
        url = urlsplit(f"//{host}")
    except ValueError:
        return ""
    return url.hostname or "" if url.netloc == host and "@" not in host else ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"
