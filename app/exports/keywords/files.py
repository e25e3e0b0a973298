"""Reading and replacing a sidecar, which another program may be using at the same time."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

import xxhash

from ...constants import MAX_XMP_MB
from ...paths import unescape
from ...scanning.packages import package_around


class LeftAloneError(Exception):
    """Says why a sidecar is not touched."""


def located(root: Path, path: str) -> str:
    """As `on_disk`, but as text: a preview would spend most of its time on making a Path."""
    return f"{root}/{unescape(path)}"


def read_sidecar(path: Path | str) -> bytes | None:
    """Return None if there is none."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    if stat.S_ISLNK(status.st_mode):  # it may lead anywhere, or to another picture's
        raise LeftAloneError("it is a symbolic link")
    if not stat.S_ISREG(status.st_mode):
        raise LeftAloneError("it is not a file")
    if status.st_size > MAX_XMP_MB * 10**6:
        raise LeftAloneError(f"it is over the limit of {MAX_XMP_MB} MB")
    with open(path, "rb") as file:
        return file.read()


def require_writable_folder(folder: str) -> None:
    if package := package_around(f"{folder}/any"):
        raise LeftAloneError(f"it is inside {package.name}, which only its program may change")
    if not is_writable(folder):
        raise LeftAloneError("its folder is read-only")


def is_writable(path: str) -> bool:
    """For root too, who could, but whose person has said no."""
    return bool(os.stat(path).st_mode & 0o222) and os.access(path, os.W_OK)


def replace_sidecar(
    path: Path, before: bytes | None, after: bytes | None, picture: Path, writer: Path
) -> None:
    """All or nothing, and only if it still holds `before`. None stands for no file."""
    scratch = scratch_for(path, writer)
    scratch.unlink(missing_ok=True)
    try:
        if after is not None:
            _write(scratch, after, picture if before is None else path, before is not None)
        if read_sidecar(path) != before:
            raise LeftAloneError("another program changed it meanwhile")
        if after is None:
            path.unlink()
        else:
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def scratch_for(path: Path, writer: Path) -> Path:
    """The same each time for one data folder, so that what a crash left can be cleared away."""
    name = xxhash.xxh3_64_hexdigest(os.fsencode(writer / path.name))
    return path.with_name(f".morelike-{name}.part")


def _write(scratch: Path, data: bytes, like: Path, replaces: bool) -> None:
    """A new sidecar repeats what its picture says, so it is no more open than that."""
    status = like.stat()
    mode = status.st_mode & 0o666 | stat.S_IWUSR
    with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if sys.platform != "win32":
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(scratch, *owner, follow_symlinks=False)
    if replaces:
        with suppress(OSError):  # memory cards and some shares keep no permissions
            shutil.copystat(like, scratch)
        os.utime(scratch)  # photo managers look for a newer time
