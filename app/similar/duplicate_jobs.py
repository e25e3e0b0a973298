"""The workers' jobs for duplicates. Each raises UnreadableError."""

import os
from typing import NamedTuple

from ..arrays import Floats
from ..decoding.files import open_file
from ..decoding.own_details import read_details
from ..decoding.picture import Request
from ..decoding.pipeline import decode
from .duplicate_verdicts import Verdict
from .landmarks import signature_of
from .shot_pairs import Shot, decoded

_SIDE = 128
_TWINS_APART = 1.15  # in bytes


class Signed(NamedTuple):
    width: int
    height: int
    size: int
    taken_at: str | None
    signature: bytes


class Pair(NamedTuple):
    first: Shot
    second: Shot
    laying: Floats


def sign(shot: Shot) -> Signed:
    with open_file(shot.path) as file:
        taken_at, size = read_details(file).taken_at, file.seek(0, os.SEEK_END)
        found = decode(file, Request(shot.max_pixels, _SIDE))
    width, height = found.stored.metadata.upright_size(found.stored.size)
    return Signed(width, height, size, taken_at, signature_of(found.image))


def verify(pair: Pair) -> Verdict:
    from .duplicate_comparison import judge  # here, to spare the server scikit-image

    first, second = decoded(pair.first), decoded(pair.second)
    smaller, larger = sorted(shot.path.stat().st_size for shot in (pair.first, pair.second))
    twins = first.size == second.size and larger < _TWINS_APART * smaller
    return judge(first, second, pair.laying, twins)
