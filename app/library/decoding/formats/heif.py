"""HEIC and HEIF, by the primary picture."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pi_heif

from ..metadata import read_metadata
from ..picture import Request, Stored
from ..rasters import from_samples
from .boxes import coded_pictures, completed

pi_heif.options.DECODE_THREADS = 1
pi_heif.options.DEPTH_IMAGES = pi_heif.options.AUX_IMAGES = pi_heif.options.THUMBNAILS = False


def read(file: BinaryIO, request: Request) -> Stored:
    data = completed(file.read())
    heif = pi_heif.open_heif(data, convert_hdr_to_8bit=True, remove_stride=False)
    picture = heif[heif.primary_index]
    request.admit(*picture.size)
    decoded = np.asarray(picture)
    width, height = picture.size
    samples = decoded.reshape(height, decoded.shape[1], -1)[:, :width]
    mode = "L" if samples.shape[2] == 1 else picture.mode
    # libheif has applied the container's rotation. The EXIF tag only repeats it.
    metadata = read_metadata(picture.info.get("exif"), picture.info.get("xmp"))
    return Stored(
        from_samples(samples, mode, for_display=True),
        (width, height),
        coded_pictures(data),
        replace(metadata, orientation=1),
        picture.info.get("icc_profile"),
    )
