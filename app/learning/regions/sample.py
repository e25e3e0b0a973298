"""What a collection's regions are usually like, against which a match's region stands out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ...arrays import Floats, Rows
from ..parallel import own_threads
from .boxes import is_window, squared_distances
from .source import Regions, RegionSource
from .term import pooled

_IMAGES, _LEAST_IMAGES, _ENOUGH_IMAGES = 160, 3, 40
_VECTORS, _MEASURED = 20_000, 6400
# Added to every direction's variance, in mean variances, or the sample's gaps would count most.
_SHRINKAGE = 1.0
_COMPARED, _ALIKE = 34, 0.1  # of an image's regions, and the softmax temperature of their cosines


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

    @cached_property
    @own_threads()
    def background(self) -> Floats:
        """The direction of regions whose likes lie far off in their image, unlike a thing's.

        A transformer keeps what it knows of a whole image in such blank patches of wall or sky.
        They respond as the thing does, and so help to find the image, but not to outline it.
        """
        own = np.flatnonzero(~is_window(self.regions) & ~self.regions.detected)
        total = np.zeros_like(self.centre)
        for some in np.split(own, np.flatnonzero(np.diff(self.regions.owners[own])) + 1):
            if len(image := self.regions[some[:_COMPARED]]) > 1:
                vectors = image.values - image.values.mean(axis=0)
                units = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
                likeness = np.exp(units @ units.T / _ALIKE) * ~np.eye(len(image), dtype=bool)
                distances = np.sqrt(squared_distances(image.boxes))
                total += np.average(distances, axis=1, weights=likeness) @ vectors
        return self.standardised(total @ self.precision)

    def responses(self, direction: Floats) -> Floats:
        """Each row's pooled response, or NaN."""
        return pooled(self.regions.values @ direction, self.regions.owners, len(self.rows))

    def standardised(self, directions: Floats) -> Floats:
        """Scale each direction so that the regions' responses to it have a spread of 1."""
        variances = np.vecdot(directions @ self.covariance, directions)[..., None]
        return np.asarray(directions / np.sqrt(np.maximum(variances, 1e-20)), np.float32)
