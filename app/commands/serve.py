"""`morelike serve`"""

import errno
import logging
import os
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ConflictError
from ..service.opening import Service, serving
from ..settings import Settings
from ..web.tokens import Tokens
from .options import (
    DataDir,
    Exclude,
    MaxMegapixels,
    ModelName,
    Unexclude,
    WorkerCount,
    option,
    settings_from,
)
from .terminal import progress_bar, say, summarise


def serve(
    folder: Annotated[
        Path | None,
        typer.Argument(help=Settings.model_fields["folder"].description, show_default=False),
    ] = None,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
    unexclude: Unexclude = None,
    host: Annotated[str | None, option("host", metavar="ADDRESS")] = None,
    port: Annotated[int | None, option("port", metavar="N")] = None,
    public_host: Annotated[list[str] | None, option("public_host", metavar="NAME")] = None,
    root_path: Annotated[str | None, option("root_path", metavar="/PATH")] = None,
    workers: WorkerCount = None,
    max_megapixels: MaxMegapixels = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open it in a browser.")] = False,
) -> None:
    """Index what is new in a folder, and serve it."""
    settings = settings_from(locals())
    with _listen(settings) as listener:
        _run(settings, listener, open_browser)


def _run(settings: Settings, listener: socket.socket, open_browser: bool) -> None:
    import uvicorn

    from ..web.access import trusts_own_account
    from ..web.app import create_app
    from ..web.envelope import access_log

    tokens, asks_everyone = Tokens(settings.token), not trusts_own_account(settings)
    access_log.setLevel(logging.INFO if settings.access_log else logging.WARNING)
    with serving(settings) as service:
        app = create_app(service, tokens)
        links = _links(settings, listener.getsockname()[1])
        say(f"Pictures: {service.root}", "dim")
        say(f"Labels and index: {service.directory}", "dim")
        for link in links:
            say(f"Open {link}?token={tokens.printed}", "bold")
        if settings.token:
            say("The token in MORELIKE_TOKEN works too, and outlasts a restart.", "dim")
        elif asks_everyone:
            say("Scripts need the token too. MORELIKE_TOKEN sets one that lasts.", "dim")
        if open_browser:
            query = f"?token={tokens.for_one_use()}" if asks_everyone else ""
            threading.Thread(target=webbrowser.open, args=[links[0] + query], daemon=True).start()
        threading.Thread(target=_report_indexing, args=[service], daemon=True).start()
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ConflictError(f"Port {port} is in use. Choose another with --port.") from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown address"
        raise ConflictError(f"Cannot listen on {host}, port {port}: {cause}.") from None
    # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _links(settings: Settings, port: int) -> list[str]:
    host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
    places = [f"[{host}]:{port}" if ":" in host else f"{host}:{port}", *settings.public_host]
    return [f"http://{place}{settings.root_path}/" for place in places]


def _report_indexing(service: Service) -> None:
    with progress_bar() as report:
        troubles = service.indexing.follow(report)
    summarise(service)
    for trouble in troubles:
        say(trouble, "yellow")
