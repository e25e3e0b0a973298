"""Reading CSV files as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import charset_normalizer

from .errors import InvalidError

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]
    surplus: bool  # cells past the header's last, as an unquoted comma makes


def read_table(
    data: bytes, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[Record]:
    """Yield the rows under the header, with a cell for each of `columns` that the file has.

    `columns` maps each name to the lower-case headings that stand for it, best first.
    """
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InvalidError("This is not a text file. Save the table as CSV in UTF-8.")
    for delimiter in _DELIMITERS:
        rows = _rows(str(text), delimiter)
        for _, header in islice(rows, _ROWS_ABOVE_HEADER):
            places = _find_columns(header, columns)
            if all(name in places for name in required):
                return _records(rows, header, places)
    wanted = " and ".join(repr(next(iter(columns[name]))) for name in required)
    raise InvalidError(f"The table needs a header row with the columns {wanted}.")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield reader.line_num, row
    except csv.Error as error:
        raise InvalidError(f"Line {reader.line_num} is not valid CSV: {error}.") from error


def _find_columns(header: list[str], columns: Mapping[str, Collection[str]]) -> dict[str, int]:
    headings = [re.sub(r"[\s_-]+", " ", cell).strip().lower() for cell in header]
    places = {}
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
