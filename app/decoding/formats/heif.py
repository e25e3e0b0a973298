"""HEIC and HEIF, by the primary picture."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pillow_heif
from PIL import Image

from ..coding import Coding
from ..metadata import read_metadata
from ..picture import Raster, Request, Stored
from .boxes import coded_pictures, completed, is_turned


def read(file: BinaryIO, request: Request) -> Stored:
    options = pillow_heif.options
    options.DECODE_THREADS = 1
    options.DEPTH_IMAGES = options.AUX_IMAGES = options.THUMBNAILS = False
    data = completed(file.read())
    heif = pillow_heif.open_heif(data, convert_hdr_to_8bit=True, remove_stride=False)
    picture = heif[heif.primary_index]
    request.admit(*picture.size)
    picture.load()
    width, height = picture.size

    def band(top: int, bottom: int) -> Image.Image:
        # The data is libheif's, and is only valid while `picture` lives.
        rows = picture.data[top * picture.stride : bottom * picture.stride]
        image = Image.frombytes(
            picture.mode, (width, bottom - top), rows, "raw", picture.mode, picture.stride
        )
        if image.mode == "I;16":
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        return image.convert(image.mode.upper())

    metadata = read_metadata(picture.info.get("exif"), picture.info.get("xmp"))
    # libheif applies the container's turn, which EXIF should only repeat. But some writers set
    # EXIF alone, and some turn the pixels and leave EXIF as it was, with the old size in it.
    pixels_turned = width != height and metadata.size == (height, width)
    if is_turned(data) or (metadata.orientation >= 5 and pixels_turned):
        metadata = replace(metadata, orientation=1)
    named = picture.info.get("nclx_profile")
    coding = named and Coding.numbered(named["color_primaries"], named["transfer_characteristics"])
    return Stored(
        Raster((width, height), band),
        (width, height),
        coded_pictures(data),
        metadata,
        picture.info.get("icc_profile") or coding,
    )
