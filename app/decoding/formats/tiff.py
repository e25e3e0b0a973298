"""TIFF of any depth, by its first full-size page."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL.TiffImagePlugin import TiffImageFile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, TiffFile, TiffPage

from ...errors import UnreadableError
from ..channels import composite, from_channels, is_blank
from ..levels import full_range
from ..metadata import Metadata, orientation_of
from ..picture import CUT_SHORT, Raster, Request, Stored
from ..rasters import every_sample, from_image, from_samples
from ..resolution import pixel_shape
from .partial import load_what_is_there
from .tiff_pages import array_by_rows, channel_pages, each_page, open_tiff

_PAGES_SEARCHED = 8
_SENSOR_DATA = (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
_LAB = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
_LOSSY = ("JPEG", "WEBP", "APERIO")
_IN_COLOUR = (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR)
_LEAST_OPACITY = 0.25
_PHOTOSHOP = 34377
_CHUNK_SIZE = 1 << 22


def holds_sensor_data(file: BinaryIO, named_raw: bool) -> bool:
    """Whether a file that begins as a TIFF is a camera's RAW."""
    with open_tiff(file) as tiff:
        first = tiff.pages.first
        # Some makers hide the data in structures of their own, which leaves only the name.
        if "DNGVersion" in first.tags or (named_raw and "Make" in first.tags):
            return True
        pages = chain([first], islice(first.pages or (), _PAGES_SEARCHED))
        return any(page.aspage().photometric in _SENSOR_DATA for page in pages)


def read(file: BinaryIO, request: Request) -> Stored:
    with open_tiff(file) as tiff:
        pages = islice(each_page(tiff), _PAGES_SEARCHED)
        page = next((page for page in pages if not page.is_reduced), tiff.pages.first)
        if page.photometric in _SENSOR_DATA:
            raise ValueError("the sensor's data is not a picture")
        _admit(page, request)
        metadata, profile = _metadata(page), page.tags.valueof("InterColorProfile")
        coded, shape = _coded(file, page), _pixel_shape(page)
        if page.compression == COMPRESSION.OJPEG or (
            page.photometric == PHOTOMETRIC.YCBCR and page.compression != COMPRESSION.JPEG
        ):
            raster, identity = _read_with_pillow(file, page.index), coded
            shape = 1 / shape if metadata.orientation >= 5 else shape
            metadata = replace(metadata, orientation=1)
        else:
            samples = _samples(file, page)
            raster = _from_several_pages(file, tiff, page, request) or _raster(
                samples, page, for_display=bool(profile)
            )
            lossy = any(name in COMPRESSION(page.compression).name for name in _LOSSY)
            identity = coded if lossy else every_sample(samples)  # type: ignore[assignment]
        palette = np.asarray(page.tags.valueof("ColorMap", 0)).tobytes()
    # Two documents may share a cover sheet, and two stacks a blank first slice.
    everything = chain(identity, [palette], _other_pages(file, page.index))
    return Stored(raster, raster.size, everything, metadata, profile, shape)


def _admit(page: TiffPage, request: Request) -> None:
    request.admit(page.imagewidth, page.imagelength)
    if page.is_tiled:
        request.admit(page.tilewidth, page.tilelength)
    request.admit_layers(page.imagewidth, page.imagelength, page.imagedepth * page.samplesperpixel)


def _pixel_shape(page: TiffPage) -> float:
    try:
        (x, x_unit), (y, y_unit) = (
            page.tags[name].value for name in ("XResolution", "YResolution")
        )
        return pixel_shape(x / x_unit, y / y_unit, (page.imagewidth, page.imagelength))
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return 1


def _from_several_pages(
    file: BinaryIO, tiff: TiffFile, page: TiffPage, request: Request
) -> Raster | None:
    if shape := array_by_rows(tiff):
        height, width, count = shape
        request.admit(width, height)
        request.admit_layers(width, height, count)
        rows = (row for row in islice(each_page(tiff), height) if row.shaped == page.shaped)
        return from_channels(np.stack(list(_planes(file, rows, request))))
    channels = [each for each in channel_pages(tiff) if each.shaped == page.shaped]
    if len(channels) < 2:
        return None
    planes = _planes(file, channels, request)
    return composite(planes, len(channels), (page.imagelength, page.imagewidth))


def _planes(file: BinaryIO, pages: Iterable[TiffPage], request: Request) -> Iterator[NDArray[Any]]:
    """One at a time, as there may be hundreds. A file that is cut short has fewer."""
    for page in pages:
        _admit(page, request)
        with suppress(UnreadableError):
            yield _real(_samples(file, page)).max(axis=2)


def _real(samples: NDArray[Any]) -> NDArray[Any]:
    if samples.dtype.kind == "b":
        return samples.view(np.uint8)
    return np.abs(samples) if samples.dtype.kind == "c" else samples


def _metadata(page: TiffPage) -> Metadata:
    return Metadata(orientation_of(page.tags.valueof(274), page.tags.valueof("XMP")))


def _samples(file: BinaryIO, page: TiffPage) -> NDArray[Any]:
    """(height, width, channels). Strips and tiles beyond the end of the file stay at zero."""
    end, total = file.seek(0, io.SEEK_END), sum(page.databytecounts)
    spans = zip(page.dataoffsets, page.databytecounts, strict=False)
    present = [min(count, max(0, end - start)) for start, count in spans]
    if sum(present) < total and page.is_final:
        start = file.seek(page.dataoffsets[0])
        _require_most(end - start, total)
        data = file.read(page.nbytes).ljust(page.nbytes, b"\0")
        samples = np.frombuffer(data, page.dtype.newbyteorder(page.parent.byteorder))  # type: ignore[union-attr]
        samples = samples.astype(page.dtype).reshape(page.shaped)
    else:
        whole = zip(present, page.databytecounts, strict=False)
        page.databytecounts = tuple(count * (there == count) for there, count in whole)
        _require_most(sum(page.databytecounts), total)
        samples = page.asarray(squeeze=False, maxworkers=1)
    planes = samples[:, 0]
    return planes[0] if len(planes) == 1 else np.moveaxis(planes[..., 0], 0, -1)


def _require_most(present: int, total: int) -> None:
    if present <= total // 10:
        raise UnreadableError(CUT_SHORT)


def _raster(samples: NDArray[Any], page: TiffPage, for_display: bool) -> Raster:
    samples = _real(samples)
    if page.photometric == PHOTOMETRIC.PALETTE:
        return _through_palette(samples, page)
    white = 2**page.bitspersample - 1 if samples.dtype.kind == "u" else None
    if page.photometric in _LAB:
        lab = (samples[..., :3] >> (page.bitspersample - 8)).astype(np.uint8)
        if page.photometric == PHOTOMETRIC.ICCLAB:
            lab[..., 1:] ^= 128
        return from_samples(lab, "LAB")
    if page.photometric == PHOTOMETRIC.SEPARATED and samples.shape[2] >= 4:
        return from_samples(_inks(samples, page, white), "CMYK", white=white, for_display=True)

    has_alpha = _has_alpha(samples, page, white)
    if not has_alpha and _holds_measurements(samples, page):
        return from_channels(samples, white)
    colours = 3 if samples.shape[2] - has_alpha >= 3 else 1
    mode = "RGB" if colours == 3 else "L"
    if has_alpha and samples.shape[2] - len(page.extrasamples) == colours:
        mode += "a" if page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA else "A"
    for_display = for_display or page.bitspersample < 8
    raster = from_samples(samples[..., : len(mode)], mode, white=white, for_display=for_display)
    if page.tags.valueof("PhotometricInterpretation") == PHOTOMETRIC.MINISWHITE:
        table = [*range(255, -1, -1)] * colours + [*range(256)] * (len(mode) - colours)
        return Raster(raster.size, lambda top, bottom: raster.band(top, bottom).point(table))
    return raster


def _has_alpha(samples: NDArray[Any], page: TiffPage, white: int | None) -> bool:
    if not page.extrasamples or page.extrasamples[0] == EXTRASAMPLE.UNSPECIFIED:
        return False
    if samples.dtype == np.uint8:
        return True
    # Writers call any fourth channel alpha. Deep data that is nowhere near opaque is not.
    peak = samples[..., -len(page.extrasamples)].max() / (white or full_range(samples.dtype))
    return bool(_LEAST_OPACITY < peak < 1 / _LEAST_OPACITY)


def _holds_measurements(samples: NDArray[Any], page: TiffPage) -> bool:
    """Whether its samples are channels of their own standing, rather than a colour's parts."""
    if samples.shape[2] <= 2:
        return bool(samples.shape[2] == 2)
    # An array of three planes is called RGB, whatever it holds.
    deep_planes = page.planarconfig == PLANARCONFIG.SEPARATE and samples.itemsize > 1
    if page.photometric not in _IN_COLOUR or deep_planes:
        return "InterColorProfile" not in page.tags
    # Photoshop keeps saved selections as further samples.
    return _PHOTOSHOP not in page.tags and not is_blank(samples[..., 3:])


def _inks(samples: NDArray[Any], page: TiffPage, white: int | None) -> NDArray[Any]:
    """Where the picture is transparent there is no ink, and the paper shows."""
    if page.extrasamples[:1] != (EXTRASAMPLE.UNASSALPHA,) or samples.shape[2] < 5:
        return samples[..., :4]
    opacity = samples[..., 4] / np.float32(white or 1)
    for ink in range(4):
        samples[..., ink] = samples[..., ink] * opacity
    return samples[..., :4]


def _through_palette(samples: NDArray[Any], page: TiffPage) -> Raster:
    table = np.asarray(page.colormap).T
    colours = (table >> 8 if table.max() > 255 else table).astype(np.uint8)

    def band(top: int, bottom: int) -> Any:
        rows = colours.take(samples[top:bottom, :, 0], axis=0, mode="clip")
        return from_samples(rows, "RGB").band(0, len(rows))

    return Raster((samples.shape[1], samples.shape[0]), band, unscaled=True)


def _read_with_pillow(file: BinaryIO, index: int) -> Raster:
    """For old scanners' kinds of YCbCr, which tifffile leaves alone. Pillow turns it upright."""
    file.seek(0)
    image = TiffImageFile(file)
    image.seek(index)
    load_what_is_there(image)
    return from_image(image)


def _coded(file: BinaryIO, page: TiffPage) -> Iterator[bytes]:
    for start, count in zip(page.dataoffsets, page.databytecounts, strict=False):
        file.seek(start)
        while count > 0 and (chunk := file.read(min(count, _CHUNK_SIZE))):
            count -= len(chunk)
            yield chunk


def _other_pages(file: BinaryIO, shown: int) -> Iterator[bytes]:
    with open_tiff(file) as tiff:
        for page in each_page(tiff):
            if page.index != shown and not page.is_reduced:
                with suppress(Exception):  # a damaged page must not cost the one that is shown
                    yield from _coded(file, page)
