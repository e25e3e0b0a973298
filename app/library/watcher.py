"""Noticing that a folder has changed."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from .decoding.kinds import kind_of
from .walk import is_litter

_CHECK_SECONDS = 2
_log = logging.getLogger(__name__)


def watch(root: Path, data_dir: Path, changed: Callable[[], None], stop: threading.Event) -> None:
    """Call `changed` after file events, and when the folder's drive comes or goes.

    Returns early if events cannot be had: the system's limit on watched folders is reached, or
    watchfiles has met a name that is not UTF-8.
    """

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        inside = path.relative_to(root).parts if path.is_relative_to(root) else (path.name,)
        if any(map(is_litter, inside)) or (data_dir != root and path.is_relative_to(data_dir)):
            return False
        return bool(kind_of(path.name)) or change == watchfiles.Change.deleted or path.is_dir()

    while not stop.is_set():
        identity = _identity(root)
        if identity:
            try:
                events = watchfiles.watch(
                    root,
                    watch_filter=matters,
                    step=200,
                    stop_event=stop,
                    rust_timeout=_CHECK_SECONDS * 1000,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                )
                for count, changes in enumerate(events):
                    # Files may have changed between the last scan and the start of watching.
                    if changes or count == 0:
                        changed()
                    if _identity(root) != identity:
                        break
            except FileNotFoundError:
                stop.wait(_CHECK_SECONDS)
            except (OSError, RuntimeError, ValueError) as error:
                _log.info("Watching failed: %s", error)
                return
        else:
            stop.wait(_CHECK_SECONDS)
        if _identity(root) != identity:
            changed()


def _identity(root: Path) -> tuple[int, int] | None:
    try:
        status = root.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
