"""The strategies' names, for the settings that choose one."""

from typing import Literal

StrategyName = Literal[
    "informative",
    "simple-margin",
    "maxmin-margin",
    "ratio-margin",
    "min-max",
    "semi-supervised-greedy",
    "semi-supervised-qp",
    "most-relevant",
    "random",
]
