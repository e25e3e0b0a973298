"""How far a stage of long work has come."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Literal

Stage = Literal[
    "scanning",
    "reading",
    "metadata",
    "comparing",
    "downloading",
    "model",
    "regions",
    "boxes",
    "tiles",
    "listing",
    "copying",
    "optimising",
    "signing",
    "pairing",
    "verifying",
]
_TITLES: dict[Stage, str] = {
    "scanning": "Looking for pictures",
    "reading": "Reading colour and texture",
    "metadata": "Reading dates, places and keywords",
    "comparing": "Comparing shots for bursts",
    "downloading": "Downloading the model, in MB",
    "model": "Running the model",
    "regions": "Adding regions",
    "boxes": "Running the model on the detector's boxes",
    "tiles": "Tiling the large pictures",
    "listing": "Reading the paths",
    "copying": "Copying the vectors",
    "signing": "Reading pictures for duplicates",
    "pairing": "Looking for likely pairs",
    "verifying": "Comparing likely pairs",
    "optimising": "Preparing the index",
}


@dataclass(frozen=True)
class Progress:
    stage: Stage
    total: int = 0  # 0 while it is not known
    done: int = 0
    timed: int = 0  # how many of those were done since `began`
    began: float = field(default_factory=time.monotonic)

    def plus(self, count: int) -> "Progress":
        return replace(self, done=self.done + count, timed=self.timed + count)

    @property
    def seconds_left(self) -> float | None:
        elapsed = time.monotonic() - self.began
        if not self.timed or self.done > self.total or elapsed < 1:
            return None
        return elapsed * (self.total - self.done) / self.timed

    @property
    def title(self) -> str:
        return _TITLES[self.stage]

    @property
    def count(self) -> str:
        done, total, seconds = self.done, self.total, self.seconds_left
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        return count if seconds is None else f"{count}, {timedelta(seconds=round(seconds))} left"


Report = Callable[[Progress], None]
Display = Callable[[], AbstractContextManager[Report]]  # is open while the work lasts


def now_and_then(write: Callable[[str], None], seconds: float = 10) -> Report:
    """Report in lines, for a log or a notebook. Work of under a second gets none."""
    due = time.monotonic() + 1

    def report(progress: Progress) -> None:
        nonlocal due
        if time.monotonic() > due:
            write(f"{progress.title} {progress.count}")
            due = time.monotonic() + seconds

    return report
