"""The formats that hold little but pixels, and that Pillow reads well."""

from typing import BinaryIO

from PIL import Image

from ..kinds import HEAD_SIZE, format_of
from ..picture import Request, Stored
from ..rasters import every_pixel, from_image
from ..resolution import fax_pixel_shape
from .partial import load_what_is_there


def read(file: BinaryIO, request: Request) -> Stored:
    found = format_of(file.read(HEAD_SIZE))
    assert found is not None
    file.seek(0)
    Image.init()
    # Only this format's plugin runs. Image.open would try others, one of which is Ghostscript.
    image = Image.OPEN[found.name.upper()][0](file, "")
    request.admit(*image.size)
    load_what_is_there(image)
    raster, shape = from_image(image), fax_pixel_shape(image.info.get("dpi"), image.size)
    return Stored(raster, image.size, every_pixel(raster), pixel_shape=shape)
