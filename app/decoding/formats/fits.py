"""FITS, the astronomers' format, by its first picture."""

import re
from typing import BinaryIO

import numpy as np
from PIL.FitsImagePlugin import FitsImageFile

from ...errors import UnreadableError
from ..channels import from_channels
from ..picture import Request, Stored
from ..rasters import every_sample
from .partial import pad

_TYPES = {8: "u1", 16: ">i2", 32: ">i4", -32: ">f4", -64: ">f8"}
_NUMBERS = re.compile(rb"(BITPIX|NAXIS3) *= *(-?\d+)")
_TABLE = re.compile(rb"XTENSION= *'(BIN)?TABLE")


def read(file: BinaryIO, request: Request) -> Stored:
    """Pillow finds the picture, but takes signed samples for unsigned and reads one plane."""
    image = FitsImageFile(file)
    start, (width, height) = image.tile[0].offset, image.size
    request.admit(width, height)
    file.seek(0)
    header = file.read(start)
    if _TABLE.search(header):
        raise UnreadableError("This FITS file is a table, or is packed. If packed, run funpack.")
    numbers = {name: int(value) for name, value in _NUMBERS.findall(header)}
    dtype, count = np.dtype(_TYPES[numbers[b"BITPIX"]]), numbers.get(b"NAXIS3", 1)
    request.admit_layers(width, height, count)
    size = count * height * width * dtype.itemsize
    planes = np.frombuffer(pad(file.read(size), size), dtype).reshape(count, height, width)
    samples = np.moveaxis(planes[:, ::-1], 0, 2)  # the bottom row comes first
    return Stored(from_channels(samples), image.size, every_sample(samples))
