"""Taking in request bodies, so that none can hold up the server or fill its memory.

A large body waits on disk until it is whole, and then for its turn. Routes see only whole ones.
"""

import json
from contextlib import ExitStack
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import anyio
from anyio import to_thread
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..constants import MAX_JSON_KEYS, MAX_JSON_VALUES, MAX_LARGE_BODIES
from ..errors import MorelikeError, TooLargeError
from ..service.opening import unsaved
from ..settings import Settings

_DETECTOR_ROUTE = "/api/detections"
_FILE_ROUTES = ("/api/uploads", "/labels/import", "/api/apply", _DETECTOR_ROUTE)
_SMALL_BYTES = 2**18
_PROGRESS_BYTES = 1000  # fewer than this in `stall_seconds` is a stall
_DRAIN_SECONDS = 5


class _StalledError(MorelikeError):
    status = 408


class _BusyError(MorelikeError):
    status = 429


class BodyGuard:
    def __init__(self, app: ASGIApp, settings: Settings, data_folder: Path) -> None:
        self._app, self._settings, self._folder = app, settings, data_folder
        self._places = anyio.Semaphore(MAX_LARGE_BODIES)
        # Apart, so that labels never wait for a picture to be decoded.
        self._file_turn, self._json_turn = anyio.Semaphore(1), anyio.Semaphore(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        ended = False

        async def receive_piece() -> Message:
            nonlocal ended
            message = await receive()
            ended = not message.get("more_body")
            return message

        with ExitStack() as held:
            try:
                unread = [await self._take_in(scope, receive_piece, held)]
            except ClientDisconnect:
                return None
            except MorelikeError as error:
                held.close()
                return await _refuse(error, None if ended else receive, send)

            async def receive_whole() -> Message:
                return {"type": "http.request", "body": unread.pop()} if unread else await receive()

            async def send_and_make_way(message: Message) -> None:
                held.close()  # the sender may be slow to read its answer
                await send(message)

            return await self._app(scope, receive_whole, send_and_make_way)

    async def _take_in(self, scope: Scope, receive: Receive, held: ExitStack) -> bytes:
        is_file = scope["path"].endswith(_FILE_ROUTES)
        setting = "max_upload_mb" if is_file else "max_body_mb"
        setting = "max_boxes_mb" if scope["path"].endswith(_DETECTOR_ROUTE) else setting
        self._check_size(int(Headers(scope=scope).get("content-length", 0)), setting)
        try:
            with SpooledTemporaryFile(_SMALL_BYTES, dir=str(self._folder)) as spool:
                await self._collect(receive, spool, setting, held)
                if spool.tell() <= _SMALL_BYTES:
                    return _read(spool, is_file)
                turn = self._file_turn if is_file else self._json_turn
                await turn.acquire()
                held.callback(turn.release)
                return await to_thread.run_sync(_read, spool, is_file)
        except OSError as error:
            raise unsaved(error.strerror) from error

    async def _collect(
        self, receive: Receive, spool: IO[bytes], setting: str, held: ExitStack
    ) -> None:
        seconds, size, size_due = self._settings.stall_seconds, 0, _PROGRESS_BYTES
        with anyio.move_on_after(seconds) as patience:
            while (message := await receive())["type"] == "http.request":
                piece = message.get("body", b"")
                if size <= _SMALL_BYTES < size + len(piece):
                    self._take_place(held)
                size += len(piece)
                self._check_size(size, setting)
                spool.write(piece)
                if not message.get("more_body"):
                    return
                if size >= size_due:
                    size_due = size + _PROGRESS_BYTES
                    patience.deadline = anyio.current_time() + seconds
            raise ClientDisconnect
        raise _StalledError(
            f"The body stalled for {seconds:g} seconds (MORELIKE_STALL_SECONDS). Send it again."
        )

    def _check_size(self, size: int, setting: str) -> None:
        megabytes = getattr(self._settings, setting)
        if size > megabytes * 1e6:
            raise TooLargeError(
                f"The body is over the limit of {megabytes:g} MB (MORELIKE_{setting.upper()})."
            )

    def _take_place(self, held: ExitStack) -> None:
        try:
            self._places.acquire_nowait()
        except anyio.WouldBlock:
            raise _BusyError(
                f"{MAX_LARGE_BODIES} large requests are under way. Send this one again shortly."
            ) from None
        held.callback(self._places.release)


def _read(spool: IO[bytes], is_file: bool) -> bytes:
    spool.seek(0)
    body = spool.read()
    if not is_file and _has_too_many_values(body):
        raise TooLargeError(
            f"A JSON body may hold up to {MAX_JSON_KEYS:,} keys and {MAX_JSON_VALUES:,} values."
        )
    return body


def _has_too_many_values(body: bytes) -> bool:
    """Count without parsing: each part would cost a hundred bytes, and a fault a thousand."""
    if not (encoding := json.detect_encoding(body)).startswith("utf-8"):
        body = body.decode(encoding, "replace").encode()
    body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    if body.count(b'"') > 2 * (MAX_JSON_KEYS + MAX_JSON_VALUES):
        return True
    outside_strings = b"".join(body.split(b'"')[::2])
    keys, values = outside_strings.count(b":"), sum(map(outside_strings.count, b",[{"))
    return keys > MAX_JSON_KEYS or values > MAX_JSON_VALUES


async def _refuse(error: MorelikeError, rest: Receive | None, send: Send) -> None:
    """Answer at once, then let the sender finish: hanging up would hide the answer from it."""
    has_stalled = isinstance(error, _StalledError)
    answer = JSONResponse({"detail": str(error)})
    if has_stalled:
        answer.headers["Connection"] = "close"
    await send(
        {"type": "http.response.start", "status": error.status, "headers": answer.raw_headers}
    )
    await send({"type": "http.response.body", "body": answer.body, "more_body": True})
    if rest and not has_stalled:
        with anyio.move_on_after(_DRAIN_SECONDS):
            while (await rest()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
