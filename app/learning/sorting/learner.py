"""From labels and class names to a sorter.

The names make a first guess, and the labels teach what that guess gets wrong. Regression is
linear in its targets, so classes and guesses are fitted side by side, and mixed afterwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...arrays import Floats, Rows
from ..concept import Concept
from ..options import Options
from ..space import Points
from .calibration import Calibration, Slips, calibrate, find_slips
from .names import Names
from .ridge import fit_ridge
from .sorter import Sorter, known_columns
from .source import Source
from .support import every_fifth, means_of, shared_out
from .weights import usual_weights, weigh

_GAMMA, _NOISE = 1.0, 0.1
# Every label teaches, but each image is compared with only so many, or with fewer means of them.
_MOST_SUPPORT, _LEAST_MEANS, _MEANS_PER_CLASS = 1024, 512, 4
_NOISE_WITH_MEANS = 0.03  # they are smooth already
_MEASURED, _NARROW, _LEAST_SPREAD = 256, 0.8, 0.01
_MOST_CALIBRATING, _MOST_WEIGHING = 1024, 200
# Before any label, names are trusted this far, and that belief weighs as much as a few labels.
_TRUST, _TRUST_WEIGHT = 0.7, 1.0


@dataclass(frozen=True, eq=False)
class ClassEvidence:
    """What a person has told a search that sorts."""

    rows: Rows  # sorted; they may lie outside the search's scope
    classes: Rows  # for each row, a place in the list of names, or NONE
    count: int  # of names
    phrases: Floats | None = None  # a unit vector for each name, in the raw model block's space

    @cached_property
    def labelled(self) -> Rows:
        """How many labels each column has."""
        return np.bincount(self.classes % (self.count + 1), minlength=self.count + 1)

    @property
    def means(self) -> int:
        """How many means can stand for the labels, or 0 if that would save nothing."""
        count = max(_LEAST_MEANS, _MEANS_PER_CLASS * int(np.count_nonzero(self.labelled)))
        return count if count < _MOST_SUPPORT and len(self.rows) > 1.5 * count else 0


@dataclass(frozen=True, eq=False)
class Fit:
    sorter: Sorter
    slips: Callable[[], Slips]
    held_out: Callable[[Rows], Floats]  # scores some labels' images, each as if it had no label


def learn(
    source: Source,
    evidence: ClassEvidence,
    options: Options,
    scope: Rows,
    rng: np.random.Generator,
    means: int = 0,
) -> Fit:
    """`scope` holds the rows that are to be sorted, and the labelled ones.

    A fit with `means` is quicker, but cannot hold out the labels that are in those.
    """
    count, columns, labelled = len(evidence.rows), evidence.count + 1, evidence.labelled > 0
    names = None if evidence.phrases is None else Names.of(source.space, evidence.phrases)
    basis, own = _kernel(source, evidence, options, scope, rng), np.full(count, -1)
    if means:
        spare = every_fifth(evidence.classes, rng)
        rows, classes = evidence.rows[~spare], evidence.classes[~spare]
        support = means_of(source, rows, classes, basis.block_weights, means, rng)
    else:
        spare, some = (
            np.ones(count, bool),
            np.sort(shared_out(evidence.classes, _MOST_SUPPORT, rng)),
        )
        support, own[some] = source.points(evidence.rows[some]), np.arange(len(some))
    basis = replace(basis, support=support, coefficients=np.zeros(len(support), np.float32))
    if not count:
        nothing = np.zeros((0, columns), np.float32)
        sorter = Sorter(basis, nothing, names, _TRUST, Calibration(0, 0, 1), labelled)
        return Fit(sorter, lambda: Slips(0, 0), lambda _: nothing)

    def taught(places: Rows) -> tuple[Points, Floats]:
        points = source.points(evidence.rows[places])
        classes = (evidence.classes[places, None] % columns == np.arange(columns)).astype("f4")
        return points, np.hstack([classes, names.shares(points)]) if names else classes

    def split(both: Floats) -> tuple[Floats, Floats]:
        return both[:, :columns], both[:, columns:] if names else np.zeros_like(both)

    def scores_of(predicted: Floats, targets: Floats) -> Floats:
        return split(predicted)[0] + trust * split(targets - predicted)[1]

    ridge = fit_ridge(basis, taught, own, _NOISE_WITH_MEANS if means else _NOISE)
    some = np.sort(rng.permutation(np.flatnonzero(spare))[:_MOST_CALIBRATING])
    (predicted, targets), classes = ridge.held_out(some), evidence.classes[some]
    trust = _trust(*split(targets - predicted)) if names else 0.0
    held_out, known = scores_of(predicted, targets), known_columns(labelled, names, trust)
    calibration = calibrate(held_out, classes, evidence.labelled, known)
    by_labels, by_names = split(ridge.coefficients)
    sorter = Sorter(basis, by_labels - trust * by_names, names, trust, calibration, labelled)
    slips = partial(find_slips, held_out, classes, evidence.labelled)
    return Fit(sorter, slips, lambda places: scores_of(*ridge.held_out(places)))


def _kernel(
    source: Source, evidence: ClassEvidence, options: Options, scope: Rows, rng: np.random.Generator
) -> Concept:
    space, weights = source.space, usual_weights(source.space.blocks)
    rows, classes, seen = evidence.rows, evidence.classes, np.count_nonzero(evidence.labelled)
    gamma = _GAMMA / (_spread(source, scope, weights) * (options.kernel_width or 1) ** 2)
    if options.learn_weights and len(space.blocks) > 1 and seen > 1:
        some = np.sort(shared_out(classes, _MOST_WEIGHING, rng))
        weights = weigh(space, source.points(rows[some]), classes[some], gamma, _NOISE)
    return replace(Concept.blank(space, weights), gamma=gamma)


def _spread(source: Source, scope: Rows, weights: Floats) -> float:
    """The mean squared distance in a scope of like images. A whole collection's is 1."""
    if len(scope) < 2:
        return 1
    values = source.points(scope[:: -(-len(scope) // _MEASURED)]).values
    spread = 2 * float(values.var(axis=0, ddof=1) @ source.space.per_column(weights))
    return max(spread, _LEAST_SPREAD) if spread < _NARROW else 1


def _trust(surprise: Floats, unexplained: Floats) -> float:
    """Least squares: how much of what the other labels fail to predict do the names predict?"""
    agreement = np.vdot(surprise, unexplained) + _TRUST * _TRUST_WEIGHT
    return float(np.clip(agreement / (np.vdot(unexplained, unexplained) + _TRUST_WEIGHT), 0, 1))
