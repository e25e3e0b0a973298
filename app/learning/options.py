"""How one search learns and asks."""

from dataclasses import dataclass
from typing import Literal

from .strategies.names import StrategyName

Preference = Literal["balanced", "few_wrong", "few_missed"]


@dataclass(frozen=True)
class Options:
    """None always means the default for this strategy, or a choice made from the labels."""

    strategy: StrategyName = "informative"
    batch_size: int = 20
    seed: int = 0
    diversity: float | None = None  # λ in 0..1; 1 is no angular diversity
    candidates: int | Literal["all"] | None = None
    C: float | None = None
    kernel_width: float | None = None  # σ as a multiple of the default width
    presumed_negatives: int | None = None
    learn_weights: bool = True
    only_detected: bool = False  # an image's regions are then a detector's boxes alone
