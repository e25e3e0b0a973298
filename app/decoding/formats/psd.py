"""Photoshop's PSD and PSB, by the merged picture that follows the layers.

Pillow's reader takes eight bits only, and garbles a packed file that has extra channels.
"""

import io
import struct
from typing import Any, BinaryIO

import numpy as np
from imagecodecs import packbits_decode
from numpy.typing import NDArray
from PIL import Image

from ...errors import UnreadableError
from ..channels import from_channels
from ..metadata import read_metadata
from ..picture import Raster, Request, Stored
from ..rasters import every_sample, from_image, from_samples
from . import photoshop
from .partial import pad

_BITMAP, _INDEXED, _MULTICHANNEL = 0, 2, 7
_MODES = {0: "L", 1: "L", 2: "L", 3: "RGB", 4: "CMYK", 8: "L", 9: "LAB"}
_TYPES = {1: "u1", 8: "u1", 16: ">u2", 32: ">f4"}
_PACKED = 1


def read(file: BinaryIO, request: Request) -> Stored:
    version, count, height, width, bits, colours = struct.unpack(">4xH6xH2I2H", file.read(26))
    request.admit(width, height)
    palette = file.read(int.from_bytes(file.read(4)))
    resources = dict(photoshop.resources(file.read(int.from_bytes(file.read(4)))))
    if resources.get(photoshop.VERSION, b"")[4:5] == b"\0":
        raise UnreadableError(
            "This Photoshop file holds only layers. Save it again with Maximize Compatibility."
        )
    transparent = _skip_layers(file, length_size=4 * version)
    mode = _MODES.get(colours, "")
    if transparent and mode in ("L", "RGB") and count > len(mode):
        mode += "A"  # any other extra channel is a saved selection
    used = count if colours == _MULTICHANNEL else len(mode)
    request.admit_layers(width, height, used)

    row_size = -(-width * bits // 8)
    if int.from_bytes(file.read(2)) == _PACKED:
        lengths = np.frombuffer(file.read(count * height * 2 * version), f">u{2 * version}")
        rows = (packbits_decode(file.read(length)) for length in lengths[: used * height].tolist())
        data = b"".join(bytes(row[:row_size]).ljust(row_size, b"\0") for row in rows)
    else:
        data = pad(file.read(used * height * row_size), used * height * row_size)
    planes = np.frombuffer(data, _TYPES[bits]).reshape(used, height, -1)
    if colours == _BITMAP:
        planes = np.unpackbits(~planes, axis=2, count=width) * np.uint8(255)
    samples = np.moveaxis(planes, 0, 2)
    raster = _raster(samples, mode, palette if colours == _INDEXED else None)
    metadata = read_metadata(resources.get(photoshop.EXIF), resources.get(photoshop.XMP))
    profile = resources.get(photoshop.PROFILE)
    return Stored(raster, raster.size, every_sample(samples), metadata, profile)


def _raster(samples: NDArray[Any], mode: str, palette: bytes | None) -> Raster:
    if palette:
        image = Image.fromarray(samples[..., 0]).convert("P")
        image.putpalette(np.frombuffer(palette, np.uint8).reshape(3, -1).T.tobytes())
        return from_image(image)
    if not mode:
        return from_channels(samples)
    if mode == "CMYK":
        samples = ~samples
    if mode == "LAB":
        samples = (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
        samples[..., 1:] ^= 128
    return from_samples(samples, mode, for_display=True)


def _skip_layers(file: BinaryIO, length_size: int) -> bool:
    """Return whether the merged picture has transparency, which a negative count of them means."""
    size = int.from_bytes(file.read(length_size))
    start = file.read(min(size, length_size + 2))
    file.seek(size - len(start), io.SEEK_CUR)
    return any(start[:length_size]) and int.from_bytes(start[length_size:], signed=True) < 0
