"""How wide the export's intervals will be after more answers, before any is drawn.

It is a forecast: it supposes that the answers come out as the chances and earlier audits suggest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .design import lay_out
from .estimate import estimate
from .frame import Frame
from .tally import Tally, places

_CLOSE_ENOUGH = 1.03


@dataclass(frozen=True)
class Plan:
    size: int  # more images to answer
    missed_width: int
    wrong_width: int

    @property
    def width(self) -> int:
        return max(self.missed_width, self.wrong_width)


class Planner:
    """Skipped images cannot be drawn, so no audit narrows what they leave open."""

    def __init__(
        self, frame: Frame, earlier: Sequence[Tally], skipped: int, skipped_exported: float
    ) -> None:
        self._frame, self._earlier = frame, earlier
        self._skipped, self._skipped_exported = skipped, skipped_exported
        self._now = estimate(earlier, frame.marked) if earlier else None

    def for_size(self, size: int) -> Plan:
        frame = self._frame
        size = min(size, len(frame.rows))
        if not size and not self._earlier:
            exported = round(frame.exported * frame.scale + self._skipped_exported)
            return Plan(0, frame.unlabelled + self._skipped - exported, exported)
        # Once every image is answered, earlier audits have nothing to add.
        tallies = [*self._earlier] if not size or size < frame.unlabelled else []
        found = estimate(tallies + ([self._foreseen(size)] if size else []), frame.marked)
        return Plan(size, found.missed.width, found.wrong.width)

    def for_width(self, width: int) -> Plan:
        """Return about the fewest answers that bring both widths down to this, or else the most."""
        too_few, enough = self.for_size(0), self.for_size(len(self._frame.rows))
        if too_few.width <= width:
            return too_few
        while enough.width <= width and enough.size > _CLOSE_ENOUGH * too_few.size + 1:
            middle = round(np.sqrt(max(too_few.size, 1) * enough.size))
            plan = self.for_size(int(np.clip(middle, too_few.size + 1, enough.size - 1)))
            too_few, enough = (too_few, plan) if plan.width <= width else (plan, enough)
        return enough

    def _foreseen(self, size: int) -> Tally:
        frame = self._frame
        design = lay_out(frame, size)
        framed, asked = np.diff(design.edges), design.quotas.astype(np.float64)
        rates = np.diff(frame.expected[design.edges]) / framed
        inside = np.diff(np.minimum(design.edges, frame.exported)) / framed
        sizes = framed * frame.scale
        if self._now:  # the mistakes that audits have shown and the chances do not expect
            outside, exported = sizes * (1 - inside), sizes * inside
            missed = max(self._now.missed.best - (rates * outside).sum(), 0) / max(outside.sum(), 1)
            wrong = max(self._now.wrong.best - ((1 - rates) * exported).sum(), 0) / max(
                exported.sum(), 1
            )
            rates = np.clip(rates + missed * (1 - inside) - wrong * inside, 0, 1)
        kept = sizes > asked
        return Tally(
            sizes=sizes[kept],
            asked=asked[kept],
            matches=(asked * rates)[kept],
            undecided=np.zeros_like(asked)[kept],
            found=(asked * rates)[kept],
            left=(sizes - asked)[kept],
            exported=((sizes - asked) * inside)[kept],
            places=places(asked)[kept],
            imagined=design.imagined,
            audited=size,
            unsampled=self._skipped,
            unsampled_exported=self._skipped_exported,
            scale=frame.scale,
        )
