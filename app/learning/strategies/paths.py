"""Add one labelled point to a fitted SVM, for many points at once, without starting afresh.

This is the incremental SVM of Cauwenberghs & Poggio (2000). As the new point's multiplier grows
from 0, everything else changes linearly until some point joins or leaves the margin. Such an event
is one symmetric pivot (a "sweep") on a tableau. All paths start from the same tableau, and each
keeps only its own pivots, as rank-one corrections.

Each labelled point has one quantity that moves: minus its coefficient while it is on the margin
("free"), and otherwise its residual f - y.
"""

from dataclasses import dataclass, fields

import numpy as np
import scipy

from ...arrays import Mask, Rows
from ..kernel import Reals
from .boundary import RIDGE, Boundary

MOST_EVENTS = 256
LEAST_PIVOT = 1e-14


@dataclass
class _Walk:
    """The state of n unfinished paths."""

    rows: Rows  # (n,) which points these are
    sign: Reals  # (n,) their labels
    shortfall: Reals  # (n,) 1 - y·f(x)
    multiplier: Reals  # (n,)
    rate: Reals  # (n,) how fast the shortfall shrinks as the multiplier grows
    moving: Reals  # (n, l) each labelled point's moving quantity,
    speed: Reals  # (n, l) how fast it changes,
    floor: Reals  # (n, l) and the limits at which it causes an event
    ceiling: Reals
    free: Mask  # (n, l)
    pivots: Reals  # (n, events)
    corrections: Reals  # (n, room for events, l)

    def keep(self, wanted: Mask) -> "_Walk":
        return _Walk(*(getattr(self, field.name)[wanted] for field in fields(self)))


class Paths:
    def __init__(self, boundary: Boundary) -> None:
        self._svm, self._C = boundary.svm, boundary.C
        self._least = np.minimum(boundary.labels * boundary.C, 0)
        self._most = np.maximum(boundary.labels * boundary.C, 0)
        coefficients = boundary.svm.coefficients
        self._free = free = (coefficients > self._least) & (coefficients < self._most)
        residuals = boundary.svm.decide(boundary.gram) - boundary.labels
        self._moving = np.where(free, -coefficients, residuals)
        at_least = coefficients <= self._least
        self._floor = np.where(free, -self._most, np.where(at_least, 0, -np.inf))
        self._ceiling = np.where(free, -self._least, np.where(at_least, np.inf, 0))

        # The margin's Gram matrix, bordered for the bias. The ridge lets duplicates share the
        # margin; its counterpart in the corner lets the margin be empty, as at a small C.
        gram, held = boundary.gram, ~free
        bordered = _with_ones(_with_ones(gram[free][:, free]).T)
        np.fill_diagonal(bordered, 1 + RIDGE)
        bordered[0, 0] = -RIDGE * min(self._C, 1)
        self._factors = scipy.linalg.lu_factor(bordered)
        self._margin_to_held = _with_ones(gram[held][:, free]).T
        self._tableau = np.empty_like(gram)
        self._tableau[held] = self._sweep(gram[held])[0]
        self._tableau[held, held] += RIDGE
        rows = np.empty_like(gram[free])
        rows[:, held] = self._tableau[held][:, free].T
        inverse, _ = scipy.linalg.lapack.dgetri(*self._factors, lwork=64 * len(bordered))
        rows[:, free] = -inverse[1:, 1:]
        self._tableau[free] = rows

    def follow(self, kernel: Reals, signs: Reals) -> tuple[Reals, Reals]:
        """Add each of n points, given its (n, l) kernel and (n,) label.

        Returns the labelled points' (n, l) new coefficients and the added points' own (n,). A path
        that is too long or too ill-conditioned ends off the optimum: the caller must check.
        """
        coefficients, own = np.empty_like(kernel), np.empty(len(kernel))
        walk = self._start(kernel, signs)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for events in range(MOST_EVENTS + 1):
                point, going = self._advance(walk)
                # Dropping the finished paths copies the rest, so wait until it is worth it.
                if events == MOST_EVENTS or going.mean() < 0.6:
                    coefficients[walk.rows] = self._coefficients(walk)
                    own[walk.rows] = walk.sign * walk.multiplier
                    if events == MOST_EVENTS or not going.any():
                        break
                    walk, point, going = walk.keep(going), point[going], going[going]
                self._pivot(walk, point, going)
        return coefficients, own

    def _sweep(self, kernel: Reals) -> tuple[Reals, Reals]:
        """Return the tableau's rows for points off the margin, and what the margin explains."""
        shared = _with_ones(kernel[:, self._free])
        response = scipy.linalg.lu_solve(self._factors, shared.T, check_finite=False).T
        rows = kernel.copy()
        rows[:, ~self._free] -= response @ self._margin_to_held
        rows[:, self._free] = response[:, 1:]
        return rows, np.vecdot(response, shared)

    def _start(self, kernel: Reals, signs: Reals) -> _Walk:
        count = len(kernel)
        rows, explained = self._sweep(kernel)
        return _Walk(
            rows=np.arange(count),
            sign=signs,
            shortfall=1 - signs * self._svm.decide(kernel),
            multiplier=np.zeros(count),
            rate=1 + RIDGE - explained,
            moving=np.tile(self._moving, (count, 1)),
            speed=rows * signs[:, None],
            floor=np.tile(self._floor, (count, 1)),
            ceiling=np.tile(self._ceiling, (count, 1)),
            free=np.tile(self._free, (count, 1)),
            pivots=np.empty((count, 0)),
            corrections=np.empty((count, 8, kernel.shape[1])),
        )

    def _advance(self, walk: _Walk) -> tuple[Rows, Mask]:
        """Move each path to its next event or its end. Return the event's point, and if any."""
        room = np.fmax(
            (walk.ceiling - walk.moving) / walk.speed, (walk.floor - walk.moving) / walk.speed
        )
        room[walk.speed == 0] = np.inf
        point = room.argmin(axis=1)
        to_event = np.maximum(room[np.arange(len(point)), point], 0)
        to_margin = np.maximum(walk.shortfall, 0) / np.maximum(walk.rate, RIDGE)
        to_end = np.minimum(to_margin, self._C - walk.multiplier)
        going = to_event < to_end
        step = np.where(going, to_event, to_end)
        walk.multiplier += step
        walk.shortfall = np.where(going, walk.shortfall - step * walk.rate, 0)
        walk.moving += step[:, None] * walk.speed
        return point, going

    def _pivot(self, walk: _Walk, point: Rows, going: Mask) -> None:
        """Move each going path's `point` onto the margin or off it."""
        paths, events = np.arange(len(point)), walk.pivots.shape[1]
        at = paths, point
        was_free, speed = walk.free[at], walk.speed[at]
        shares = walk.corrections[paths, :events, point] / walk.pivots
        column = self._tableau[point] - (shares[:, None] @ walk.corrections[:, :events])[:, 0]
        # A sweep is rank one but for ±2 on the diagonal, which sweeping back cancels.
        column[at] -= 2.0 * was_free - 2.0 * self._free[point]
        turn = np.where(was_free, -1.0, 1.0)
        pivot = np.where(going, turn * np.maximum(turn * column[at], LEAST_PIVOT), np.inf)
        column[at] -= turn
        if events == walk.corrections.shape[1]:
            walk.corrections = np.hstack([walk.corrections, np.empty_like(walk.corrections)])
        walk.corrections[:, events] = column
        walk.pivots = np.column_stack([walk.pivots, pivot])
        walk.rate -= speed**2 / pivot
        walk.speed -= (speed / pivot)[:, None] * column

        point, leaves, rising = point[going], was_free[going], speed[going] > 0
        at = paths[going], point
        least, most = self._least[point], self._most[point]
        walk.free[at] = ~leaves
        walk.moving[at] = np.where(leaves, 0, -np.where(rising, most, least))
        walk.floor[at] = np.where(leaves, np.where(rising, 0, -np.inf), -most)
        walk.ceiling[at] = np.where(leaves, np.where(rising, np.inf, 0), -least)

    def _coefficients(self, walk: _Walk) -> Reals:
        held = np.where(walk.ceiling > 0, self._least, self._most)
        return np.where(walk.free, -walk.moving, held)


def _with_ones(matrix: Reals) -> Reals:
    return np.hstack([np.ones((len(matrix), 1)), matrix])
