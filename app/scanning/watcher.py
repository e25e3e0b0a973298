"""Noticing that a folder has changed."""

import logging
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import watchfiles

from ..decoding.kinds import kind_of
from ..paths import escape, folder_of, on_disk
from .sidecars import is_sidecar
from .walk import is_litter

_CHECK_SECONDS = 2
# Elsewhere the system watches a whole tree. On Linux, watchfiles would walk it with the GIL held,
# through every link and excluded folder, so it is given the scan's folders instead.
_FOLDER_BY_FOLDER = sys.platform == "linux"
_log = logging.getLogger(__name__)


def watch(
    root: Path,
    scanned: Callable[[], frozenset[str]],
    changed: Callable[[], None],
    stop: threading.Event,
) -> None:
    """Call `changed` after events in the `scanned` folders, and when their drive comes or goes.

    Returns early if events cannot be had: the system's limit on watched folders is reached, or
    watchfiles has met a name that is not UTF-8.
    """
    while not stop.is_set():
        identity, folders = _identity(root), scanned()
        if identity and folders:
            try:
                events = watchfiles.watch(
                    *(on_disk(root, folder) for folder in (folders if _FOLDER_BY_FOLDER else [""])),
                    recursive=not _FOLDER_BY_FOLDER,
                    watch_filter=lambda change, name: _matters(root, scanned(), change, Path(name)),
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
                    # A folder that was made anew under its old name has lost its watch.
                    remade = any(Path(name).is_dir() for _, name in changes)
                    if _identity(root) != identity or remade or scanned() != folders:
                        break
            except FileNotFoundError:
                changed()
                stop.wait(_CHECK_SECONDS)
            except (OSError, RuntimeError, ValueError) as error:
                _log.info("Watching failed: %s", error)
                return
        else:
            stop.wait(_CHECK_SECONDS)
        if _identity(root) != identity:
            changed()


def _matters(root: Path, folders: frozenset[str], change: watchfiles.Change, path: Path) -> bool:
    if path != root and path.is_relative_to(root):
        inside = escape(path.relative_to(root).as_posix())
        if is_litter(path.name) or folder_of(inside) not in folders:
            return False
    is_read = bool(kind_of(path.name)) or is_sidecar(path.name)
    return is_read or change == watchfiles.Change.deleted or path.is_dir()


def _identity(root: Path) -> tuple[int, int] | None:
    try:
        status = root.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
