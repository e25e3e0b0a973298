"""`morelike search` and `morelike apply`: rank a folder once, for a pipe."""

from pathlib import Path
from typing import Annotated

import typer

from ..constants import MAX_EXAMPLES, SEARCH_TOP
from ..errors import InvalidError
from ..service.exports import TAUGHT, Destination, Format, SavedSorter, read_concept
from ..service.inputs import read_file
from ..service.opening import up_to_date
from ..service.searches import SearchSettings
from ..validation import parsed
from .limits import LimitOptions, takes_limits
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .output import DryRun, Keyword, Null, Output, Relative, ResultsAs, destination
from .terminal import ask_for_text_model, progress_bar


@takes_limits
def search(
    limits: LimitOptions,
    folder: Folder,
    like: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="IMAGE",
            exists=True,
            dir_okay=False,
            help="An example, in the folder or not. May be repeated.",
        ),
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="Needs a model that reads text.")
    ] = None,
    avoid: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="A phrase to steer away from.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many images.")] = SEARCH_TOP,
    form: ResultsAs = None,
    output: Output = None,
    keyword: Keyword = None,
    dry_run: DryRun = False,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Print the paths of the images most like an example or a phrase, the best first."""
    examples, wanted = like or [], parsed(SearchSettings, text=text, avoid=avoid, seed=0)
    if not (examples or wanted.text):
        raise InvalidError("Say what to look for, with --like IMAGE or --text PHRASE.")
    if len(examples) > MAX_EXAMPLES:
        raise InvalidError(f"Give at most {MAX_EXAMPLES:,} examples.")
    to = _destination(form, output, null, keyword, relative, dry_run)
    settings = settings_from(locals())
    scope_in = limits.checked(settings)
    check = ask_for_text_model if any(wanted.phrases) else None
    with up_to_date(settings, progress_bar, "if first", check) as service:
        wanted.scope = scope_in(service)
        service.exports.write_most_like(examples, wanted, to, top)


@takes_limits
def apply(
    limits: LimitOptions,
    concept: Annotated[Path, typer.Argument(help="A file saved by `export --format concept`.")],
    folder: Folder,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help="The best K, instead of all above the cut."),
    ] = None,
    form: ResultsAs = None,
    output: Output = None,
    keyword: Keyword = None,
    dry_run: DryRun = False,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Find a saved concept in another folder, and print its matches, or a sorter's table."""
    settings = settings_from(locals())
    saved = read_concept(read_file(concept, settings))
    if isinstance(saved, SavedSorter):
        if top:
            raise InvalidError("A sorter gives every image a class, with no top.")
        form = form or (None if output or null else Format.CSV)
    to = _destination(
        form, output, null, keyword, relative, dry_run, isinstance(saved, SavedSorter)
    )
    scope_in = limits.checked(settings)
    with up_to_date(
        settings, progress_bar, "if first", lambda s: s.exports.check_concept(saved)
    ) as service:
        service.exports.write_concept_matches(saved, scope_in(service), to, top)


def _destination(
    form: Format | None,
    output: Path | None,
    null: bool,
    keyword: str | None,
    relative: bool,
    dry_run: bool,
    sorts: bool = False,
) -> Destination:
    to = destination(form, output, null, keyword, relative, Format.PATHS, dry_run)
    if to.form is Format.XMP and keyword is None and not sorts:
        raise InvalidError("--format xmp and --keyword go together.")
    if to.form in TAUGHT:
        raise InvalidError(f"--format {to.form} is for a saved search: see `morelike export`.")
    return to
