"""What is kept of each round of a simulated search, so that calibrators can be tried on it."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from morelike.arrays import Floats, Mask
from morelike.learning.calibrator import Calibrator
from morelike.learning.chances import Chances
from morelike.learning.kernel import Reals
from morelike.learning.profile import Profile
from morelike.learning.ranked import Ranked

from .searches import Task, rounds_of


@dataclass(frozen=True)
class State:
    number: int  # of the round
    profile: Profile
    scores: Floats  # of the unlabelled images, falling
    hits: Mask  # which of those match
    labels: int
    marked: int
    right: int  # of the marked
    wanted: int
    phrase_alone: bool

    def chances(self, calibrator: Calibrator) -> Chances:
        count, judged = len(self.scores), calibrator.judge(self.profile)
        ranked = Ranked(np.arange(count), self.scores, np.arange(1.0, count + 1), count)
        return Chances.of(*judged, ranked, self.marked, self.phrase_alone)

    def f1(self, cut: float) -> float:
        return self.f1_by_depth[np.count_nonzero(self.scores > cut)]

    @property
    def f1_by_depth(self) -> Reals:
        """With no unlabelled image, and then down to each."""
        right = self.right + np.cumsum(np.append(0, self.hits))
        return 2 * right / np.maximum(self.marked + np.arange(len(right)) + self.wanted, 1)


def states_of(task: Task, guide: Calibrator | None = None) -> Iterator[State]:
    """With regions, batches go by the chances, so such a task needs a `guide` to give those."""
    for number, (current, marks) in enumerate(rounds_of(task)):
        if current.profile is not None:
            ranked, marked = current.ranked, marks > 0
            state = State(
                number,
                current.profile,
                ranked.scores,
                task.truth[ranked.rows],
                labels=np.count_nonzero(marks),
                marked=np.count_nonzero(marked),
                right=np.count_nonzero(task.truth[marked]),
                wanted=np.count_nonzero(task.truth),
                phrase_alone=task.phrase is not None and not marked.any(),
            )
            if task.regions and number < task.rounds:
                current.calibrated = state.chances(guide)
            yield state


def kept(path: Path, simulate: Callable[[], Any]) -> Any:
    """Simulate once. After a change to the learner or the profile, delete the file."""
    if not path.exists():
        path.write_bytes(pickle.dumps(simulate()))
    return pickle.loads(path.read_bytes())
