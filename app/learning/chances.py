"""Each image's chance of matching, and the sets that follow from those chances."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..errors import InvalidError
from .kernel import Reals
from .options import Preference
from .ranked import Ranked

# β² of the F-score that each preference makes the most of: what a miss costs beside a wrong one.
_MISS_COST: dict[Preference, float] = {"few_wrong": 1 / 9, "balanced": 1, "few_missed": 9}
_PRESENT = 0.45  # the least chance of the best image, for a phrase to have matches
_OUTLOOK_WEIGHT = 0.3  # beside the F1 that the chances add up to
SETTLED_F1 = 0.9
_SETTLED_PRODUCT = 0.7  # of the expected F1, and the chance of SETTLED_F1 or more
_LEAST_LABELS, _MANY_LABELS, _UNSEEN_MATCHES = 20, 80, 2
_SURE = 0.95
_FINE_STEP = 1.02
_HAIR = 1e-4


@dataclass(frozen=True, eq=False)
class Curve:
    """From a score to a chance, in straight lines between some rising points."""

    scores: Reals
    chances: Reals

    def __call__(self, scores: Reals) -> Floats:
        return np.interp(scores, self.scores, self.chances).astype(np.float32)

    def reaches(self, chance: float) -> float:
        """Return the score above which the chance is greater than this."""
        at = int(np.searchsorted(self.chances, chance, "right"))
        if at == 0:
            return float(self.scores[0]) - _HAIR
        if at == len(self.scores):
            return float(self.scores[-1]) + _HAIR
        return float(np.interp(chance, self.chances[at - 1 : at + 1], self.scores[at - 1 : at + 1]))

    def up_to_the_margin(self) -> "Curve":
        """Go on to where labelled matches score. Another collection may have images there."""
        if self.scores[-1] >= 1:
            return self
        return Curve(
            np.append(self.scores, 1), np.append(self.chances, max(self.chances[-1], _SURE))
        )

    def to_arrays(self) -> dict[str, Floats]:
        return {"curve": np.array([self.scores, self.chances], np.float32)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> "Curve":
        points = arrays.get("curve", np.empty(0))
        is_curve = (
            points.ndim == 2 and len(points) == 2 and points.size and np.isfinite(points).all()
        )
        if not (
            is_curve and (np.diff(points) >= 0).all() and 0 <= points[1, 0] <= points[1, -1] <= 1
        ):
            raise InvalidError("The concept's 'curve' must be rising scores, each with a chance.")
        return cls(*points)


@dataclass(frozen=True, eq=False)
class Outlook:
    """What sums of chances cannot tell, since a concept's images are right or wrong together."""

    depths: Reals  # unlabelled images above a cut, rising from 0
    gains: Reals  # the expected F1 there, less that at depth 0
    good: Reals  # the chance that the F1 there is SETTLED_F1 or more


_NO_OUTLOOK = Outlook(np.zeros(1), np.zeros(1), np.ones(1))


@dataclass(frozen=True)
class Expected:
    """What the chances say of a set of matches."""

    images: float
    wrong: float
    missed: float

    @property
    def f1(self) -> float:
        right = self.images - self.wrong
        return 2 * right / (2 * right + self.wrong + self.missed) if right > 0 else 0


@dataclass(frozen=True, eq=False)
class Chances:
    """Those of a search's unlabelled images, beside the matches that are labelled."""

    curve: Curve
    scores: Reals  # falling
    counts: Reals  # the images that each score stands for
    marked: int
    phrase_alone: bool  # no image is known to match
    outlook: Outlook = _NO_OUTLOOK

    @classmethod
    def of(
        cls, curve: Curve, outlook: Outlook, ranked: Ranked, marked: int, phrase_alone: bool
    ) -> "Chances":
        curve = curve if phrase_alone else curve.up_to_the_margin()
        return cls(curve, *ranked.spaced(_FINE_STEP), marked, phrase_alone, outlook)

    @classmethod
    def none(cls, marked: int, has_match: bool) -> "Chances":
        """For a search with nothing to go on, or with no unlabelled image."""
        curve = Curve(np.array([-1.0]), np.zeros(1))
        return cls(
            curve.up_to_the_margin() if has_match else curve,
            np.empty(0),
            np.empty(0),
            marked,
            False,
        )

    @property
    def best(self) -> Expected:
        return self.above(self.cut("balanced"))

    def is_settled(self, labels: int) -> bool:
        """A handful of matches may be one small look of a concept, and so needs more labels."""
        best = self.best
        if len(self.scores) and labels < _MANY_LABELS:
            best = replace(best, missed=best.missed + _UNSEEN_MATCHES)
        good = float(np.interp(best.images - self.marked, self.outlook.depths, self.outlook.good))
        return best.f1 * good >= _SETTLED_PRODUCT and (
            labels >= _LEAST_LABELS or not len(self.scores)
        )

    @property
    def absent(self) -> bool:
        """Even the best image is so unlikely that a phrase's subject is probably not there."""
        return self.phrase_alone and bool(self.curve.chances[-1] < _PRESENT)

    def cut(self, preference: Preference) -> float:
        """Return the cut with the best expected F-score.

        An image raises that score just if its chance is above the best score over 1 + β².
        """
        if not len(self.scores):
            return 0
        listed, right = self._sums
        best = np.max(right / np.maximum(listed + _MISS_COST[preference] * right[-1], 1e-9))
        cut = self.curve.reaches(1 if self.absent else best)
        if preference == "few_wrong":
            return max(cut, self.cut("balanced"))
        return self._hedged(cut) if preference == "balanced" else cut

    def _hedged(self, cut: float) -> float:
        """Raise the cut where the concept may be rare: a long list then loses nearly all."""
        depth = int(np.searchsorted(-self.scores, -cut))
        if not depth:
            return cut
        listed, right = (sums[: depth + 1] for sums in self._sums)
        f1 = 2 * right / np.maximum(listed + self._sums[1][-1], 1e-9)
        gains = np.interp(listed - self.marked, self.outlook.depths, self.outlook.gains)
        worth = f1 + _OUTLOOK_WEIGHT * gains
        worth[1:-1][np.diff(self.scores[:depth]) == 0] = -np.inf  # no cut parts equal scores
        if self.phrase_alone:  # only `absent` leaves a phrase with nothing
            worth[0] = -np.inf
        at = int(worth.argmax())
        if at == depth:
            return cut
        higher = self.scores[at - 1] if at else max(self.curve.scores[-1], self.scores[0] + _HAIR)
        return float(higher + self.scores[at]) / 2

    def above(self, cut: float) -> Expected:
        """Of the labelled matches with all that score more than this."""
        at = np.searchsorted(-self.scores, -cut)
        return self._expected(*(sums[at] for sums in self._sums))

    def among(self, scores: Floats) -> Expected:
        """Of the labelled matches with the unlabelled images that have these scores."""
        right = self.curve(scores).sum(dtype=np.float64)
        return self._expected(self.marked + len(scores), self.marked + right)

    def _expected(self, listed: float, right: float) -> Expected:
        return Expected(
            float(listed), float(listed - right), float(max(self._sums[1][-1] - right, 0))
        )

    @cached_property
    def _sums(self) -> tuple[Reals, Reals]:
        """How many images are listed before each score, and how many of them should be right."""
        right = self.counts * self.curve(self.scores)
        return np.cumsum(np.append(self.marked, self.counts)), np.cumsum(
            np.append(self.marked, right)
        )
