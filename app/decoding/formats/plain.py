"""The formats that hold little but pixels, and that Pillow reads well."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image

from ...errors import UnreadableError
from ..kinds import HEAD_SIZE, format_of
from ..picture import Request, Stored
from ..rasters import every_pixel, from_image
from ..resolution import fax_pixel_shape
from .partial import load_what_is_there

Image.init()


def read(file: BinaryIO, request: Request) -> Stored:
    found = format_of(file.read(HEAD_SIZE))
    assert found is not None
    file.seek(0)
    with _limited(request):
        # Only this format's plugin runs. Image.open would try others, one of which is Ghostscript.
        image = Image.OPEN[found.name.upper()][0](file, "")
        request.admit(*image.size)
        load_what_is_there(image)
    raster, shape = from_image(image), fax_pixel_shape(image.info.get("dpi"), image.size)
    return Stored(raster, image.size, every_pixel(raster), pixel_shape=shape)


@contextmanager
def _limited(request: Request) -> Iterator[None]:
    """An icon or a texture may hold a PNG or a JPEG far larger than its header says."""
    Image.MAX_IMAGE_PIXELS = request.max_pixels
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            yield
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise UnreadableError(f"The picture is {request.over_the_limit}") from error
    finally:
        Image.MAX_IMAGE_PIXELS = None
