"""The patterns of `--exclude`: how they are read, and which paths they cover.

A pattern matches a name or a path under the folder, in any letter case. Once read, one that starts
with `/` matches only from the top of the folder, and so still holds when the folder has moved.
"""

import fnmatch
import glob
import os
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ..errors import InvalidError
from ..paths import escape, folder_of, on_disk, under_root

_FOLDERS_REMEMBERED = 1024


class Exclusions:
    def __init__(self, root: Path, patterns: Sequence[str]) -> None:
        self._root, self._real_root = root, root.resolve()
        self._rules = {pattern: _compile(pattern) for pattern in patterns}
        self._covers_folder = lru_cache(_FOLDERS_REMEMBERED)(self.covers)

    def matching(self, path: str) -> list[str]:
        """Return the patterns that match this file or folder itself."""
        if not self._rules:
            return []
        path = unicodedata.normalize("NFC", path)
        spellings = (path, path.rpartition("/")[2])
        return [
            pattern
            for pattern, rule in self._rules.items()
            if any(map(rule.match, [f"/{path}"] if pattern.startswith("/") else spellings))
        ]

    def covers(self, path: str) -> bool:
        """Whether a path, or any folder above it, is excluded."""
        return bool(path) and (self._covers_folder(folder_of(path)) or bool(self.matching(path)))

    def covers_target(self, path: str) -> bool:
        """Whether a path leads, through links, to something that is excluded."""
        if not self._rules:
            return False
        target = _under(self._real_root, Path(os.path.realpath(on_disk(self._root, path))))
        return target is not None and self.covers(escape(target))


def read_pattern(given: str, root: Path) -> str:
    """Turn what a person typed into the pattern to keep. Refuses a path that is somewhere else."""
    typed = os.path.expanduser(given).replace(os.sep, "/")
    relative = _trimmed(typed).removeprefix("./").lstrip("/")
    inside = _place_in(root, typed, relative)
    if inside == "" or relative in ("", "."):
        raise InvalidError(f"Cannot exclude {given}: that is all of {root}.")
    path = inside or relative
    # A name that is there, such as "Trip [2020]", is meant to the letter.
    pattern = glob.escape(path) if os.path.lexists(root / path) else path
    return escape(f"/{pattern}" if inside else pattern)


def shown(pattern: str) -> str:
    return re.sub(r"\[([*?[])\]", r"\1", pattern)


def _place_in(root: Path, typed: str, relative: str) -> str | None:
    """If `typed` is a path as a shell would take it, return where that is under the root."""
    is_absolute, first = os.path.isabs(typed), relative.partition("/")[0]
    is_in_root = first != ".." and os.path.lexists(root / first)
    if not is_absolute and ("/" not in typed or is_in_root or not os.path.lexists(first)):
        return None
    place, real_root = Path(os.path.abspath(_trimmed(typed) or "/")), root.resolve()
    # Links are followed only as far as the root, since the catalog knows what is below by name.
    for above in [*reversed(place.parents), place]:
        top = _under(real_root, Path(os.path.realpath(above)))
        if top is not None:
            return "/".join(filter(None, [top, *place.relative_to(above).parts]))
    if first == ".." or (is_absolute and not is_in_root and os.path.lexists(place.parents[-2:][0])):
        raise InvalidError(
            f"Cannot exclude {typed}: it is not inside {root}. Give its path under that folder."
        )
    return None


def _trimmed(pattern: str) -> str:
    return pattern.removesuffix("/**").rstrip("/")


def _under(root: Path, path: Path) -> str | None:
    return "" if path == root else under_root(path.as_posix(), [root.as_posix()])


def _compile(pattern: str) -> re.Pattern[str]:
    globs = {unicodedata.normalize("NFC", _trimmed(pattern))}
    globs |= {each.removeprefix("**/") for each in globs}  # which also stands for no folder
    globs |= {each.replace("/**/", "/") for each in globs}
    globs |= {each.replace("[", "[[]") for each in globs}  # brackets may be part of a name
    return re.compile("|".join(map(fnmatch.translate, globs)), re.IGNORECASE)
