"""`morelike searches`, `morelike export` and `morelike import-labels`: work on saved searches."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InvalidError
from ..service.exports import Format
from ..service.inputs import read_file
from ..service.labels import Imported
from ..service.opening import summarise_searches, visiting
from ..service.searches import SearchSettings
from ..spelling import on_one_line
from ..validation import parsed
from .options import DataDir, Folder, settings_from
from .output import DryRun, Keyword, Null, Output, Relative, destination, format_option, print_lines
from .terminal import say

Which = Annotated[
    str | None,
    typer.Option(
        "--search", "-s", metavar="ID|NAME", help="Which search, if the folder has several."
    ),
]


def searches(folder: Folder, data_dir: DataDir = None) -> None:
    """List a folder's searches, the most recently changed first."""
    lines = [f"{'id':<12}  {'changed (UTC)':<16}  relevant  irrelevant  name"]
    for summary in summarise_searches(settings_from(locals())):
        search, labels = summary.record, summary.labels
        name = "".join(c if c.isprintable() else " " for c in search.title)
        lines.append(
            f"{search.id}  {search.updated_at[:16]}  "
            f"{labels['relevant']:>8}  {labels['irrelevant']:>10}  {name}"
        )
    print_lines(line.rstrip() for line in lines)


def export(
    folder: Folder,
    which: Which = None,
    form: Annotated[Format | None, format_option(Format, Format.CSV)] = None,
    output: Output = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="K", help="The best K images.")] = None,
    marked: Annotated[bool, typer.Option("--marked", help="Only those marked relevant.")] = False,
    class_name: Annotated[
        str | None, typer.Option("--class", metavar="NAME", help="Only this class, if it sorts.")
    ] = None,
    keyword: Keyword = None,
    dry_run: DryRun = False,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
) -> None:
    """Export a search's matches (marked relevant or above its cut), classes, labels or concept."""
    to = destination(form, output, null, keyword, relative, Format.CSV, dry_run)
    with visiting(settings_from(locals())) as service:
        service.exports.write(service.searches.find_search(which), to, top, marked, class_name)


def import_labels(
    table: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", help="With the columns path and label.")
    ],
    folder: Folder,
    which: Which = None,
    new: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start a new search of this name.")
    ] = None,
    data_dir: DataDir = None,
) -> None:
    """Import labels as one round of a search, and list the rows that matched nothing."""
    if which and new is not None:
        raise InvalidError("Choose --search or --new, not both.")
    settings = settings_from(locals())
    data = read_file(table, settings)
    with visiting(settings, only_reads=False) as service:
        target = (
            service.searches.find_search(which) if new is None else parsed(SearchSettings, name=new)
        )
        done = service.labels.import_labels(target, data, strict=True)
    say_imported(done)
    print_lines(f"{row.line}\t{on_one_line(row.value)}\t{row.reason}" for row in done.unmatched)


def say_imported(done: Imported) -> None:
    say(
        f"Labels imported into search {done.search}: {done.imported:,} ({done.changed:,} changed). "
        f"Rows without a label: {done.blank:,}. "
        f"Rows that matched nothing: {done.unmatched_total:,}."
    )
