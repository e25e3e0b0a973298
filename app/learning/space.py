"""Raw vectors made comparable: centred, and every block scaled to the same spread."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from ..arrays import Block, Floats, Mask, Rows
from .kernel import squared_distances

# Blocks that vary less than this, relative to their size, hold only rounding error.
_CONSTANT = 1e-6


@dataclass(frozen=True, eq=False)
class Points:
    """Projected vectors, with what distances under any block weights need."""

    values: Floats  # (n, columns)
    energies: Floats  # (n, blocks): each block's squared length

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, which: Rows | Mask | slice) -> "Points":
        return Points(self.values[which], self.energies[which])

    def __add__(self, other: "Points") -> "Points":
        return Points(
            np.concatenate([self.values, other.values]),
            np.concatenate([self.energies, other.energies]),
        )


@dataclass(frozen=True, eq=False)
class Space:
    """In each block, the mean squared distance between two of the collection's points is 1."""

    blocks: tuple[Block, ...]
    centre: Floats  # (columns,)
    scale: Floats  # (columns,)

    @classmethod
    def fit(cls, blocks: tuple[Block, ...], sample: Floats) -> "Space":
        sizes = [block.size for block in blocks]
        if not len(sample):
            return cls(blocks, np.zeros(sum(sizes), np.float32), np.ones(sum(sizes), np.float32))
        centre = sample.mean(axis=0, dtype=np.float64)
        starts = np.cumsum([0, *sizes[:-1]])
        spread = np.sqrt(2 * np.add.reduceat(sample.var(axis=0, dtype=np.float64), starts))
        length = np.sqrt(np.add.reduceat(centre**2, starts))
        spread = np.where(spread > _CONSTANT * length, spread, np.where(length > 0, length, 1))
        return cls(blocks, centre.astype(np.float32), np.repeat(1 / spread, sizes).astype("f4"))

    @cached_property
    def columns(self) -> tuple[slice, ...]:
        """Where each block lies."""
        ends = list(accumulate(block.size for block in self.blocks))
        return tuple(map(slice, [0, *ends], ends))

    def project(self, raw: Floats) -> Points:
        values = np.subtract(raw, self.centre, dtype=np.float32)
        values *= self.scale
        return self.points(values)

    def points(self, values: Floats) -> Points:
        """Wrap values that are already projected."""
        blocks = [values[:, columns] for columns in self.columns]
        return Points(values, np.stack([np.vecdot(block, block) for block in blocks], axis=1))

    def per_column(self, per_block: Floats) -> Floats:
        return np.repeat(per_block, [block.size for block in self.blocks])

    def block_distances(self, points: Points) -> Floats:
        """Each block's squared distances among the points, (blocks, n, n)."""
        blocks = [points.values[:, columns] for columns in self.columns]
        return np.stack([squared_distances(block, block) for block in blocks], dtype=np.float32)

    def distances(self, some: Points, others: Points, weights: Floats) -> Floats:
        """Squared distances under block weights, (len(some), len(others)). Put the few last."""
        squared: Floats = some.values @ (others.values * (-2 * self.per_column(weights))).T
        squared += (some.energies @ weights)[:, None]
        squared += others.energies @ weights
        return np.maximum(squared, 0, out=squared)
