r"""Paths as the catalog keeps them: under the root, with `/`, and always valid UTF-8.

A byte that is not UTF-8 is written `\xe9`. A backslash that would look like such an escape is
itself written `\x5c`, so that every name has one spelling and can be had back.
"""

import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from .data_files import THUMBNAILS

_NEEDS_ESCAPE = re.compile(r"[\udc80-\udcff]|\\(?=x[0-9a-f]{2})")
_ESCAPE = re.compile(r"\\x(5c|[89a-f][0-9a-f])")


def escape(name: str) -> str:
    if name.isascii() and "\\" not in name:
        return name
    return _NEEDS_ESCAPE.sub(lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", name)


def unescape(path: str) -> str:
    if "\\" not in path:
        return path
    return _ESCAPE.sub(lambda m: "\\" if m[1] == "5c" else chr(0xDC00 + int(m[1], 16)), path)


def on_disk(root: Path, path: str) -> Path:
    return root / unescape(path)


def spellings_of(root: Path) -> list[str]:
    """A root may be written with or without the links on the way to it."""
    return [Path(place).as_posix() for place in (root.resolve(), os.path.abspath(root))]


def under_root(path: str, roots: list[str]) -> str | None:
    """Return what follows the root, in any of its spellings, in an absolute path."""
    prefixes = (f"{root.rstrip('/')}/" for root in roots)
    return next((path.removeprefix(p) for p in prefixes if path.startswith(p)), None)


def from_url(path: str) -> str:
    """Undo a file:// address's escapes. Any other path stays as it is."""
    is_url = path.startswith("file://")
    return unquote(path.removeprefix("file://"), errors="surrogateescape") if is_url else path


def folded(path: str) -> str:
    """Without the differences that Windows and macOS ignore."""
    return unicodedata.normalize("NFC", path).casefold()


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def span(folder: str) -> tuple[str, str]:
    """Return (low, high) such that low <= path < high for just the paths under `folder`."""
    folder = folder.strip("/")
    return (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")


def thumbnail_file(data_folder: Path, name: str) -> Path:
    return data_folder / THUMBNAILS / name[:2] / f"{name}.thumb"
