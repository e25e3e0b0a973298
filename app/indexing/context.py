"""What the supervisor gives each of its jobs to work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..catalog.database import Database
from ..decoding.workers import Workers
from ..settings import Settings
from ..vectors.snapshots import Snapshots
from .model_state import ModelStatus
from .spool import Spool
from .task import Task


@dataclass(frozen=True)
class Context:
    root: Path
    settings: Settings
    database: Database
    snapshots: Snapshots
    spool: Spool
    model: Callable[[float], ModelStatus]  # waits this long for the model to be located
    publish: Callable[[], None]
    task: Task

    def publish_if_due(self) -> None:
        if self.snapshots.is_due:
            self.publish()

    def workers(self) -> Workers:
        return Workers(self.settings.workers, self.settings.decode_seconds, background=True)
