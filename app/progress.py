"""How far a stage of indexing has come."""

import time
from typing import Literal

Stage = Literal["scanning", "reading", "comparing", "downloading", "model", "optimising"]


class Progress:
    def __init__(self, stage: Stage, total: int = 0, done: int = 0) -> None:
        self.stage, self.total, self.done = stage, total, done
        self._began, self._done_before = time.monotonic(), done

    @property
    def seconds_left(self) -> float | None:
        elapsed, timed = time.monotonic() - self._began, self.done - self._done_before
        if not timed or self.done > self.total or elapsed < 1:
            return None
        return elapsed * (self.total - self.done) / timed
