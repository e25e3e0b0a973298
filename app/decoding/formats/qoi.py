"""QOI. Pillow's decoder for it is written in Python, and takes seconds for a photograph."""

import struct
from typing import BinaryIO

from imagecodecs import qoi_decode

from ...errors import UnreadableError
from ..picture import CUT_SHORT, Request, Stored
from ..rasters import every_sample, from_samples, plain_mode

_END = b"\0\0\0\0\0\0\0\1"


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    request.admit(*struct.unpack_from(">2I", data, 4))
    if _END not in data:  # the decoder would repeat the last pixel without a word
        raise UnreadableError(CUT_SHORT)
    samples = qoi_decode(data)
    raster = from_samples(samples, plain_mode(samples.shape[2]))
    return Stored(raster, raster.size, every_sample(samples))
