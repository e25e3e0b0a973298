"""Windows bitmaps."""

from typing import BinaryIO

from PIL.BmpImagePlugin import BmpImageFile

from ..picture import Request, Stored
from ..rasters import every_pixel, from_image
from .partial import load_what_is_there


def read(file: BinaryIO, request: Request) -> Stored:
    image = BmpImageFile(file)
    request.admit(*image.size)
    load_what_is_there(image)
    raster = from_image(image)
    return Stored(raster, image.size, every_pixel(raster))
