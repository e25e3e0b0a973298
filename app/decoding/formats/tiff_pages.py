"""Finding one's way among a TIFF's pages."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from tifffile import TiffFile, TiffPage

_FAR_FEWER = 4


def open_tiff(file: BinaryIO) -> TiffFile:
    file.seek(0)
    # Left to itself, tifffile would act on the file's name and on makers' extensions.
    return TiffFile(file, name="", is_ome=False, is_lsm=False, is_ndpi=False, is_scanimage=False)


def each_page(tiff: TiffFile) -> Iterator[TiffPage]:
    """Each page once, though the chain may lead back into itself, up to any that is damaged."""
    seen = set()
    with suppress(Exception):
        for page in tiff.pages:
            if page.offset in seen:
                return
            seen.add(page.offset)
            yield page.aspage()


def channel_pages(tiff: TiffFile) -> list[TiffPage]:
    """The first picture's channels, if the file says that it keeps them on separate pages."""
    first = tiff.pages.first
    if not first.description:
        return []
    with suppress(Exception):  # a description that makes no sense does not cost the first page
        if first.is_imagej:
            return _imagej_channels(tiff)
        count = sum(1 for _ in each_page(tiff))
        if count > 1 and not _goes_on(tiff, count):
            return [tiff.pages[index].aspage() for index in _described_channels(tiff)]
    return []


def array_by_rows(tiff: TiffFile) -> tuple[int, int, int] | None:
    """The height, width and channels of an array that was saved with a page for each row.

    tifffile does that by default, unless the channels are three or four.
    """
    first = tiff.pages.first
    with suppress(Exception):
        described = json.loads(first.shaped_description or "")
        height, width, channels = described["shape"]
        by_rows = "axes" not in described and first.shape == (width, channels)
        if by_rows and _FAR_FEWER * channels <= min(height, width):
            return height, width, channels
    return None


def _imagej_channels(tiff: TiffFile) -> list[TiffPage]:
    """Channels come first. A huge stack has one page, and the other planes follow its data."""
    first, count = tiff.pages.first, int((tiff.imagej_metadata or {}).get("channels", 1))
    if first.samplesperpixel == count or count * first.nbytes > 1000 * tiff.filehandle.size:
        return []
    pages = [page for _, page in zip(range(count), each_page(tiff), strict=False)]
    if len(pages) == 1 and first.is_final:
        for number in range(1, count):
            tiff.filehandle.seek(first.offset)
            pages.append(page := TiffPage(tiff, index=number))
            page.dataoffsets = tuple(at + number * first.nbytes for at in first.dataoffsets)
    return pages


def _goes_on(tiff: TiffFile, count: int) -> bool:
    """Whether the chain is a loop, which tifffile would follow for ever."""
    try:
        tiff.pages[count]
    except IndexError:
        return False
    return True


def _described_channels(tiff: TiffFile) -> list[int]:
    """Their page numbers, by OME's description or any other that tifffile knows."""
    tiff.filehandle.seek(0)
    # An OME description may name other files, and those must not be opened.
    with TiffFile(tiff.filehandle, name="", _multifile=False) as described:
        series = described.series[0]
        between_pages = series.axes[: len(series.axes) - len(series.keyframe.axes)]
        if "C" not in between_pages:
            return []
        numbers = np.arange(len(series)).reshape(series.shape[: len(between_pages)])
        wanted = numbers[tuple(slice(None) if axis == "C" else 0 for axis in between_pages)]
        return [page.index for number in wanted.tolist() if (page := series[number]) is not None]
