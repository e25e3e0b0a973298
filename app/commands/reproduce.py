"""`morelike reproduce`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from .reports import make_folder, table_printer, write_files
from .terminal import console


class Scaling(StrEnum):
    UNIT = "unit"
    STANDARD = "standard"
    RAW = "raw"


def reproduce(
    folder: Annotated[Path, typer.Argument(help="Holds the UCI files.", show_default=False)],
    scaling: Annotated[
        Scaling, typer.Option(help="Each feature from 0 to 1, at unit variance, or as it is.")
    ] = Scaling.STANDARD,
    repeats: Annotated[int, typer.Option(min=2, max=1000, help="Of each experiment.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same figures.")] = 0,
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="For paper.html.")] = Path(
        "morelike-evaluation"
    ),
) -> None:
    """Run the experiments of Hu, Lu & Wang (2013) on the UCI data sets."""
    from ..service.evaluation import Uci, own_threads, run_experiments, to_html

    uci, printer, sections = Uci(folder, scaling), table_printer(), []
    make_folder(output)
    summary = (
        f"Features: {scaling}. {repeats} repeats, seed {seed}. ± is a 95% confidence interval, "
        "and a difference is paired, against informative."
    )
    printer.print(summary)
    with own_threads(), console.status("Running"):
        for section in run_experiments(uci, repeats, seed):
            printer.print(f"\n[bold]{section.heading}[/]\n{section.text}", section.table)
            sections.append(section)
    page = to_html("The experiments of Hu, Lu & Wang (2013)", summary, sections)
    write_files(output, {"paper.html": page.encode()})
