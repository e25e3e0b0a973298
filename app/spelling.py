r"""Paths as exports write them, so that no name is taken for a formula, an option or two lines.

A risky first character gets `./` before it, which leaves the path as usable as it was. Elsewhere a
character is written like `\x0a`, as the catalog writes bytes that are not UTF-8.
"""

import re

_FORMULA = "=+\\-@＝＋－＠"
# A name without an extension, such as "1-2" or "007", would become a date or a number.
_RISKY_START = re.compile(rf"""[{_FORMULA}\s'"\ufeff]|[^./]*\Z""")
# Spreadsheets set to another language start a new cell at a semicolon, even inside quotes.
_RISKY_IN_CELL = re.compile(rf"""[\x00-\x1f\x7f]| \Z|;(?=[\s"]*[{_FORMULA}])""")
_PLAIN = re.compile(r"\w[^\x00-\x1f\x7f;]*\.\w+")  # neither of those, and quicker to tell
_RISKY_IN_LINE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_HEX = re.compile(r"\\x(?!5c)([0-7][0-9a-f])")


def anchored(path: str) -> str:
    return f"./{path}" if _RISKY_START.match(path) else path


def as_cell(path: str) -> str:
    return path if _PLAIN.fullmatch(path) else _RISKY_IN_CELL.sub(_as_hex, anchored(path))


def as_text_cell(text: str) -> str:
    """For words that are no path. One that could be a formula gets an apostrophe before it."""
    guarded = f"'{text}" if re.match(rf"""[\s"]*[{_FORMULA}]""", text) else text
    return _RISKY_IN_CELL.sub(_as_hex, guarded)


def as_list_cell(paths: list[str]) -> str:
    return "|".join(as_cell(path).replace("|", r"\x7c") for path in paths)


def on_one_line(name: str) -> str:
    return _RISKY_IN_LINE.sub(_as_hex, name)


def read_back(spelled: str) -> str:
    """Return the catalog's path for one that was taken from an export."""
    return _HEX.sub(lambda match: chr(int(match[1], 16)), spelled).removeprefix("./")


def text_read_back(cell: str) -> str:
    """Undo `as_text_cell`, for one line of words."""
    text = cell.replace(r"\x3b", ";")
    return text[1:] if text[:1] == "'" and as_text_cell(text[1:])[:1] == "'" != text[1:2] else text


def _as_hex(match: re.Match[str]) -> str:
    return f"\\x{ord(match[0]):02x}"
