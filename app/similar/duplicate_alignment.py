"""Undoing the edits that keep a picture the same: its size, crop, turn, and tones."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.filters import gaussian

from ..arrays import Floats, Mask, Rows
from .shot_alignment import robust_fit, steady

Laying = NDArray[np.float64]
"""(3, 3): from (x, y, 1) in one picture to the other, as shares of their sides from the centre."""

_SIDES, _SIDES_IF_PLAIN = (40, 80, 160), (80, 160, 320, 640)
_TOO_FEW_IF_PLAIN, _PLENTY = 500, 30_000  # pixels on edges
_WORTH_FINER = 0.8  # cosine of the edges
_STEPS, _SETTLED_PIXELS = 8, 0.05
_LEAST_SIDE = 8
_SAMPLES = 4000
_LEAST_EDGE, _LEAST_DETAIL = 0.02, 1
_FLAT = 0.05  # levels
_WORST_ERROR = 0.3
_CLIPPED = 5  # levels from black or white


def at_one_scale(
    first: Image.Image, second: Image.Image, laying: Laying, side: float
) -> tuple[Image.Image, Image.Image]:
    """Shrink both until their pixels are as large as each other's, and the first to `side`."""
    sizes = np.minimum(first.size, np.linalg.norm(laying[:2, :2].T * second.size, axis=1))
    sizes *= min(1, side / np.sqrt(sizes.prod()))
    to_sizes = np.linalg.norm(np.linalg.inv(laying)[:2, :2].T * sizes, axis=1)
    ours, theirs = (
        np.clip(np.rint(s), _LEAST_SIDE, 8 * side).astype(int) for s in (sizes, to_sizes)
    )
    return first.resize((ours[0], ours[1])), second.resize((theirs[0], theirs[1]))


def refine(
    first: Image.Image, second: Image.Image, laying: Laying, is_plain: bool
) -> Laying | None:
    """Lucas-Kanade steps from coarse to fine. Returns None if they lead nowhere.

    A plain picture's print, or the small thing in it, shows only at the finer sizes.
    """
    start, greys = laying, [image.convert("F") for image in (first, second)]
    for side in _SIDES_IF_PLAIN if is_plain else _SIDES:
        ours, theirs = at_one_scale(greys[0], greys[1], laying, side)
        fixed, moving = _edges(ours), _edges(theirs)
        slopes = np.reshape(np.gradient(fixed), (2, -1))
        some = _sample(on_edge := np.abs(slopes).sum(axis=0) > _LEAST_EDGE)
        if is_plain and len(some) < _TOO_FEW_IF_PLAIN:
            continue
        down, across = slopes[:, some]
        y, x = np.divmod(some, ours.width)
        places = np.linalg.inv(_to_pixels(ours)) @ [x, y, np.ones_like(x)]
        wanted = fixed.ravel()[some]
        terms = np.vstack([across * ours.width * places, down * ours.height * places, wanted]).T
        for _ in range(_STEPS):
            moved = steady(moving, _between(ours, theirs, laying), fixed.shape).ravel()[some]
            seen = ~np.isnan(moved)
            if not seen.any():
                return None
            step = robust_fit(terms[seen], (wanted - moved)[seen], 2, np.median)[:6].reshape(2, 3)
            laying = laying @ (np.eye(3) + np.vstack([step, np.zeros(3)]))
            if not np.abs(laying - start).max() < 0.25 * np.abs(start[:2, :2]).max():
                return None
            if np.abs(step).max() * side < _SETTLED_PIXELS:
                break
        is_hopeless = side >= _SIDES[-1] and cosine(wanted[seen], moved[seen]) < _WORTH_FINER
        if is_hopeless or on_edge.sum() > _PLENTY:
            break
    return laying


def cosine(ours: Floats, theirs: Floats) -> float:
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-3))


def laid_over(first: Image.Image, second: Image.Image, laying: Laying) -> tuple[Image.Image, Mask]:
    """Return the second in the first's frame, and where it has any pixels."""
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # Pillow counts from a pixel's corner
    matrix = (half @ _between(first, second, laying) @ np.linalg.inv(half))[:2].ravel().tolist()
    moved = second.transform(first.size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC)
    seen = Image.new("1", second.size, 1).transform(first.size, Image.Transform.AFFINE, matrix)
    return moved, np.asarray(seen)


def match_tones(first: Floats, second: Floats, seen: Mask) -> tuple[Floats, Floats]:
    """Give one (height, width, 3) picture the other's tones: that which has lost less of them."""
    # Half of them on detail, or on a plain ground only the ground's tone would be matched.
    detailed = np.abs(np.gradient(first[..., 1], axis=0)) > _LEAST_DETAIL
    some = np.append(_sample(seen)[: _SAMPLES // 3], _sample(seen & detailed)[: _SAMPLES // 3])
    ours, theirs = first.reshape(-1, 3)[some], second.reshape(-1, 3)[some]
    kept = np.zeros((5, 3), np.float32)
    ways = [(kept, kept), (_tones(ours, theirs), kept), (kept, _tones(theirs, ours))]
    forth, back = min(ways, key=lambda way: _misfit(_toned(ours, way[0]), _toned(theirs, way[1])))
    return _toned(first, forth), _toned(second, back)


def _sample(among: Mask) -> Rows:
    places = np.flatnonzero(among)
    return np.random.default_rng(0).choice(places, min(len(places), _SAMPLES), replace=False)


def _misfit(ours: Floats, theirs: Floats) -> float:
    """Against their contrast, or flattening both would be the best fit."""
    errors = np.abs(ours - theirs) / (min(ours.std(axis=0).mean(), theirs.std(axis=0).mean()) + 1)
    return float(np.minimum(errors, _WORST_ERROR).mean())


def _tones(source: Floats, target: Floats) -> Floats:
    """For each colour: a mix of the three, a gamma's bend and an offset."""
    tones = np.zeros((5, 3), np.float32)
    for colour, wanted in enumerate(target.T):
        terms = np.column_stack([source, 16 * np.sqrt(source[:, colour]), np.full(len(source), 64)])
        telling = (wanted > _CLIPPED) & (wanted < 255 - _CLIPPED)
        telling |= np.abs(wanted - source[:, colour]) < _CLIPPED if telling.mean() < 0.1 else False
        # The rows of the identity keep it unchanged in all that the samples leave open.
        rises = np.append((wanted - source[:, colour])[telling], np.zeros(5))
        tones[:, colour] = robust_fit(np.vstack([terms[telling], 10 * np.eye(5)]), rises, 4, _usual)
    return tones


def _usual(errors: NDArray[np.float64]) -> float:
    return float(np.median(errors)) + 2


def _toned(pixels: Floats, tones: Floats) -> Floats:
    if not tones.any():
        return pixels
    toned: Floats = pixels + pixels @ tones[:3] + 16 * tones[3] * np.sqrt(pixels) + 64 * tones[4]
    return toned.clip(0, 255)


def _edges(grey: Image.Image) -> Floats:
    plane = np.asarray(grey)
    detail = gaussian(plane, 0.9) - gaussian(plane, 3.5, truncate=3)
    strengths = np.abs(detail)
    usual = strengths.sum() / (np.count_nonzero(strengths > _FLAT) + 1)  # a plain ground aside
    edges: Floats = np.tanh(detail / (2 * usual + 0.1))
    return edges


def _to_pixels(image: Image.Image) -> Laying:
    width, height = image.size
    return np.array([[width, 0, (width - 1) / 2], [0, height, (height - 1) / 2], [0, 0, 1]])


def _between(first: Image.Image, second: Image.Image, laying: Laying) -> Laying:
    between: Laying = _to_pixels(second) @ laying @ np.linalg.inv(_to_pixels(first))
    return between
