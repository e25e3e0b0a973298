"""`morelike evaluate`"""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from ..constants import MAX_BATCH_SIZE, MAX_SIMULATED_ROUNDS, MAX_SIMULATED_SEARCHES
from ..errors import InvalidError
from ..service.inputs import read_file
from ..service.opening import Service, up_to_date
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .reports import make_folder, table_printer, write_files
from .terminal import console, progress_bar, say


def evaluate(
    folder: Folder,
    classes: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="Columns path and class. Default: a class a subfolder."),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[,SETTING=VALUE]",
            help="Compare the default with this, such as random or informative,C=1000. "
            "May be repeated. Default: every strategy.",
        ),
    ] = None,
    text: Annotated[
        str | None,
        typer.Option(metavar="PHRASE", help="Search once for each class, from 'a photo of {}'."),
    ] = None,
    searches: Annotated[
        int, typer.Option(min=2, max=MAX_SIMULATED_SEARCHES, help="Each starts from one example.")
    ] = 100,
    rounds: Annotated[int, typer.Option(min=1, max=MAX_SIMULATED_ROUNDS, help="In a search.")] = 3,
    batch_size: Annotated[int, typer.Option(min=1, max=MAX_BATCH_SIZE, help="In a round.")] = 10,
    wrong_labels: Annotated[
        float, typer.Option(min=0, max=0.5, help="The share of labels that are wrong.")
    ] = 0,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="For precision at K.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same figures.")] = 0,
    output: Annotated[
        Path, typer.Option(metavar="FOLDER", help="For evaluation.csv and evaluation.html.")
    ] = Path("morelike-evaluation"),
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Measure the strategies with simulated users, on pictures whose classes you know."""
    from ..service.evaluation import Evaluation, Protocol, contenders_from

    contenders = contenders_from(strategy)
    if text is not None and "{}" not in text:
        raise InvalidError("--text needs {} where the class's name goes, as in 'a photo of {}'.")
    settings = settings_from(locals())
    table = read_file(classes, settings) if classes else None
    protocol = Protocol(rounds, batch_size, wrong_labels, top)
    with up_to_date(
        settings, progress_bar, "never", Service.require_text if text else None
    ) as service:
        evaluation = Evaluation.of(service, table, text, searches, protocol, seed)
    make_folder(output)
    say(evaluation.summary)

    total = len(evaluation.users) * len(contenders)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Searching", total=total)

        def advance() -> None:
            """In a log, a line for every tenth."""
            bar.advance(task)
            done = int(bar.tasks[0].completed)
            if not console.is_terminal and done * 10 % total < 10:
                say(f"Searching {done:,} of {total:,}, over {len(contenders)} strategies")

        findings = evaluation.run(contenders, advance)

    printer = table_printer()
    printer.print("\nmAP by round", findings.progress_table())
    printer.print(f"\nAfter round {rounds}", findings.final_table())
    printer.print("\n± is a 95% confidence interval. The one against the default is paired.")
    page = findings.to_html().encode(errors="backslashreplace")
    write_files(output, {"evaluation.html": page, "evaluation.csv": findings.to_csv()})
