"""Reading a list of paths, one to a line, as `find`, scripts, Windows and spreadsheets write it."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ...constants import MAX_PATH_LENGTH
from ...errors import InvalidError
from ...paths import escape, from_url, spellings_of, under_root
from ...tables import as_text, lines_of

_HEADING = re.compile(r"(?i)((image|file|full)[ _]?)?(path|name)s?|files?|images?")
# Whatever keeps a line from being a catalog's path as it stands.
_UNUSUAL = re.compile(r"""[\\:\0\x80-\U0010ffff]|/[./]|^[\s"'./]|[\s"'/,;]$""")
_ELSEWHERE = re.compile(r"[A-Za-z]:/|[A-Za-z][A-Za-z0-9+.-]*://")


class PathList:
    """Yields (line number, the catalog's spelling of the path). Opens no image."""

    def __init__(self, file: Path, root: Path) -> None:
        self.file = file
        self._root = root.resolve()
        self._roots = spellings_of(root)
        self._base: str | None = None

    def __iter__(self) -> Iterator[tuple[int, str]]:
        first = True
        for number, line in self._lines():
            unusual = _UNUSUAL.search(line)
            text = self._tidy(number, line) if unusual else line
            if not text or (first and _HEADING.fullmatch(text)):
                continue
            if first:
                self._base, first = self._written_from(text), False
            yield number, escape(self._under_root(number, text)) if unusual or self._base else text

    def refuse(self, number: int, fault: str) -> InvalidError:
        return InvalidError(f"Line {number} of {self.file}: {fault}")

    def _lines(self) -> Iterator[tuple[int, str]]:
        try:
            text = as_text(self.file.read_bytes())
        except OSError as error:
            raise InvalidError(f"Cannot read {self.file}: {error.strerror}.") from error
        for number, line in enumerate(lines_of(text), 1):
            if len(line := line.rstrip("\r\n")) > MAX_PATH_LENGTH:
                raise self.refuse(number, "it is too long. Put one path on each line.")
            yield number, line

    def _tidy(self, number: int, line: str) -> str:
        """Undo what saving does to a path, unless a file really has that odd name."""
        if "\0" in line:
            raise self.refuse(number, "it is not text. Put one path on each line.")
        text = line.strip().strip("\ufeff").rstrip(",;")
        if not text.isascii() and not os.path.lexists(self._root / text):
            # `find` writes each name's own bytes, and one old name makes all the list Windows-1252.
            own_bytes = os.fsdecode(text.encode("cp1252", "replace"))
            text = own_bytes if os.path.lexists(self._root / own_bytes) else text
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            text = text[1:-1].replace('""', '"')
        text = from_url(text).replace("\\", "/")
        return line if text and text != line and os.path.lexists(self._root / line) else text

    def _written_from(self, path: str) -> str | None:
        """Return the working folder if the list starts from there, as `find photos` writes it."""
        from_here = not os.path.lexists(self._root / path) and os.path.lexists(path)
        inside = under_root(Path(os.path.abspath(path)).as_posix(), self._roots)
        return Path.cwd().as_posix() if from_here and inside else None

    def _under_root(self, number: int, text: str) -> str:
        path = posixpath.normpath(posixpath.join(self._base or self._roots[0], text))
        if _ELSEWHERE.match(text):
            path = posixpath.normpath(text)
        if text.endswith("/") or path in self._roots:
            raise self.refuse(number, f"{escape(text)!r} is a folder, not an image.")
        if inside := under_root(path, self._roots):
            return inside
        raise self.refuse(
            number,
            f"{escape(text)!r} is outside the root {self._root}. "
            "Give paths relative to the root, or choose another --root.",
        )
