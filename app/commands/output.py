"""The options that say where results go, and standard output."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InvalidError
from ..service.exports import EVERY_IMAGE, TAUGHT, Destination, Format, format_for
from .terminal import CLOSED_PIPE_STATUS, is_closed_pipe


def format_option(formats: Iterable[Format], default: Format) -> Any:
    text = f"One of {', '.join(formats)}. Default: by the output's ending, else {default}."
    return typer.Option("--format", "-f", metavar="FORMAT", help=text, show_default=False)


ResultsAs = Annotated[
    Format | None,
    format_option((form for form in Format if form not in (*TAUGHT, *EVERY_IMAGE)), Format.PATHS),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A new file or folder. Default: standard output."),
]
Keyword = Annotated[
    str | None, typer.Option(help="What --format xmp writes. See also `morelike keywords`.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", "-n", help="List the sidecars that would change. Write none.")
]
Relative = Annotated[
    bool, typer.Option("--relative", help="List paths relative to the folder of pictures.")
]
Null = Annotated[
    bool, typer.Option("--null", "-0", help="End each path with NUL, for xargs -0. As -f paths0.")
]


def destination(
    given: Format | None,
    output: Path | None,
    null: bool,
    keyword: str | None,
    relative: bool,
    default: Format,
    dry_run: bool = False,
) -> Destination:
    if null and given not in (None, Format.PATHS, Format.PATHS0):
        raise InvalidError(f"--null is for lists of paths, not for --format {given}.")
    form = Format.PATHS0 if null else given or (format_for(output) if output else default)
    garbles = form in (Format.ZIP, Format.TRAINING, Format.NPY) and sys.stdout.isatty()
    return Destination(form, output, keyword, relative, None if garbles else print_bytes, dry_run)


def print_lines(lines: Iterable[str]) -> None:
    print_bytes(f"{line}\n".encode() for line in lines)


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
