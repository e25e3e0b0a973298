"""Where an audit's sample goes: its strata, and how many it draws from each.

The chances only decide where the sample is dense. Every unlabelled row can be drawn, so wrong
chances cost width and cause no bias.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Rows
from .frame import Frame

# The chances may be wrong, so every row's variance is raised,
_DOUBT = 0.5  # as if this many matches were among as many rows as are drawn,
_LEAN, _LEAST_HEAD = 3, 20  # and by this many times the expected misses, falling as 1/rank
_NEAR_CUT = 1.3  # rows that are drawn this much more often than the last ones are not in the tail
_PER_STRATUM = 10  # far fewer answers would understate a stratum's uncertainty
_MOST_STRATA = 4  # in the export, and again near the cut
_LEAST_NEAR_CUT = 3
_LEAST_EXPORTED = 0.1  # of the sample
# A missed look may be as large as what was found. Where an even sample would meet so many matches,
# such a look can slip between the draws and still exceed the upper end, so more are imagined.
_MET, _IMAGINED = (1.5, 3), (0.4, 0.7)


@dataclass(frozen=True)
class Design:
    edges: Rows  # positions in the frame, from 0 to its length
    quotas: Rows
    imagined: float  # matches that are added to the answers, for the upper ends


def lay_out(frame: Frame, size: int) -> Design:
    """Place `size` draws, or one for every row if there are fewer."""
    count, cut = len(frame.rows), frame.exported
    size = min(size, count)
    spreads = _spreads(frame, size)
    inside = _draws_in_export(spreads, cut, size)
    edges, quotas = [0], []
    if inside:
        ends, draws = _strata(_densities(spreads[:cut], inside), inside)
        edges, quotas = [0, *ends], draws
    if size > inside:
        start = edges[-1]
        densities = _densities(spreads[start:], size - inside)
        near_cut = densities[: np.count_nonzero(densities > _NEAR_CUT * densities.min())]
        near = min(round(near_cut.sum()), size - inside - 1)
        if near < _LEAST_NEAR_CUT:
            near = 0
        else:
            ends, draws = _strata(near_cut, near)
            edges, quotas = [*edges, *(start + end for end in ends)], [*quotas, *draws]
        quotas.append(size - inside - near)
        edges.append(count)
    edges[-1] = count
    met = (
        size * (frame.marked + frame.scale * frame.expected[-1]) / (frame.marked + frame.unlabelled)
    )
    imagined = np.interp(met, _MET, _IMAGINED) if len(frame.chances) else _IMAGINED[-1]
    return Design(np.array(edges), np.minimum(quotas, np.diff(edges)), float(imagined))


def _spreads(frame: Frame, size: int) -> NDArray[np.float64]:
    """Each row's standard deviation, by which Neyman's allocation draws, with room for doubt."""
    chances, cut = np.diff(frame.expected), frame.exported
    variances = np.maximum(chances * (1 - chances), 0) + _DOUBT / size
    falling = 1 / (np.arange(len(chances) - cut) + max(cut, _LEAST_HEAD))
    variances[cut:] += _LEAN * chances[cut:].sum() * falling / falling.sum()
    spreads: NDArray[np.float64] = np.sqrt(variances)
    return spreads


def _draws_in_export(spreads: NDArray[np.float64], cut: int, size: int) -> int:
    """Share the sample so that the wrong and the missed ones' widths add up to the least."""
    if size < 2:
        return 0
    inside, outside = np.sqrt([spreads[:cut].sum(), spreads[cut:].sum()])
    share = max(inside / (inside + outside), _LEAST_EXPORTED)
    beyond = len(spreads) - cut
    return int(
        np.clip(round(share * size), max(size - beyond, min(cut, 1)), min(cut, size - (beyond > 0)))
    )


def _densities(spreads: NDArray[np.float64], size: int) -> NDArray[np.float64]:
    """Return each row's chance of being drawn: at most 1, and `size` in all."""
    if size * spreads.max() <= spreads.sum():
        return spreads * float(size / spreads.sum())
    falling = np.sort(spreads)[::-1]
    # The first `certain` of those are all drawn, and the rest share what is left.
    scales = (size - np.arange(size)) / np.cumsum(falling[::-1])[::-1][:size]
    certain = int(np.count_nonzero(falling[:size] * scales > 1))
    densities: NDArray[np.float64] = np.minimum(spreads * scales[min(certain, size - 1)], 1)
    return densities


def _strata(densities: NDArray[np.float64], size: int) -> tuple[list[int], list[int]]:
    """Cut rows into runs with equal shares of `size` draws. Return their ends, and the draws."""
    count = np.clip(size // _PER_STRATUM, 1, _MOST_STRATA)
    drawn = np.cumsum(densities) * size / densities.sum()
    ends = np.append(np.searchsorted(drawn, size * np.arange(1, count) / count) + 1, len(drawn))
    return ends.tolist(), np.diff(np.rint(drawn[ends - 1]), prepend=0).astype(int).tolist()
