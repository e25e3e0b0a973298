"""Findings as text, tables and charts: for the terminal, or as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, FileSystemLoader
from matplotlib.figure import Figure
from rich import box, table
from rich.text import Text

from ..assets import TEMPLATES
from .curves import to_svg


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]  # the first cell names the row; the others are figures

    def __rich__(self) -> table.Table:
        drawn = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
        for number, heading in enumerate(self.header):
            drawn.add_column(Text(heading), justify="right" if number else "left", overflow="fold")
        for row in self.rows:
            drawn.add_row(*map(Text, row))
        return drawn


@dataclass(frozen=True)
class Section:
    heading: str
    text: str = ""
    figure: Figure | None = None
    table: Table | None = None


def to_html(title: str, summary: str, sections: Sequence[Section]) -> str:
    pages = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True)
    pages.filters["svg_base64"] = lambda figure: b64encode(to_svg(figure).encode()).decode()
    return pages.get_template("report.html").render(title=title, summary=summary, sections=sections)
