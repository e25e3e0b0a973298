"""Which of two copies was cropped, framed or enlarged, so that the other can be called the best."""

import numpy as np
from PIL import Image

from .duplicate_alignment import Laying, at_one_scale, laid_over
from .duplicate_verdicts import Flaw, Verdict

_SIDE = 96
_LEAST_LOST, _CENTRED = 0.03, 0.01
_FRAME_LEVELS, _FRAME_SHARE = 8, 0.75
_LEAST_ZOOM, _SOFTER = 1.15, 0.4


def plus_flaws_of_shape(
    verdict: Verdict, first: Image.Image, second: Image.Image, laying: Laying, is_plain: bool
) -> Verdict:
    greys = first.convert("L"), second.convert("L")
    ours, theirs = at_one_scale(*greys, laying, _SIDE)
    own = [  # what only the one shows
        np.asarray(one)[~laid_over(one, other, way)[1]].astype(np.float32)
        for one, other, way in (
            (ours, theirs, laying),
            (theirs, ours, np.linalg.inv(laying).astype(float)),
        )
    ]
    frames, shows = [0.0, 0.0], [0.0, 0.0]
    for at, (pixels, image) in enumerate(zip(own, (ours, theirs), strict=True)):
        even = len(pixels) and (abs(pixels - np.median(pixels)) < _FRAME_LEVELS).mean()
        is_frame = even > _FRAME_SHARE and not is_plain and abs(laying[:2, 2]).max() < _CENTRED
        (frames if is_frame else shows)[at] = len(pixels) / (image.width * image.height)
    verdict = verdict.plus(Flaw.FRAMED, frames[0] - frames[1], _LEAST_LOST)
    verdict = verdict.plus(Flaw.CROPPED, shows[1] - shows[0], _LEAST_LOST)

    areas = [image.width * image.height for image in greys]
    zoom = (areas[0] / (areas[1] * abs(np.linalg.det(laying)))) ** 0.5
    larger, smaller = greys if zoom > 1 else greys[::-1]
    factor = max(zoom, 1 / zoom)
    if factor > _LEAST_ZOOM and _finest(larger, factor) < _SOFTER * _finest(smaller, factor):
        return verdict.plus(Flaw.ENLARGED, zoom - 1)
    return verdict


def _finest(grey: Image.Image, factor: float) -> float:
    """How much of a picture shrinking would lose."""
    size = max(1, round(grey.width / factor)), max(1, round(grey.height / factor))
    again = grey.resize(size, Image.Resampling.LANCZOS).resize(grey.size, Image.Resampling.LANCZOS)
    return float((np.asarray(again, np.float32) - np.asarray(grey)).std())
