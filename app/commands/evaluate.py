"""`morelike evaluate`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer
from rich.progress import Progress

from ..errors import InvalidError, ModelError
from ..settings import MAX_BATCH_SIZE, MAX_SIMULATED_ROUNDS, MAX_SIMULATED_SEARCHES
from .inputs import choices_from, read_file
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .reports import make_folder, table_printer, write_files
from .search import up_to_date
from .terminal import console, say

if TYPE_CHECKING:
    from ..evaluation.classes import Classes
    from ..evaluation.findings import Findings
    from ..evaluation.simulation import Protocol, Scores, User
    from ..indexing.collection import Collection
    from ..learning.index import Index
    from ..learning.options import Options

_ADJUSTABLE = (
    "C",
    "diversity",
    "candidates",
    "kernel_width",
    "presumed_negatives",
    "learn_weights",
)
_UNMATCHED_SHOWN = 5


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
    from ..evaluation.findings import Findings
    from ..evaluation.simulation import Protocol, users_with_examples

    contenders = _contenders(strategy)
    if text is not None and "{}" not in text:
        raise InvalidError("--text needs {} where the class's name goes, as in 'a photo of {}'.")
    settings = settings_from(folder=folder, data_dir=data_dir, model=model, exclude=exclude)
    limit = (settings.max_upload_mb, "MORELIKE_MAX_UPLOAD_MB")
    table = read_file(classes, *limit) if classes else None
    protocol = Protocol(rounds, batch_size, wrong_labels, top)

    def prepare(collection: "Collection") -> None:
        collection.slot.remember = False
        if text and (remedy := collection.slot.text_remedy):
            raise ModelError(remedy)

    with up_to_date(settings, prepare) as collection:
        snapshot, truth = collection.snapshots.current(), _classes(collection, table)
        if text:
            users = _users_with_text(collection, truth, text, seed)
        else:
            users = users_with_examples(truth, searches, seed)
        features = "colour and texture" if snapshot.has("colour") else "imported vectors"
        features += f" with {collection.slot.name}" if collection.slot.name else ""
    # The data folder is free again: a server may start while this runs.
    make_folder(output)
    start = f"the phrase “{text}”" if text else "one example"
    summary = (
        f"{truth.known.sum():,} images in {len(truth.members):,} classes, by {features}. "
        f"{len(users):,} searches from {start}, in batches of {batch_size}, "
        f"with {100 * wrong_labels:g}% wrong labels. Seed {seed}."
    )
    say(summary)
    scores = _simulate(snapshot.index, truth, users, contenders, protocol)
    _deliver(
        Findings(f"morelike on {collection.root.name}", summary, protocol, users, scores), output
    )


def _contenders(given: list[str] | None) -> dict[str, "Options"]:
    from ..learning.options import Options
    from ..learning.strategies.names import StrategyName

    contenders = {}
    for spelling in [Options.strategy, *(given or get_args(StrategyName))]:
        name, *assignments = "".join(spelling.split()).split(",")
        changes = {each.partition("=")[0]: each.partition("=")[2] for each in assignments}
        if unknown := [key for key in changes if key not in _ADJUSTABLE]:
            raise InvalidError(f"{unknown[0]!r} is none of the settings {', '.join(_ADJUSTABLE)}.")
        contenders[",".join([name, *assignments])] = choices_from(
            strategy=name, **changes
        ).options()
    return contenders


def _classes(collection: "Collection", table: bytes | None) -> "Classes":
    from ..evaluation.classes import from_folders, from_table

    usable = collection.snapshots.current().usable
    if table is None:
        return from_folders(collection, usable)
    classes, unmatched = from_table(collection, usable, table)
    if unmatched:
        say(f"Rows left out, since they name no image: {len(unmatched):,}.", "yellow")
        for sentence in unmatched[:_UNMATCHED_SHOWN]:
            say(f"  {sentence}", "dim")
    return classes


def _users_with_text(
    collection: "Collection", classes: "Classes", text: str, seed: int
) -> list["User"]:
    from ..evaluation.simulation import users_with_phrases

    snapshot = collection.snapshots.current()
    words = {name: name.replace("_", " ").replace("-", " ") for name in classes.members}
    phrases = {n: collection.embed_phrase(text.replace("{}", words[n]), snapshot) for n in words}
    return users_with_phrases(phrases, seed)


def _simulate(
    index: "Index",
    classes: "Classes",
    users: list["User"],
    contenders: dict[str, "Options"],
    protocol: "Protocol",
) -> dict[str, "Scores"]:
    """Show progress as a bar, or in a log as a line for every tenth."""
    from ..evaluation.simulation import simulate

    total = len(users) * len(contenders)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Searching", total=total)

        def advance() -> None:
            bar.advance(task)
            done = int(bar.tasks[0].completed)
            if not console.is_terminal and done * 10 % total < 10:
                say(f"Searching {done:,} of {total:,}, over {len(contenders)} strategies")

        return simulate(index, classes, users, contenders, protocol, advance)


def _deliver(findings: "Findings", folder: Path) -> None:
    printer = table_printer()
    printer.print("\nmAP by round", findings.progress_table())
    printer.print(f"\nAfter round {findings.protocol.rounds}", findings.final_table())
    printer.print("\n± is a 95% confidence interval. The one against the default is paired.")
    page = findings.to_html().encode(errors="backslashreplace")
    write_files(folder, {"evaluation.html": page, "evaluation.csv": findings.to_csv()})
