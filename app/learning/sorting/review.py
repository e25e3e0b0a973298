"""Each label against what the other labels say of its image."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Rows
from ..parallel import in_chunks
from .learner import ClassEvidence, Fit

LEAST_LABELS = 3  # of a class, or the others cannot know what it looks like


@dataclass(frozen=True, eq=False)
class Review:
    rows: Rows
    given: Rows
    taken_for: Rows  # the sorter's class, had the image no label
    doubts: Floats  # the chance that the label is wrong


def review(fit: Fit, evidence: ClassEvidence) -> Review:
    sorter, given, labelled = fit.sorter, evidence.classes, evidence.labelled
    slips = fit.slips()

    def judge(chunk: slice) -> Floats:
        places = np.arange(len(given))[chunk]
        scores = fit.held_out(places)
        doubts = slips.doubts(scores, given[places], int(np.count_nonzero(labelled)))
        return np.stack([sorter.best(scores), doubts], axis=1, dtype=np.float32)

    taken_for, doubts = in_chunks(judge, len(given), 2).T
    doubts[labelled[given] < LEAST_LABELS] = 0
    return Review(evidence.rows, given, taken_for.astype(np.int64), doubts)
