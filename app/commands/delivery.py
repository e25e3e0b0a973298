"""Where and in what form a command's results go."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..errors import ConflictError, InvalidError, StorageError
from ..scanning.packages import refuse_inside_package
from .terminal import CLOSED_PIPE_STATUS, is_closed_pipe, say

if TYPE_CHECKING:
    from ..exports.bundles import Bundle
    from ..exports.folders import Placing
    from ..exports.selection import Selection
    from ..exports.streams import ResultFormat
    from ..indexing.collection import Collection
    from ..searches.search import Search


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    PATHS = "paths"
    PATHS0 = "paths0"
    ZIP = "zip"
    COPIES = "copies"
    SYMLINKS = "symlinks"
    HARDLINKS = "hardlinks"
    XMP = "xmp"
    LABELS = "labels"
    TRAINING = "training"
    CONCEPT = "concept"


TAUGHT = (Format.LABELS, Format.TRAINING, Format.CONCEPT)
"""The formats that hold what a search was taught, rather than its results."""

_PLACINGS = (Format.COPIES, Format.SYMLINKS, Format.HARDLINKS)
_BY_ENDING = {
    ".csv": Format.CSV,
    ".json": Format.JSON,
    ".txt": Format.PATHS,
    ".zip": Format.ZIP,
    ".concept": Format.CONCEPT,
}


def format_option(formats: Iterable[Format], default: Format) -> typer.models.OptionInfo:
    text = f"One of {', '.join(formats)}. Default: by the output's ending, else {default}."
    option = typer.Option("--format", "-f", metavar="FORMAT", help=text, show_default=False)
    return cast("typer.models.OptionInfo", option)


ResultsAs = Annotated[
    Format | None, format_option((form for form in Format if form not in TAUGHT), Format.PATHS)
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A new file or folder. Default: standard output."),
]
Keyword = Annotated[str | None, typer.Option(help="The keyword that --format xmp writes.")]
Relative = Annotated[
    bool, typer.Option("--relative", help="List paths relative to the folder of pictures.")
]
Null = Annotated[
    bool, typer.Option("--null", "-0", help="End each path with NUL, for xargs -0. As -f paths0.")
]


def choose_format(given: Format | None, output: Path | None, null: bool, default: Format) -> Format:
    if null and given not in (None, Format.PATHS, Format.PATHS0):
        raise InvalidError(f"--null is for lists of paths, not for --format {given}.")
    if null:
        return Format.PATHS0
    if given is None and output and output.suffix.lower() not in _BY_ENDING:
        raise InvalidError(f"Say with --format what to write to {output}, such as csv or copies.")
    return given or (_BY_ENDING[output.suffix.lower()] if output else default)


@dataclass
class Delivery:
    """Checks itself when it is made, so that a mistake shows before any long work."""

    form: Format
    output: Path | None
    keyword: str | None
    relative: bool
    _left_out: int = 0

    def __post_init__(self) -> None:
        from ..exports.folders import require_unused
        from ..exports.sidecars import check_keyword

        form, output = self.form, self.output
        if output:
            refuse_inside_package(output)
        if (form is Format.XMP) != (self.keyword is not None):
            raise InvalidError("--format xmp and --keyword go together.")
        if self.keyword is not None:
            check_keyword(self.keyword)
            if output:
                raise InvalidError("Sidecars are written beside the pictures. Leave out --output.")
        elif output is None:
            is_binary = form in (Format.ZIP, Format.TRAINING)
            if form in _PLACINGS or (is_binary and sys.stdout.isatty()):
                raise InvalidError(f"--format {form} needs --output.")
        elif self._fills_folder:
            with self._writing():
                require_unused(output)
        elif os.path.lexists(output):
            raise ConflictError(f"{output} exists already. Nothing is ever overwritten.")

    def send_results(self, selection: "Selection", collection: "Collection") -> None:
        from ..exports.bundles import picture_bundle
        from ..exports.failures import name_missing
        from ..exports.sidecars import write_sidecars
        from ..exports.streams import stream_results

        if not len(selection.rows):
            say("No image matches.", "yellow")
        with self._writing():
            if not (self._fills_folder or self.form is Format.ZIP):  # those name them themselves
                name_missing(selection.missing, self._leave_out)
            if self.keyword is not None:
                written = write_sidecars(selection, self.keyword, collection, self._leave_out)
                say(f"Sidecars written: {written:,}.")
            elif self._fills_folder:
                self._fill(picture_bundle(selection), self.form, collection)
            else:
                form = cast("ResultFormat", self.form.value)
                root = None if self.relative else collection.root
                self._write(stream_results(selection, form, collection, root, self._leave_out))
            if companions := selection.files.companions:
                say(f"Images: {len(selection.rows):,}. RAW files with them: {companions:,}.", "dim")

    def send_teaching(self, search: "Search", collection: "Collection") -> None:
        from ..exports.bundles import training_bundle
        from ..exports.concept_file import write_concept
        from ..exports.streams import stream_labels

        with self._writing():
            if self.form is Format.CONCEPT:
                self._write([write_concept(search, collection)])
            elif self.form is Format.LABELS:
                self._write(stream_labels(search, "labels", collection))
            elif self._fills_folder:
                self._fill(training_bundle(search, collection), Format.COPIES, collection)
            else:
                self._write(stream_labels(search, "training", collection, self._leave_out))

    @property
    def _fills_folder(self) -> bool:
        if self.form is Format.TRAINING:
            return self.output is not None and self.output.suffix.lower() != ".zip"
        return self.form in _PLACINGS

    def _fill(self, bundle: "Bundle", form: Format, collection: "Collection") -> None:
        from ..exports.folders import fill_folder

        assert self.output is not None
        placing = cast("Placing", form.value)
        placed = fill_folder(self.output, bundle, placing, collection.pictures, self._leave_out)
        say(f"Files placed in {self.output}: {placed:,}.")

    def _write(self, pieces: Iterable[bytes]) -> None:
        from ..exports.folders import write_new

        if self.output:
            write_new(self.output, pieces)
            say(f"Wrote {self.output}.")
        else:
            print_bytes(pieces)

    def _leave_out(self, path: str, reason: str) -> None:
        self._left_out += 1
        say(f"Left out {path}: {reason}.", "yellow")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            place = self.output or "the output"
            raise StorageError(f"Cannot write {place}: {error.strerror}.") from error
        if self._left_out:
            raise ConflictError(f"Files left out: {self._left_out:,}. The rest is complete.")


def print_bytes(pieces: Iterable[bytes]) -> None:
    """Write to standard output, and end quietly if its reader has had enough, as `head` does."""
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Or Python would complain again on leaving, when it flushes what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if is_closed_pipe(error):
            raise typer.Exit(CLOSED_PIPE_STATUS) from None
        raise
