"""PBM, PGM, PPM and PFM."""

from typing import BinaryIO

import numpy as np
from PIL.PpmImagePlugin import PpmImageFile

from ..picture import Request, Stored
from ..rasters import every_pixel, every_sample, from_image, from_samples, plain_mode
from .partial import load_what_is_there, pad


def read(file: BinaryIO, request: Request) -> Stored:
    image = PpmImageFile(file)
    request.admit(*image.size)
    decoder, _, start, details = image.tile[0]
    if decoder == "ppm" and isinstance(details, tuple):
        # Pillow scales these a pixel at a time in Python, and drops the low bits of colour.
        white, channels = int(details[1]), len(image.getbands())
        dtype = np.dtype(">u2" if white > 255 else "u1")
        size = image.width * image.height * channels * dtype.itemsize
        file.seek(start)
        samples = np.frombuffer(pad(file.read(size), size), dtype)
        samples = samples.reshape(image.height, image.width, channels)
        raster = from_samples(samples, plain_mode(channels), white=white)
        return Stored(raster, image.size, every_sample(samples))
    load_what_is_there(image)
    raster = from_image(image)
    return Stored(raster, image.size, every_pixel(raster))
