"""A model's stored regions as plain arrays, for tests and benchmarks."""

from dataclasses import dataclass

import numpy as np

from morelike.vectors import region_codes


@dataclass(frozen=True)
class StoredRegions:
    found: np.ndarray  # (rows,). Only those are in the other two
    vectors: np.ndarray  # (found, regions, size)
    boxes: np.ndarray  # (found, regions, 4)


def stored_regions(file, rows):
    found, records = file.records(rows, file.checksums(rows.max() + 1)[rows].tolist())
    return StoredRegions(found, region_codes.vectors_of(records), region_codes.boxes_of(records))
