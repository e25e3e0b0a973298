"""Camera RAW, by the preview that the camera made, or from the sensor's data if that is tiny."""

import io
from contextlib import suppress
from dataclasses import replace
from typing import BinaryIO

import rawpy

from ....errors import UnreadableError
from ..metadata import Metadata, read_metadata
from ..picture import Request, Size, Stored
from ..rasters import every_sample, from_samples, plain_mode
from . import jpeg

_SMALLEST_USEFUL_PREVIEW = 640  # along its longest side
_ORIENTATIONS = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # LibRaw's numbers to EXIF's


def read(file: BinaryIO, request: Request) -> Stored:
    data = file.read()
    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawFileUnsupportedError as error:
        raise UnreadableError(
            "This RAW file is damaged, or its camera is newer than the decoder. "
            "Upgrade rawpy, or convert the file to DNG."
        ) from error
    with raw:
        sensor = (raw.sizes.width, raw.sizes.height)
        request.admit(*sensor)
        orientation = _ORIENTATIONS.get(raw.sizes.flip, 1)
        stored = _preview(raw, request)
        if stored is None:
            stored = _develop(raw, sensor)
        elif max(stored.size) < _SMALLEST_USEFUL_PREVIEW:
            with suppress(rawpy.LibRawError):
                stored = replace(_develop(raw, sensor), metadata=stored.metadata)

    if _is_landscape(stored.size) != _is_landscape(sensor) and orientation >= 5:
        orientation, sensor = 1, (sensor[1], sensor[0])  # the preview was turned already
    elif orientation == 1:
        orientation = stored.metadata.orientation
    shape_differs = abs(stored.size[0] * sensor[1] / (stored.size[1] * sensor[0]) - 1) > 0.02
    return replace(
        stored,
        size=stored.size if shape_differs else sensor,
        metadata=Metadata(orientation, _taken_at(data) or stored.metadata.taken_at),
    )


def _preview(raw: rawpy.RawPy, request: Request) -> Stored | None:
    try:
        preview = raw.extract_thumb().data
        if isinstance(preview, bytes):
            return jpeg.read(io.BytesIO(preview), request)
    except (rawpy.LibRawError, UnreadableError, OSError, SyntaxError):
        return None
    raster = from_samples(preview, plain_mode(preview.shape[2]), for_display=True)
    return Stored(raster, raster.size, every_sample(preview))


def _develop(raw: rawpy.RawPy, sensor: Size) -> Stored:
    measured = raw.raw_image.copy()
    half_size = max(sensor) >= 4 * _SMALLEST_USEFUL_PREVIEW
    samples = raw.postprocess(half_size=half_size, use_camera_wb=True, user_flip=0)
    raster = from_samples(samples, plain_mode(samples.shape[2]))
    return Stored(raster, raster.size, every_sample(measured))


def _is_landscape(size: Size) -> bool:
    return size[0] >= size[1]


def _taken_at(data: bytes) -> str | None:
    """LibRaw would tell only after unpacking the sensor's data, and in this machine's zone."""
    if data[4:12] == b"ftypcrx ":  # a Canon CR3 keeps its EXIF in a box
        start = data.find(b"CMT2") + 4
        return read_metadata(data[start : start + (1 << 16)]).taken_at
    # Most others are TIFFs, some with a signature of their own.
    signature = {b"II": b"II*\0", b"MM": b"MM\0*"}.get(data[:2])
    return read_metadata(signature + data[4:]).taken_at if signature else None
