"""What commands tell a person. It all goes to standard error, leaving the output to pipes."""

import errno
import io
import re
import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from ..wording import counted

if TYPE_CHECKING:
    from ..indexing.collection import Collection

console = Console(stderr=True, highlight=False, soft_wrap=True)

CLOSED_PIPE_STATUS = 141  # what a shell reports for SIGPIPE, which Windows does not have

_STAGES = {
    "scanning": "Looking for pictures",
    "reading": "Reading colour and texture",
    "comparing": "Comparing shots for bursts",
    "downloading": "Downloading the model, in MB",
    "model": "Running the model",
    "optimising": "Preparing the index",
}
_SKIPPED_SHOWN = 10
_LOG_SECONDS = 10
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


def follow_indexing(collection: "Collection") -> None:
    """Show progress until indexing ends: as a bar, or in a log as a line now and then."""
    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[count]}"))
    log_due = time.monotonic() + 1
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=None, count="")
        while collection.upkeep.state == "indexing":
            if progress := collection.upkeep.progress:
                stage, done, total = _STAGES[progress.stage], progress.done, progress.total
                count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
                if (seconds := progress.seconds_left) is not None:
                    count += f", {timedelta(seconds=round(seconds))} left"
                bar.update(
                    task, description=stage, count=count, completed=done, total=total or None
                )
                if not console.is_terminal and time.monotonic() > log_due:
                    say(f"{stage} {count}")
                    log_due = time.monotonic() + _LOG_SECONDS
            time.sleep(0.05)


def summarise(collection: "Collection") -> None:
    catalog, snapshot = collection.catalog, collection.snapshots.latest
    skipped, videos = catalog.skipped_count(), collection.database.fact("videos", 0)
    counts = [f"{counted(snapshot.count if snapshot else 0, 'image')} ready"]
    counts += [f"{counted(skipped, 'file')} skipped"] if skipped else []
    counts += [f"{counted(videos, 'video')} passed over"] if videos else []
    say(", ".join(counts) + ".")
    for path, reason in catalog.skipped(_SKIPPED_SHOWN, 0):
        say(f"  {path}: {reason}", "dim")
    if skipped > _SKIPPED_SHOWN:
        say("  The page and /api/skipped list them all.", "dim")
    _list_exclusions(collection)


def _list_exclusions(collection: "Collection") -> None:
    from ..catalog.exclusions import idle_patterns, stored_patterns
    from ..scanning.exclusions import shown

    patterns, idle = stored_patterns(collection.database), idle_patterns(collection.database)
    if patterns:
        say("Excluded, until --unexclude lifts it:")
    for pattern in patterns:
        if pattern in idle:
            say(f"  {shown(pattern)} (matches nothing)", "yellow")
        else:
            say(f"  {shown(pattern)}", "dim")
