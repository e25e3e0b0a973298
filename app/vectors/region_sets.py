"""All the regions of a snapshot's images: the model's own, a detector's, and those of tiles."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Mask, Rows
from ..learning.regions.sample import RegionSample
from ..learning.regions.source import Regions
from . import region_codes
from .further_regions import FurtherRegions
from .region_file import RegionFile
from .vector_set import VectorSet

# How many regions are all scored, for each image that the exact limit allows. A whole vector
# hardly shows what further regions are there to find, so those get more.
_SCORED, _FURTHER_SCORED = 8, 150


class RegionSet:
    """A `RegionSource`. It holds the regions that there were when it was first asked."""

    def __init__(
        self,
        file: RegionFile | None,
        further: FurtherRegions | None,
        usable: Mask,
        exact_limit: int,
        only_detected: bool = False,
    ) -> None:
        self._file, self._further, self._only_detected = file, further, only_detected
        self._usable, self._exact_limit = usable, exact_limit

    @classmethod
    def of(
        cls, model: VectorSet, further: FurtherRegions | None, usable: Mask, exact_limit: int
    ) -> "RegionSet | None":
        has_any = (model.regions or further) and len(usable)
        return cls(model.regions, further, usable, exact_limit) if has_any else None

    def among(self, only_detected: bool) -> "RegionSet | None":
        """All regions, or a detector's boxes alone."""
        return self._detected if only_detected else self

    @cached_property
    def _detected(self) -> "RegionSet | None":
        if not (self._further and self._further.detected.any()):
            return None
        return RegionSet(None, self._further, self._usable, self._exact_limit, only_detected=True)

    @cached_property
    def counts(self) -> Rows:
        """Of a detector's boxes alone, these are upper bounds."""
        counts = np.zeros(len(self._usable), np.int64)
        if self._further:
            counts += self._further.counts * (self._further.detected | (not self._only_detected))
        if self._file:
            counts += self._file.count * (self._checksums >= 0)
        return counts

    @cached_property
    def always_scored(self) -> Mask:
        counts = self.counts * self._usable
        further = self._further.counts > 0 if self._further else np.zeros(len(counts), bool)
        always = np.zeros(len(counts), bool)
        always[further] = counts[further].sum() <= _FURTHER_SCORED * self._exact_limit
        if len(counts) <= self._exact_limit:
            always[~further] = counts[~further].sum() <= _SCORED * self._exact_limit
        return always

    @cached_property
    def sample(self) -> RegionSample | None:
        return RegionSample.of(self, np.flatnonzero(self._usable))

    def read(self, rows: Rows, direction: Floats | None = None) -> Regions:
        stored = self._read_stored(self._file, rows, direction) if self._file else None
        if not self._further:
            assert stored is not None
            return stored
        further = self._further.read(rows, direction)
        if self._only_detected:
            return further[further.detected]
        return further if stored is None else stored + further

    def _read_stored(self, file: RegionFile, rows: Rows, direction: Floats | None) -> Regions:
        asked = np.flatnonzero(self._checksums[rows] >= 0)
        found, records = file.records(rows[asked], self._checksums[rows[asked]].tolist())
        owners, boxes = np.repeat(asked[found], file.count), region_codes.boxes_of(records)
        values: Floats
        if direction is None:
            vectors = region_codes.vectors_of(records)
            values = vectors.reshape(len(owners), vectors.shape[2])
        else:
            values = region_codes.responses_of(records, direction).ravel()
        return Regions(owners, values, boxes.reshape(-1, 4), np.zeros(len(owners), bool))

    @cached_property
    def _checksums(self) -> Rows:
        assert self._file
        return self._file.checksums(len(self._usable))
