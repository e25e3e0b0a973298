"""Keeping other accounts out of a data folder, which holds thumbnails, paths and labels."""

import stat
from contextlib import suppress
from pathlib import Path

from ..data_files import FILE_PATTERNS, FOLDERS


def keep_private(directory: Path) -> None:
    """A folder that also holds other things, such as the pictures, keeps its own mode."""
    ours = {path for pattern in FILE_PATTERNS for path in directory.glob(pattern)}
    ours |= {directory / name for name in FOLDERS}
    with suppress(OSError):
        is_for_all = directory.stat().st_mode & stat.S_ISVTX  # as /tmp is
        if not is_for_all and ours.issuperset(directory.iterdir()):
            _close(directory)
        if directory.stat().st_mode & 0o077:
            for name in FOLDERS:  # made now, or they would be open when they first fill
                (directory / name).mkdir(mode=0o700, exist_ok=True)
    for path in ours:
        _close(path)


def _close(path: Path) -> None:
    with suppress(OSError):  # memory cards and some shares keep no permissions
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)
