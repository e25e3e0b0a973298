"""Reading CSV files as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from .errors import InvalidError

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]
    surplus: bool  # cells past the header's last, as an unquoted comma makes


def read_table(
    data: bytes,
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    find_more: Callable[[list[str], dict[str, int]], dict[str, int]] = lambda *_: {},
) -> Iterator[Record]:
    """Yield the rows under the header, with a cell for each of `columns` that the file has.

    `columns` maps each name to the lower-case headings that stand for it, best first.
    `find_more` places further columns, given the headings and the places so far.
    """
    text = as_text(data)
    if "\0" in text:
        raise InvalidError("This is not a CSV file. In a spreadsheet, save it as “CSV UTF-8”.")
    for number, line in enumerate(islice(_LINE.finditer(text), _LINES_ABOVE_HEADER), 1):
        heading = line[0][: csv.field_size_limit()]
        for delimiter in _DELIMITERS:
            header = next(csv.reader([heading], delimiter=delimiter, skipinitialspace=True), [])
            if all(name in _find_columns(header, columns) for name in required):
                rows = _rows(text[line.end() :], delimiter, number)
                places = _find_columns(header, columns)
                return _records(rows, header, places | find_more(_headings(header), places))
    wanted = " and ".join(repr(next(iter(columns[name]))) for name in required)
    raise InvalidError(f"The table needs a header row with the columns {wanted}.")


def as_text(data: bytes) -> str:
    """A byte order mark decides; then the first of these that fits, so that nothing is guessed."""
    from bs4 import UnicodeDammit

    # It logs a false alarm about empty data.
    found = data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return found or ""


def lines_of(text: str) -> Iterator[str]:
    """Yield each line with its ending. Unlike `splitlines`, this leaves odd file names whole."""
    return (line[0] for line in _LINE.finditer(text))


def _rows(text: str, delimiter: str, lines_before: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not empty, with the line on which it starts."""
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = csv.reader(lines_of(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = lines_before + 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = lines_before + reader.line_num + 1
    except csv.Error as error:
        raise InvalidError(f"Line {line} is not valid CSV: {error}. Check its quotes.") from error


def _headings(header: list[str]) -> list[str]:
    return [re.sub(r"[\s_-]+", " ", cell).strip().lower() for cell in header]


def _find_columns(header: list[str], columns: Mapping[str, Collection[str]]) -> dict[str, int]:
    headings, places = _headings(header), {}
    for name, spellings in columns.items():
        spelling = next((spelling for spelling in spellings if spelling in headings), None)
        if spelling is None:
            continue
        if headings.count(spelling) > 1:
            raise InvalidError(f"The header has the column {spelling!r} twice. Remove one.")
        places[name] = headings.index(spelling)
    return places


def _records(
    rows: Iterator[tuple[int, list[str]]], header: list[str], places: dict[str, int]
) -> Iterator[Record]:
    for line, row in rows:
        if row != header:
            cells = {name: row[at].strip() if at < len(row) else "" for name, at in places.items()}
            yield Record(line, cells, any(cell.strip() for cell in row[len(header) :]))
