"""What commands tell a person. It all goes to standard error, leaving the output to pipes."""

import errno
import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.prompt import Confirm

from ..progress import Progress, Report, now_and_then
from ..service.opening import Service
from ..service.status import Offer
from ..wording import counted, notes

console = Console(stderr=True, highlight=False, soft_wrap=True)

CLOSED_PIPE_STATUS = 141  # what a shell reports for SIGPIPE, which Windows does not have

_SKIPPED_SHOWN = 10
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def escape_what_cannot_be_printed() -> None:
    """On Windows, output to a file or a pipe is in a code page, which may have no "λ"."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
    return on_windows or isinstance(error, BrokenPipeError)


def say(text: str, style: str | None = None) -> None:
    """Print one line as it is: a file's name is neither markup nor a terminal command."""
    plain = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    console.print(plain, style=style, markup=False, emoji=False)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


def print_notes() -> None:
    notes.handlers, notes.propagate = [_Notes()], False
    notes.setLevel(logging.INFO)


@contextmanager
def progress_bar() -> Iterator[Report]:
    """In a log, a line now and then."""
    columns = map(bars.TextColumn, ("{task.description}", "{task.fields[count]}"))
    bar = bars.Progress(
        next(columns),
        bars.BarColumn(),
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=None, count="")

    def show(now: Progress) -> None:
        total = now.total or None
        bar.update(task, description=now.title, count=now.count, completed=now.done, total=total)

    with bar:
        yield show if console.is_terminal else now_and_then(say)


def ask_for_text_model(service: Service) -> None:
    """Offer the model instead of refusing a phrase."""
    _ask_for_model(service, "Searching by phrase needs a model.")
    service.require_text()


def ask_for_sorting_model(service: Service) -> None:
    """Colour and texture sort subjects poorly, and miss many of their wrong labels."""
    if offer := _ask_for_model(service, "Sorting by subject needs a model."):
        say(f"This goes by colour and texture. For subjects, add --model {offer.name}", "yellow")


def _ask_for_model(service: Service, why: str) -> Offer | None:
    """Only where a person is there to answer. Return the offer, if it still stands."""
    offer = service.indexing.get_status().model.offer
    if offer and sys.stdin.isatty() and console.is_terminal:
        say(f"{why} {_about(offer)}")
        if Confirm.ask("Use it for this folder?", console=console, default=False):
            service.indexing.get_model()
            return None
    return offer


def _about(offer: Offer) -> str:
    size = f"a {offer.megabytes / 1000:.1f} GB download from {offer.source}"
    return f"SigLIP 2 is {'on this machine already' if offer.cached else size}."


def summarise(service: Service) -> None:
    status = service.indexing.get_status()
    counts = [f"{counted(status.images, 'image')} ready"]
    counts += [f"{counted(status.skipped, 'file')} skipped"] if status.skipped else []
    counts += [f"{counted(status.videos, 'video')} passed over"] if status.videos else []
    say(", ".join(counts) + ".")
    for file in service.indexing.list_skipped(_SKIPPED_SHOWN).items:
        say(f"  {file.path}: {file.reason}", "dim")
    if status.skipped > _SKIPPED_SHOWN:
        say("  The page and /api/skipped list them all.", "dim")
    if (offer := status.model.offer) and status.model.state == "none":
        say(f"To search by words and by subject, add --model {offer.name}", "bold")
        say(f"  or get the model on the page. {_about(offer)}")
    if status.excluded:
        say("Excluded, until --unexclude lifts it:")
    for pattern in status.excluded:
        if pattern in status.excluded_in_vain:
            say(f"  {pattern} (matches nothing)", "yellow")
        else:
            say(f"  {pattern}", "dim")
