"""How many images were taken in each year, month and day."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...arrays import Rows

UNDATED, ABSENT = "undated", -1
PERIOD = rf"^(\d{{4}}(-\d\d){{0,2}}|{UNDATED})$"

_DAYS_IN = {4: 10_000, 7: 100, 10: 1}  # by the length of a period's name, in the days' numbers
_LEAST_YEARS, _LEAST_MONTHS = 4, 3


@dataclass(frozen=True, eq=False)
class Timeline:
    """A period is named as in 2024, 2024-05 or 2024-05-01."""

    days: NDArray[np.int32]  # for each row: 20240501, 0 without a date, or ABSENT

    @cached_property
    def undated(self) -> int:
        return int(np.count_nonzero(self.days == 0))

    def periods(self, within: str = "") -> dict[str, int]:
        """Count those that have images: a year's months, a month's days, or what suits them all."""
        if within:
            length = len(within) + 3
            counted = self._counted(length) if length in _DAYS_IN and within != UNDATED else {}
            return {name: count for name, count in counted.items() if name.startswith(within)}
        for length, least in ((4, _LEAST_YEARS), (7, _LEAST_MONTHS)):
            if len(counted := self._counted(length)) >= least:
                return counted
        return self._counted(10)

    def rows(self, period: str) -> Rows:
        """Day by day."""
        if period == UNDATED:
            return np.flatnonzero(self.days == 0)
        span = _DAYS_IN[len(period)]
        first = int(period.replace("-", "")) * span
        rows = np.flatnonzero((self.days >= max(first, 1)) & (self.days < first + span))
        return rows[np.argsort((self.days[rows] - first).astype(np.int16), kind="stable")]

    def _counted(self, length: int) -> dict[str, int]:
        counted: dict[str, int] = {}
        for name, count in self._by_day.items():
            counted[name[:length]] = counted.get(name[:length], 0) + count
        return counted

    @cached_property
    def _by_day(self) -> dict[str, int]:
        days, counts = np.unique(self.days[self.days > 0], return_counts=True)
        names = (
            f"{day // 10_000:04}-{day // 100 % 100:02}-{day % 100:02}" for day in days.tolist()
        )
        return dict(zip(names, counts.tolist(), strict=True))
