"""`morelike search` and `morelike apply`: rank a folder once, for a pipe."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InvalidError, ModelError
from ..settings import MAX_EXAMPLES, SEARCH_TOP, Settings
from .delivery import (
    TAUGHT,
    Delivery,
    Format,
    Keyword,
    Null,
    Output,
    Relative,
    ResultsAs,
    choose_format,
)
from .index import bring_up_to_date
from .inputs import choices_from, read_file
from .options import DataDir, Exclude, Folder, ModelName, settings_from
from .terminal import say

if TYPE_CHECKING:
    from ..indexing.collection import Collection


def search(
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
    top: Annotated[int, typer.Option(min=1, metavar="K", help="How many images.")] = SEARCH_TOP,
    form: ResultsAs = None,
    output: Output = None,
    keyword: Keyword = None,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Print the paths of the images most like an example or a phrase, the best first."""
    from ..exports.selection import select_from
    from ..searches.one_off import one_off_search

    examples, choices = like or [], choices_from(text=text, seed=0)
    if not (examples or choices.text):
        raise InvalidError("Say what to look for, with --like IMAGE or --text PHRASE.")
    if len(examples) > MAX_EXAMPLES:
        raise InvalidError(f"Give at most {MAX_EXAMPLES:,} examples.")
    delivery = _delivery(form, output, null, keyword, relative)

    def check(collection: "Collection") -> None:
        if choices.text and (remedy := collection.slot.text_remedy):
            raise ModelError(remedy)

    settings = settings_from(folder=folder, data_dir=data_dir, model=model, exclude=exclude)
    with up_to_date(settings, check) as collection:
        found = one_off_search(collection, examples, choices)
        delivery.send_results(select_from(found, collection, "top", top), collection)


def apply(
    concept: Annotated[Path, typer.Argument(help="A file saved by `export --format concept`.")],
    folder: Folder,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="K", help="The best K, instead of all above the cut."),
    ] = None,
    form: ResultsAs = None,
    output: Output = None,
    keyword: Keyword = None,
    null: Null = False,
    relative: Relative = False,
    data_dir: DataDir = None,
    model: ModelName = None,
    exclude: Exclude = None,
) -> None:
    """Find a saved concept in another folder, and print the paths of its matches."""
    from ..exports.concept_file import read_concept

    delivery = _delivery(form, output, null, keyword, relative)
    settings = settings_from(folder=folder, data_dir=data_dir, model=model, exclude=exclude)
    saved = read_concept(read_file(concept, settings.max_upload_mb, "MORELIKE_MAX_UPLOAD_MB"))
    with up_to_date(settings, saved.check_model) as collection:
        delivery.send_results(saved.apply(collection, top), collection)


def _delivery(
    form: Format | None, output: Path | None, null: bool, keyword: str | None, relative: bool
) -> Delivery:
    form = choose_format(form, output, null, Format.PATHS)
    if form in TAUGHT:
        raise InvalidError(f"--format {form} is for a saved search: see `morelike export`.")
    return Delivery(form, output, keyword, relative)


@contextmanager
def up_to_date(settings: Settings, check: Callable[["Collection"], None]) -> Iterator["Collection"]:
    """Index what is new, once `check` has passed. Beside a server, that is the server's job."""
    from ..catalog.data_folder import InUseError
    from ..indexing.collection import open_collection, visit_collection

    with ExitStack() as stack:
        try:
            collection = stack.enter_context(open_collection(settings))
        except InUseError:
            collection = stack.enter_context(visit_collection(settings))
            check(collection)
            snapshot = collection.snapshots.current()
            if collection.slot.name and not snapshot.has("model"):
                raise ModelError(
                    collection.slot.failure
                    or "Another morelike has this folder open, and has not run the model "
                    f"{collection.slot.name} on it to the end. Wait for it, or stop it."
                ) from None
            say(
                f"Another morelike has this folder open: using its {snapshot.count:,} images.",
                "dim",
            )
        else:
            # A model named for one search becomes the collection's own only if it has none yet.
            if collection.database.fact("model") or not collection.slot.name:
                collection.slot.remember = False
            check(collection)
            bring_up_to_date(collection)
        yield collection
