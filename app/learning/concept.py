"""What a search has learnt, as a function of vectors alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ..arrays import Block, Family, Floats
from ..errors import InvalidError
from .space import Points, Space


@dataclass(frozen=True, eq=False)
class Concept:
    """score(x) = Σ coefficient·exp(−γ‖stretch·(x − support)‖²) + direction·x + bias.

    x is a projected vector. Above 0 is predicted relevant.
    """

    space: Space
    block_weights: Floats  # (blocks,), summing to 1
    gamma: float
    support: Points
    coefficients: Floats  # (len(support),)
    direction: Floats  # (columns,): the phrase's pull, zero without one
    bias: float

    @classmethod
    def blank(cls, space: Space, block_weights: Floats) -> "Concept":
        """With nothing to go on, nothing is predicted relevant."""
        nothing = np.empty((0, len(space.centre)), np.float32)
        still = np.zeros_like(space.centre)
        return cls(space, block_weights, 1.0, space.points(nothing), nothing[:, 0], still, 0.0)

    @property
    def trained(self) -> bool:
        return bool(len(self.support) or self.direction.any())

    @property
    def stretch(self) -> Floats:
        """Multiply projected values by this, and the kernel's distance is the plain one."""
        return self.space.per_column(np.sqrt(self.block_weights))

    @property
    def weights(self) -> dict[Family, float]:
        shares: dict[Family, float] = dict.fromkeys(get_args(Family), 0.0)
        for block, weight in zip(self.space.blocks, self.block_weights.tolist(), strict=True):
            shares[block.family] += weight
        total = sum(shares.values())
        return {family: share / total for family, share in shares.items()}

    def kernel(self, some: Points, others: Points) -> Floats:
        exponents = self.space.distances(some, others, self.block_weights)
        exponents *= -self.gamma
        return np.exp(exponents, out=exponents)

    def score(self, points: Points) -> Floats:
        """Holds a kernel value for each point and support vector: give many `in_chunks`."""
        scores = np.full(len(points), self.bias, np.float32)
        if self.direction.any():
            scores += points.values @ self.direction
        if len(self.support):
            scores += self.kernel(points, self.support) @ self.coefficients
        return scores

    def towards(self, other: "Concept", times: float) -> "Concept":
        """Move its linear part this many times as far as to the other's."""
        direction = self.direction + times * (other.direction - self.direction)
        return replace(self, direction=direction, bias=self.bias + times * (other.bias - self.bias))

    def to_arrays(self) -> dict[str, NDArray[np.float32]]:
        arrays = {
            "centre": self.space.centre,
            "scale": self.space.scale,
            "block_weights": self.block_weights,
            "gamma": self.gamma,
            "support": self.support.values,
            "coefficients": self.coefficients,
            "direction": self.direction,
            "bias": self.bias,
        }
        return {name: np.asarray(value, np.float32) for name, value in arrays.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], blocks: tuple[Block, ...]
    ) -> "Concept":
        def read(name: str, *shape: int) -> Floats:
            if name not in arrays:
                raise InvalidError(f"The concept has no '{name}'.")
            array = np.asarray(arrays[name])
            if array.shape != shape:
                raise InvalidError(f"The concept's '{name}' is {array.shape}, not {shape}.")
            if array.dtype != np.float32 or not np.isfinite(array).all():
                raise InvalidError(f"The concept's '{name}' must be finite 32-bit numbers.")
            return array

        columns = sum(block.size for block in blocks)
        count = np.size(arrays.get("coefficients", ()))
        space = Space(blocks, read("centre", columns), read("scale", columns))
        weights, gamma = read("block_weights", len(blocks)), float(read("gamma"))
        if gamma <= 0 or weights.min() < 0 or not weights.any():
            raise InvalidError("The concept's weights and kernel width must be positive.")
        return cls(
            space,
            weights,
            gamma,
            space.points(read("support", count, columns)),
            read("coefficients", count),
            read("direction", columns),
            float(read("bias")),
        )
