"""Camera RAW, by the preview that the camera made, or from the sensor if that is too small."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

import rawpy

from ...errors import UnreadableError
from ..metadata import read_metadata
from ..picture import Request, Size, Stored
from ..rasters import every_sample, from_samples, plain_mode
from . import jpeg, tiff

_LARGEST_THUMBNAIL = 256  # along its longest side; anything larger is a preview
_DEVELOPED_SIDE = 2048  # a request for more gets all that the sensor has
_FULL_SIZE_PREVIEW = 0.95
_JPEG_START = re.compile(rb"\xff\xd8\xff[\xc4\xdb\xe0-\xef]")
_JPEGS_TRIED = 16
_ORIENTATIONS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's numbers to EXIF's


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    try:
        return _through_libraw(data, request)
    except rawpy.LibRawError:
        stored = _without_libraw(data, request)
        orientation = max(read_metadata(data).orientation, stored.metadata.orientation)
        return replace(stored, metadata=replace(stored.metadata, orientation=orientation))


def _through_libraw(data: bytes, request: Request) -> Stored:
    with rawpy.imread(io.BytesIO(data)) as raw:
        sensor = (raw.sizes.width, raw.sizes.height)
        request.admit(*sensor)
        orientation = _ORIENTATIONS.get(raw.sizes.flip, 1)
        in_full = request.side > _DEVELOPED_SIDE
        stored = _preview(raw, request)
        if stored is None:
            stored = _develop(raw, sensor, in_full)
        elif max(stored.size) <= min(_LARGEST_THUMBNAIL, max(sensor) // 3) or (
            in_full and _is_smaller_copy(stored.size, sensor, orientation)
        ):
            with suppress(rawpy.LibRawError):
                stored = replace(_develop(raw, sensor, in_full), metadata=stored.metadata)

    if _is_landscape(stored.size) != _is_landscape(sensor) and orientation >= 5:
        orientation, sensor = 1, (sensor[1], sensor[0])  # the preview was turned already
    elif orientation == 1:
        orientation = stored.metadata.orientation
    return replace(
        stored,
        size=sensor if _same_shape(stored.size, sensor) else stored.size,
        metadata=replace(stored.metadata, orientation=orientation),
    )


def _without_libraw(data: bytes, request: Request) -> Stored:
    """A new camera's file, or one cut short, still holds a JPEG. Or it is a misnamed TIFF."""
    found = []
    for start in islice(_JPEG_START.finditer(data), _JPEGS_TRIED):
        with suppress(Exception):  # the sensor's data holds such bytes by chance
            if jpeg.is_ordinary(rest := data[start.start() :]):  # else it is the sensor's data
                found.append(jpeg.read(io.BytesIO(rest), request))
    with suppress(Exception):
        found.append(tiff.read(io.BytesIO(data), request))
    if not found:
        raise UnreadableError(
            "This RAW file is damaged, or its camera is newer than the decoder. "
            "Upgrade rawpy, or convert the file to DNG."
        )
    return max(found, key=lambda stored: stored.size)


def _preview(raw: rawpy.RawPy, request: Request) -> Stored | None:
    try:
        preview = raw.extract_thumb().data
        if isinstance(preview, bytes):
            return jpeg.read(io.BytesIO(preview), request)
    except (rawpy.LibRawError, UnreadableError, OSError, SyntaxError):
        return None
    raster = from_samples(preview, plain_mode(preview.shape[2]), for_display=True)
    return Stored(raster, raster.size, every_sample(preview))


def _develop(raw: rawpy.RawPy, sensor: Size, in_full: bool) -> Stored:
    measured = raw.raw_image.copy()
    half_size = not in_full and max(sensor) >= 2 * _DEVELOPED_SIDE
    samples = raw.postprocess(half_size=half_size, use_camera_wb=True, user_flip=0)
    raster = from_samples(samples, plain_mode(samples.shape[2]))
    return Stored(raster, raster.size, every_sample(measured))


def _same_shape(size: Size, other: Size) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) <= 0.02


def _is_smaller_copy(preview: Size, sensor: Size, orientation: int) -> bool:
    """Whether the sensor's data, turned or not, shows the same frame in more detail."""
    turned = orientation >= 5 and _same_shape(preview[::-1], sensor)
    return (turned or _same_shape(preview, sensor)) and max(preview) < _FULL_SIZE_PREVIEW * max(
        sensor
    )


def _is_landscape(size: Size) -> bool:
    return size[0] >= size[1]
