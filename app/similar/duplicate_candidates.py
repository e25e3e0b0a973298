"""Which images are worth decoding to see whether they are duplicates, by their landmarks.

Two similar landmarks propose how one picture lies on the other. The other landmarks then have
to agree, which those of unrelated pictures seldom do.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from ..arrays import Floats, Mask, Rows
from .landmarks import COUNT, EVEN, SIZE, UNIT
from .neighbours import small_clusters

CANDIDATE = np.dtype(
    [("first", "i8"), ("second", "i8"), ("support", "f4"), ("laying", "f4", (2, 3))]
)
"""`laying` takes (x, y, 1) in the first to the second, as shares of their sides from the centre."""

_TREES, _NEIGHBOURS = 3, 3
_PROPOSING, _AGREEING, _SAME_WHOLE = 0.88, 0.7, 0.94  # cosines of descriptors
_MAX_ZOOM, _MAX_SHIFT = 1.9, 0.3
_NEAR, _NEAR_PER_DISTANCE = 0.02, 0.25
_ARROWS_APART, _PRIOR = 0.45, 0.01
_LEAST_SUPPORT = 1.5
_OUTLINES = (_LEAST_SUPPORT, 3, 6), (0.8, 0.6, 0.3)  # supports, and the correlations that they need
_ALL_BUT_EQUAL = 1.002
_PER_IMAGE = 12
_CHUNK = 2048

_Complex = NDArray[np.complex64]


@dataclass(frozen=True)
class Signatures:
    landmarks: NDArray[np.void]  # (images, COUNT)
    outlines: NDArray[np.int8]  # (images, side, side)
    shapes: Floats  # width over height
    times: NDArray[np.float64]  # of capture; NaN if unknown


def find_candidates(
    signatures: Signatures, fresh: Mask, advance: Callable[[int], None] = lambda _: None
) -> NDArray[np.void]:
    """Return pairs of positions of which at least one is `fresh`, the best supported first.

    `advance` is told now and then how many images' worth of work was done.
    """
    descriptors = signatures.landmarks["descriptor"].reshape(-1, SIZE)
    unmirrored = np.hstack([descriptors[:, :EVEN], np.abs(descriptors[:, EVEN:])])
    found, work = [np.zeros(0, CANDIDATE)], 0.0
    for seed in range(_TREES):
        leaves = small_clusters(unmirrored, fresh.repeat(COUNT), seed)
        for looked_at, pairs in _proposals(leaves, descriptors, signatures.times, fresh):
            found.append(_confirmed(signatures.outlines, _best_of(_supported(signatures, *pairs))))
            before, work = work, work + looked_at / (COUNT * _TREES)
            advance(int(work) - int(before))
        found = [_best_of(np.concatenate(found))]
    return found[0]


def _proposals(
    leaves: Iterator[Rows], descriptors: NDArray[np.int8], times: NDArray[np.float64], fresh: Mask
) -> Iterator[tuple[int, Rows]]:
    """Yield how many fresh landmarks were looked at, and (2, n) landmarks that are alike."""
    keys, looked_at = [np.zeros(0, np.int64)], 0
    for leaf in leaves:
        images, asking = leaf // COUNT, np.flatnonzero(fresh[leaf // COUNT])
        ours = np.divide(descriptors[leaf], UNIT, dtype=np.float32)
        alike = _cosines(ours[asking], ours)
        alike[images[asking, None] == images] = 0
        if not np.isnan(times[images]).all():  # two moments are two shots, however alike
            alike[np.abs(times[images[asking], None] - times[images]) > 0] = 0
        for _ in range(_NEIGHBOURS):
            best = np.arange(len(asking)), alike.argmax(axis=1)
            pairs = np.sort([leaf[asking], leaf[best[1]]], axis=0)[:, alike[best] > _PROPOSING]
            keys.append(pairs[0] << 32 | pairs[1])
            alike[best] = 0
        if (looked_at := looked_at + len(asking)) >= _CHUNK:
            yield looked_at, np.array(np.divmod(np.unique(np.concatenate(keys)), 1 << 32))
            keys, looked_at = keys[:1], 0
    yield looked_at, np.array(np.divmod(np.unique(np.concatenate(keys)), 1 << 32))


def _cosines(ours: Floats, theirs: Floats) -> Floats:
    """Of each with each, mirrored or not."""
    theirs = theirs.swapaxes(-1, -2)
    cosines: Floats = ours[..., :EVEN] @ theirs[..., :EVEN, :]
    cosines += np.abs(ours[..., EVEN:] @ theirs[..., EVEN:, :])
    return cosines


def _supported(signatures: Signatures, ours: Rows, theirs: Rows) -> NDArray[np.void]:
    """Keep the proposals that are plausible, and that other landmarks agree with.

    Places are complex numbers here: one in the second is `turn` × that in the first + `shift`.
    """
    first, second = signatures.landmarks[np.divmod([ours, theirs], COUNT)]
    products = first["descriptor"].astype(np.float32) * second["descriptor"] / UNIT**2
    odd, whole = products[:, EVEN:].sum(axis=1), ours % COUNT == 0
    alike, mirror = products[:, :EVEN].sum(axis=1) + np.abs(odd), np.where(odd < 0, -1, 1)
    (origin, arrow), (target, to_arrow) = _places(first, mirror), _places(second)
    turn = to_arrow / arrow
    turn[whole] = 1j ** np.rint(np.angle(turn[whole]) / (np.pi / 2))
    shift, zoom = target - turn * origin, np.abs(turn)
    kept = (whole == (theirs % COUNT == 0)) & (np.abs(np.log(zoom)) < np.log(_MAX_ZOOM))
    kept &= np.abs(shift) < _MAX_SHIFT * np.maximum(zoom, 1)
    ours, theirs, mirror, turn, origin, target, whole, alike = (
        values[kept] for values in (ours, theirs, mirror, turn, origin, target, whole, alike)
    )
    found = np.zeros(len(ours), CANDIDATE)
    images = found["first"], found["second"] = np.array([ours, theirs]) // COUNT
    both = signatures.landmarks[images, 1:]
    found["support"], fitted, shift = _fit(
        both, *(v[:, None] for v in (mirror, turn, origin, target))
    )
    bonus = whole * 2 * _LEAST_SUPPORT * ((alike - _SAME_WHOLE) / (1 - _SAME_WHOLE)).clip(0)
    # A squashed copy has only the whole to go by.
    whole &= bonus > found["support"] / 2
    turn, shift = np.where(whole, turn, fitted), np.where(whole, 0, shift)
    wide, to_wide = np.where(whole, 1, np.sqrt(signatures.shapes[images]))
    columns = np.column_stack([turn * wide, 1j * mirror * turn / wide, shift])
    found["laying"][:, 0] = columns.real / to_wide[:, None]
    found["laying"][:, 1] = columns.imag * to_wide[:, None]
    found["support"] += bonus
    return found[found["support"] >= _LEAST_SUPPORT]


def _confirmed(outlines: NDArray[np.int8], candidates: NDArray[np.void]) -> NDArray[np.void]:
    """The fewer landmarks agree, the more alike the outlines must be where they overlap.

    Those that are kept gain the more support, the more alike those are.
    """
    side = outlines.shape[1]
    y, x = (np.indices((side, side)).reshape(2, -1) + 0.5) / side - 0.5
    landed = candidates["laying"] @ np.array([x, y, np.ones_like(x)], np.float32)
    seen = (np.abs(landed) < 0.5).all(axis=1)
    across, down = (landed.swapaxes(0, 1) + 0.5) * side - 0.5
    # As one tall picture, which is twice as quick to read as a stack.
    down = down.clip(0, side - 1) + side * np.arange(len(candidates))[:, None]
    tall = outlines[candidates["second"]].reshape(-1, side)
    theirs = scipy.ndimage.map_coordinates(tall, [down, across], np.float32, 1, "nearest") * seen
    ours = outlines[candidates["first"]].reshape(seen.shape).astype(np.float32) * seen
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    alike = (ours * theirs).sum(axis=1) / (lengths + 1)
    kept = alike > np.interp(candidates["support"], *_OUTLINES)
    confirmed: NDArray[np.void] = candidates[kept]
    # A fixed camera's frames share their landmarks, and only the outlines show what came or went.
    confirmed["support"] /= _ALL_BUT_EQUAL - alike[kept]
    return confirmed


def _places(landmarks: NDArray[np.void], mirror: Rows | int = 1) -> tuple[_Complex, _Complex]:
    """Return where each is, and an arrow from there with its radius and angle."""
    x, y, radius, angle = np.moveaxis(landmarks["place"].astype(np.float32), -1, 0)
    imaginary = np.complex64(1j) * np.asarray(mirror, np.float32)
    return x + imaginary * y, radius * (np.cos(angle) + imaginary * np.sin(angle))


def _fit(
    both: NDArray[np.void], mirror: Rows, turn: _Complex, origin: _Complex, target: _Complex
) -> tuple[Floats, _Complex, _Complex]:
    """Return how many landmarks land on their like, and the turn and shift that suit those best."""
    (places, arrows), (to_places, to_arrows) = _places(both[0], mirror), _places(both[1])
    ours, theirs = both["descriptor"].astype(np.float32) / UNIT
    ours[:, :, EVEN:] *= mirror[:, None]
    cosines = ours @ theirs.swapaxes(1, 2)
    partner = cosines.argmax(axis=2)
    to_places, to_arrows = (np.take_along_axis(v, partner, 1) for v in (to_places, to_arrows))
    weight = ((cosines.max(axis=2) - _AGREEING) / (1 - _AGREEING)).clip(0)
    weight *= np.abs(turn * arrows - to_arrows) < _ARROWS_APART * np.abs(to_arrows)
    off = np.abs(turn * (places - origin) + target - to_places)
    weight *= off < _NEAR + _NEAR_PER_DISTANCE * np.abs(places - origin)

    total = weight.sum(axis=1, keepdims=True) + _PRIOR
    origin, target = (
        ((weight * many).sum(axis=1, keepdims=True) + _PRIOR * one) / total
        for many, one in ((places, origin), (to_places, target))
    )
    places, to_places = places - origin, to_places - target
    spread = (weight * np.abs(places) ** 2).sum(axis=1, keepdims=True) + _PRIOR
    turn = (
        (weight * places.conj() * to_places).sum(axis=1, keepdims=True) + _PRIOR * turn
    ) / spread
    support = (weight * (np.abs(turn * places - to_places) < _NEAR)).sum(axis=1)
    return support, turn[:, 0], (target - turn * origin)[:, 0]


def _best_of(candidates: NDArray[np.void]) -> NDArray[np.void]:
    """Keep each pair once, and only if it is among the best of one of its images."""
    candidates = candidates[np.argsort(-candidates["support"], kind="stable")]
    once = np.unique(candidates["first"] << 32 | candidates["second"], return_index=True)[1]
    candidates = candidates[np.sort(once)]
    ends = np.column_stack([candidates["first"], candidates["second"]]).ravel()
    order = np.argsort(ends, kind="stable")
    ranks = np.empty(len(ends), np.int64)
    ranks[order] = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    best: NDArray[np.void] = candidates[ranks.reshape(-1, 2).min(axis=1) < _PER_IMAGE]
    return best
