"""What a strategy is given, and what it must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Rows


@dataclass(frozen=True)
class Problem:
    labelled: Floats  # (l, d), already scaled and weighted; both classes present
    labels: NDArray[Any]  # (l,) of +1 and -1
    candidates: Floats  # (u, d)
    gamma: float  # k = exp(-gamma × squared distance)
    C: float
    scores: Floats | None = None  # (u,) the ranking's own scores of the candidates


@dataclass(frozen=True)
class Request:
    size: int  # from 1 to the number of candidates
    diversity: float  # λ: 1 weighs the strategy's cost alone, 0 the batch's variety alone
    rng: np.random.Generator


@dataclass(frozen=True)
class Strategy:
    summary: str  # one line for users
    choose: Callable[[Problem, Request], Rows]  # distinct positions among the candidates
    default_diversity: float = 1.0
    needs_boundary: bool = True  # False if it works without labels of both classes
