"""From labels and class names to a sorter."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...arrays import Floats, Rows
from ..concept import Concept
from ..index import Index
from ..options import Options
from ..parallel import in_chunks
from ..space import Points
from .calibration import calibrate
from .names import Names
from .ridge import Ridge
from .sorter import Sorter
from .verdicts import NONE
from .weights import usual_weights, weigh

_GAMMA, _NOISE = 1.0, 0.1
_MOST_SUPPORT = 1024  # every label teaches, but past this only some are compared with each image
_MOST_CALIBRATING = 1024
# Before any label, names are trusted this far, and that belief weighs as much as a few labels.
_TRUST, _TRUST_WEIGHT, _LEAST_TRUST = 0.7, 1.0, 0.1
_MOST_WEIGHING = 200


@dataclass(frozen=True, eq=False)
class ClassEvidence:
    """What a person has told a search that sorts."""

    rows: Rows  # sorted; they may lie outside the search's scope
    classes: Rows  # for each row, a place in the list of names, or NONE
    count: int  # of names
    phrases: Floats | None = None  # a unit vector for each name, in the raw model block's space

    @property
    def labelled(self) -> Rows:
        """How many labels each column has."""
        return np.bincount(self.classes % (self.count + 1), minlength=self.count + 1)


@dataclass(frozen=True, eq=False)
class Fit:
    sorter: Sorter
    slip_rate: float  # the share of the labels that seem to be wrong
    _ridge: Ridge | None
    _lesson: "_Lesson"

    def held_out(self, places: Rows) -> Floats:
        """Score these labels' images, each as if it had no label."""
        assert self._ridge is not None
        points, targets = self._lesson.taught(places)
        by_labels, by_names = self._lesson.split(self._ridge.held_out(points, targets))
        return by_labels + self.sorter.trust * (self._lesson.split(targets)[1] - by_names)


@dataclass(frozen=True, eq=False)
class _Lesson:
    """The targets are each label's class, one-hot, and beside it the names' shares."""

    index: Index
    evidence: ClassEvidence
    names: Names | None

    def taught(self, places: Rows) -> tuple[Points, Floats]:
        points = self.index.points(self.evidence.rows[places])
        classes = _one_hot(self.evidence.classes[places], self.evidence.count + 1)
        return points, np.hstack([classes, self.names.shares(points)]) if self.names else classes

    def split(self, targets: Floats) -> tuple[Floats, Floats]:
        columns = self.evidence.count + 1
        return targets[:, :columns], targets[:, columns:] if self.names else 0 * targets


def learn(index: Index, evidence: ClassEvidence, options: Options, rng: np.random.Generator) -> Fit:
    """The names make a first guess, and the labels teach what that guess gets wrong."""
    space, count, columns = index.space, len(evidence.rows), evidence.count + 1
    names = None if evidence.phrases is None else Names.of(space, evidence.phrases)
    lesson, known = _Lesson(index, evidence, names), evidence.labelled > 0
    by_name = known | (np.arange(columns) != NONE % columns) if names else known
    weights, gamma = usual_weights(space.blocks), _GAMMA / (options.kernel_width or 1) ** 2
    if options.learn_weights and len(space.blocks) > 1 and np.count_nonzero(known) > 1:
        some = _evenly(evidence.classes, _MOST_WEIGHING, rng)
        points = index.points(evidence.rows[some])
        weights = weigh(space, points, evidence.classes[some], gamma, _NOISE)
    basis = replace(Concept.blank(space, weights), gamma=gamma)
    if not count:
        nothing = np.zeros((0, columns), np.float32)
        return Fit(Sorter(basis, nothing, names, _TRUST, 1, by_name), 0, None, lesson)

    support = index.points(evidence.rows[_evenly(evidence.classes, _MOST_SUPPORT, rng)])
    basis = replace(basis, support=support, coefficients=np.zeros(len(support), np.float32))
    ridge = Ridge.fit(basis, lesson.taught, np.arange(count), _NOISE)
    some = np.sort(rng.choice(count, min(count, _MOST_CALIBRATING), replace=False))
    points, targets = lesson.taught(some)
    held_out = in_chunks(partial(_held_out, ridge, points, targets), *targets.shape)
    surprise, unexplained = lesson.split(targets - held_out)
    trust = _trust(surprise, unexplained) if names else 0.0
    scores = lesson.split(held_out)[0] + trust * unexplained
    # Held out, a class's only label is bound to be missed, and says nothing of the other images.
    telling = evidence.labelled[evidence.classes[some]] > 1
    sharpness, slip_rate = calibrate(scores[telling], evidence.classes[some][telling])
    by_labels, by_names = lesson.split(ridge.coefficients)
    known = by_name if trust > _LEAST_TRUST else known
    sorter = Sorter(basis, by_labels - trust * by_names, names, trust, sharpness, known)
    return Fit(sorter, slip_rate, ridge, lesson)


def _held_out(ridge: Ridge, points: Points, targets: Floats, chunk: slice) -> Floats:
    return ridge.held_out(points[chunk], targets[chunk])


def _trust(surprise: Floats, unexplained: Floats) -> float:
    """Least squares: how much of what the other labels fail to predict do the names predict?"""
    agreement = np.vdot(surprise, unexplained) + _TRUST * _TRUST_WEIGHT
    return float(np.clip(agreement / (np.vdot(unexplained, unexplained) + _TRUST_WEIGHT), 0, 1))


def _one_hot(classes: Rows, columns: int) -> Floats:
    targets = np.zeros((len(classes), columns), np.float32)
    targets[np.arange(len(classes)), classes] = 1
    return targets


def _evenly(classes: Rows, count: int, rng: np.random.Generator) -> Rows:
    """Return up to `count` places, from each class in turn."""
    order = np.lexsort((rng.random(len(classes)), classes))
    turns = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return np.sort(order[np.lexsort((rng.random(len(order)), turns))[:count]])
