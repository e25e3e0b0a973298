"""Whether one picture is an edited copy of another, once they are laid over each other.

This runs in the decoding workers, which alone pay for importing scikit-image.
"""

import numpy as np
from PIL import Image
from skimage.filters import apply_hysteresis_threshold, gaussian
from skimage.morphology import erosion, footprint_rectangle

from ..arrays import Floats, Mask
from .duplicate_alignment import Laying, at_one_scale, cosine, laid_over, match_tones, refine
from .duplicate_flaws import plus_flaws_of_shape
from .duplicate_verdicts import Flaw, Likeness, Verdict
from .shot_comparison import slopes_of
from .watermarks import is_watermark, stands_out

_SIDE, _SIDE_IF_PLAIN = 288, 640  # print on a page is small
_PLAIN_SLOPE, _PLAIN_SHARE, _PAPER = 0.6, 0.4, 205
# Shares of a picture that the other shows too. On a plain ground, a shift is a thing that moved.
_LEAST_OVERLAP, _INSIDE, _INSIDE_IF_PLAIN = 0.33, 0.8, 0.87
_UNMOVED, _SHAKEN_PIXELS, _UNTURNED = 0.03, 0.4, 0.012
# A spot may differ by what the eye would miss, by the noise, and by a slip along a slope.
_UNSEEN, _NOISE_MEDIANS, _MAX_NOISE, _SLIP = 7, 5, 3, 0.5
_FAINT, _DISTINCT, _CLEAR = 0.8, 1.3, 1.7  # times that allowance
_MAX_SHEAR, _MOST_CHANGED = 0.035, 0.35
_CORRELATED, _CORRELATED_IF_PLAIN, _CORRELATED_IF_MARKED = 0.88, 0.93, 0.95
_SMALL_SIDES, _CORRELATED_IF_SMALL, _CORRELATED_IF_FITTED = (24, 100), 0.96, 0.993
_STRONG = 12  # levels. Detail counts up to here, or a page's heading would outweigh its print
_BURNT, _BRIGHT, _VARYING, _MORE_BURNT = 250, 200, 15, 0.01
_COLOURFUL, _SAME_HUE = 20, 0.8
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_RIM = footprint_rectangle((5, 5), decomposition="separable")
_UNRELATED = Verdict(Likeness.UNRELATED)


def judge(first: Image.Image, second: Image.Image, guess: Floats, twins: bool) -> Verdict:
    """`guess` is the first two rows of a rough laying. `twins` are files of about one size."""
    rough = np.vstack([guess, [0, 0, 1]])
    ours, theirs = at_one_scale(first, second, rough, _SIDE)
    is_plain = _is_plain(ours) and _is_plain(theirs)
    if is_plain:
        ours, theirs = at_one_scale(first, second, rough, _SIDE_IF_PLAIN)
    laying = refine(ours, theirs, rough, is_plain)
    if laying is None or _is_sheared(laying, second.size):
        return _UNRELATED
    if np.abs(laying - rough).max() > _UNMOVED:
        ours, theirs = at_one_scale(first, second, laying, _SIDE_IF_PLAIN if is_plain else _SIDE)
    moved, seen = laid_over(ours, theirs, laying)
    shares = seen.mean() * np.array([1, abs(np.linalg.det(laying))])
    seen = erosion(seen, _RIM, mode="min")
    inside = _INSIDE_IF_PLAIN if is_plain else _INSIDE
    if shares.min() < _LEAST_OVERLAP or shares.max() < inside or not seen.any():
        return _UNRELATED
    pixels = np.asarray(ours, np.float32), np.asarray(moved, np.float32)
    verdict = _compare(*pixels, seen, is_plain, _least_correlation(laying, seen, is_plain))
    if not verdict.is_duplicate:
        return verdict
    if twins and np.abs(laying - np.eye(3)).max() < _UNMOVED:
        if _is_shake(laying, ours.size):
            return Verdict(Likeness.CHANGED, apart=verdict.apart)
        verdict = verdict._replace(likeness=Likeness.DOUBTFUL)
    return plus_flaws_of_shape(verdict, first, second, laying, is_plain)


def _least_correlation(laying: Laying, seen: Mask, is_plain: bool) -> float:
    """Small pictures agree by chance more easily, above all once they are bent to fit."""
    is_whole = np.abs(laying - laying.round()).max() < _UNTURNED
    if_small = _CORRELATED_IF_SMALL if is_whole else _CORRELATED_IF_FITTED
    usual = _CORRELATED_IF_PLAIN if is_plain else _CORRELATED
    return float(np.interp(seen.sum() ** 0.5, _SMALL_SIDES, (if_small, usual)))


def _is_sheared(laying: Laying, size: tuple[int, int]) -> bool:
    """No edit does that, but it makes one handwritten 4 much like another."""
    across, down = laying[:2, :2].T * size
    return bool(abs(across @ down) > _MAX_SHEAR * np.linalg.norm(across) * np.linalg.norm(down))


def _is_shake(laying: Laying, size: tuple[int, int]) -> bool:
    """No edit moves a picture by a pixel or two and keeps its size. A hand does."""
    unturned = np.abs(laying[:2, :2] - np.eye(2)).max() < _UNTURNED
    return bool(unturned and np.abs(laying[:2, 2] * size).max() > _SHAKEN_PIXELS)


def _compare(first: Floats, second: Floats, seen: Mask, is_plain: bool, least: float) -> Verdict:
    planes = np.stack([gaussian(toned @ _LUMA, 1) for toned in match_tones(first, second, seen)])
    slopes = np.stack([slopes_of(plane) for plane in planes])
    some = np.stack([image[::4, ::4][seen[::4, ::4]] for image in (first, second)])
    burnt = _burnt(some[0], some[1]) - _burnt(some[1], some[0])
    verdict = Verdict(Likeness.COPY).plus(Flaw.BRIGHTENED, burnt, _MORE_BURNT)
    area = seen.sum()
    if verdict.first or verdict.second:  # what one of them has lost cannot be compared
        seen = seen & ~((planes.max(axis=0) > _BURNT - 15) & (planes.min(axis=0) > _BRIGHT))
    changed = _changes(planes, slopes, seen)
    rest, detail = seen & ~changed, slopes.min(axis=0)
    if changed.sum() >= _MOST_CHANGED * area or detail[rest].sum() <= detail[changed].sum():
        return _UNRELATED
    if (correlation := _correlation(planes, rest)) < least:
        return _UNRELATED
    apart = float(np.abs(planes[0] - planes[1])[rest].mean())
    if _differ_in_hue(*(image[::4, ::4][rest[::4, ::4]] for image in (first, second))):
        return Verdict(Likeness.CHANGED, apart=apart)
    if not changed.any():
        return verdict._replace(apart=apart)
    ours, theirs = (stands_out(*each, changed) for each in zip(planes, slopes, strict=True))
    order = [0, 1] if ours > theirs else [1, 0]
    if correlation < _CORRELATED_IF_MARKED or not is_watermark(
        planes[order], slopes[order], changed, is_plain
    ):
        return Verdict(Likeness.CHANGED, apart=apart)
    return Verdict(Likeness.DOUBTFUL, apart=apart).plus(Flaw.WATERMARKED, ours - theirs)


def _burnt(ours: Floats, theirs: Floats) -> float:
    """The share of our values that are white where theirs still vary, a white ground aside."""
    there, size = theirs[ours > _BURNT], np.count_nonzero(np.minimum(ours, theirs) <= _BURNT) + 1
    return float(len(there) and (there < np.quantile(there, 0.9) - _VARYING).sum() / size)


def _changes(planes: Floats, slopes: Floats, seen: Mask) -> Mask:
    difference = np.abs(planes[0] - planes[1]) * seen
    noise = min(float(np.median(difference[seen])), _MAX_NOISE) if seen.any() else 0
    # Only an edge that both have may slip.
    excess = difference / (_UNSEEN + _NOISE_MEDIANS * noise + _SLIP * slopes.min(axis=0))
    if excess.max() < _CLEAR:
        return np.zeros_like(seen)
    changed: Mask = apply_hysteresis_threshold(excess, _FAINT, _DISTINCT)
    return changed


def _is_plain(image: Image.Image) -> bool:
    grey = np.asarray(image.convert("F").reduce(2))
    is_flat = (np.hypot(*np.gradient(grey)) < _PLAIN_SLOPE).mean() > _PLAIN_SHARE
    return bool(is_flat or np.median(grey) > _PAPER)


def _correlation(planes: Floats, where: Mask) -> float:
    """Of their detail, which a faint picture has too. What lies elsewhere must not bleed in."""
    where = where[::2, ::2]
    weight = gaussian(where.astype(np.float32), 3, truncate=2.5)[where]
    ours, theirs = (
        np.tanh((plane[where] - gaussian(plane * where, 3, truncate=2.5)[where] / weight) / _STRONG)
        for plane in planes[:, ::2, ::2]
    )
    return cosine(ours, theirs)


def _differ_in_hue(first: Floats, second: Floats) -> bool:
    """As one product in two colours does, which matching the tones would hide."""
    ours, theirs = (pixels - pixels.mean(axis=1, keepdims=True) for pixels in (first, second))
    strengths = np.linalg.norm([ours, theirs], axis=2)
    colourful = strengths.min(axis=0) > _COLOURFUL
    apart = colourful & ((ours * theirs).sum(axis=1) < _SAME_HUE * strengths.prod(axis=0))
    return bool(apart.sum() > max(0.25 * colourful.sum(), 0.003 * len(ours)))
