"""What a collection's regions are usually like, against which a match's region stands out."""

from dataclasses import dataclass

import numpy as np
import scipy

from ...arrays import Floats, Rows
from ..parallel import own_threads
from .source import Regions, RegionSource
from .term import pooled

_IMAGES, _LEAST_IMAGES, _ENOUGH_IMAGES = 160, 3, 40
_VECTORS, _MEASURED = 20_000, 6400
# Added to every direction's variance, in mean variances, or the sample's gaps would count most.
_SHRINKAGE = 1.0


@dataclass(frozen=True, eq=False)
class RegionSample:
    rows: Rows
    regions: Regions
    centre: Floats  # (size,)
    covariance: Floats  # (size, size)
    precision: Floats  # its shrunk inverse, scaled so that a region's squared length averages 1

    @classmethod
    @own_threads()
    def of(cls, source: RegionSource, usable_rows: Rows) -> "RegionSample | None":
        """The same for every search and seed."""
        rng = np.random.default_rng(0)
        rows = rng.permutation(usable_rows[source.counts[usable_rows] > 0])[:_IMAGES]
        affordable = np.searchsorted(np.cumsum(source.counts[rows]), _VECTORS)
        rows = np.sort(rows[: max(affordable, _ENOUGH_IMAGES)])
        regions = source.read(rows)
        if len(np.unique(regions.owners)) < _LEAST_IMAGES:
            return None
        vectors = regions.values[rng.permutation(len(regions))[:_MEASURED]]
        centre = vectors.mean(axis=0)
        vectors -= centre
        covariance = vectors.T @ vectors / np.float32(len(vectors))
        variance = max(float(covariance.diagonal().mean()), 1e-12)
        shrunk = covariance / variance + _SHRINKAGE * np.eye(len(centre), dtype=np.float32)
        precision = scipy.linalg.inv(shrunk, check_finite=False)
        precision /= max(float(np.vdot(precision, covariance)), 1e-12)
        return cls(rows, regions, centre, covariance, precision)

    def responses(self, direction: Floats) -> Floats:
        """Each row's pooled response, or NaN."""
        return pooled(self.regions.values @ direction, self.regions.owners, len(self.rows))

    def standardised(self, directions: Floats) -> Floats:
        """Scale each direction so that the regions' responses to it have a spread of 1."""
        variances = np.vecdot(directions @ self.covariance, directions)[..., None]
        return np.asarray(directions / np.sqrt(np.maximum(variances, 1e-20)), np.float32)
