"""A few small neural networks, which turn a ranking's profile into chances of matching."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import scipy

from ..arrays import Floats
from .chances import Curve, Outlook
from .profile import Profile

SHIPPED = Path(__file__).with_name("calibrator.json")
# Smaller chances count as none. Simulated searches cannot vouch for them, and in a large
# collection they would add up to a crowd of matches that is not there.
_COLLECTION_SIZES, _LEAST_CHANCES = (2000, 100_000), (0.001, 0.05)
# Among a few dozen images, some region always stands out, and passes for an absent subject.
_REGIONS_COUNT_FROM = (50, 300)  # images: not at all, and fully


@dataclass(frozen=True)
class Networks:
    low: Floats  # (inputs,): beyond what they were fitted on, a feature counts as the limit
    high: Floats
    layers: list[Floats]  # each (networks, inputs + 1, outputs), the biases last

    def __call__(self, features: Floats) -> Floats:
        """Return each rank's chance, gain in F1 and chance of a good F1, by the first features."""
        values = np.clip(features[:, : len(self.low)], self.low, self.high)
        for layer in self.layers:
            sums = values @ layer[:, :-1] + layer[:, -1:]
            values = np.maximum(sums, 0)
        odds, gains, good = sums.mean(axis=0).T
        return np.array([scipy.special.expit(odds), gains, scipy.special.expit(good)])


@dataclass(frozen=True)
class Calibrator:
    of_wholes: Networks
    with_regions: Networks

    def judge(self, profile: Profile) -> tuple[Curve, Outlook]:
        outputs = self.of_wholes(profile.features)
        # Only by the share: networks that learnt small things too are worse on whole subjects.
        # Chances are mixed, not odds, or the whole image could veto what only a region shows.
        if share := profile.share * np.interp(profile.counts.sum(), _REGIONS_COUNT_FROM, (0, 1)):
            outputs += share * (self.with_regions(profile.features) - outputs)
        chances, gains, good = outputs
        falling = scipy.optimize.isotonic_regression(
            chances, weights=profile.counts, increasing=False
        ).x
        falling[falling < np.interp(profile.counts.sum(), _COLLECTION_SIZES, _LEAST_CHANCES)] = 0
        depths, gains = (np.cumsum(np.append(0, each)) for each in (profile.counts, gains))
        outlook = Outlook(depths, gains, np.append(good[0], good))
        return Curve(profile.scores[::-1], falling[::-1]), outlook

    @classmethod
    def read(cls, path: Path) -> "Calibrator":
        both = ([np.array(a, np.float32) for a in each] for each in json.loads(path.read_bytes()))
        return cls(*(Networks(low, high, layers) for low, high, *layers in both))

    def write(self, path: Path) -> None:
        arrays = [
            [np.round(a.astype(float), 4).tolist() for a in (each.low, each.high, *each.layers)]
            for each in (self.of_wholes, self.with_regions)
        ]
        path.write_text(json.dumps(arrays, separators=(",", ":")) + "\n")


@cache
def shipped() -> Calibrator:
    return Calibrator.read(SHIPPED)
