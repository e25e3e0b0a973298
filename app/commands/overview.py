"""`morelike overview`: what a folder holds, at a glance."""

from collections.abc import Iterator
from typing import Annotated

import typer

from ..errors import InvalidError
from ..service.opening import up_to_date
from ..service.overview import Overview
from ..spelling import on_one_line
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .output import Relative, print_bytes, print_lines
from .terminal import progress_bar


def overview(
    folder: Folder,
    group: Annotated[
        int | None, typer.Option(metavar="ID", help="Print the paths of this group instead.")
    ] = None,
    period: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Or those of 2024, 2024-05, 2024-05-01 or 'undated'."),
    ] = None,
    relative: Relative = False,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Index what is new, and print the main groups of pictures and the timeline."""
    if group is not None and period is not None:
        raise InvalidError("Choose --group or --period, not both.")
    which = period if group is None else group
    with up_to_date(settings_from(locals()), progress_bar, "if first") as service:
        if which is None:
            print_lines(_table(service.overview.get_overview()))
        else:
            print_bytes(service.overview.path_list(which, relative))


def _table(found: Overview) -> Iterator[str]:
    yield f"{'group':<10}  {'images':>9}  typical"
    for group in found.groups:
        covers = "  ".join(on_one_line(cover.path) for cover in group.covers)
        yield f"{group.id:<10}  {group.images:>9,}  {covers}"
    yield f"\n{'period':<10}  {'images':>9}"
    for period in found.timeline:
        yield f"{period.period:<10}  {period.images:>9,}"
    if found.undated:
        yield f"{'undated':<10}  {found.undated:>9,}"
