"""A collection's choice to tile its large images, and what that would cost."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from rich import filesize

from ..catalog.sizes import sizes_at_least
from ..encoders.crops import LEAST_TILED, CropJob, fit_crops, tiles_of
from ..encoders.pretrained import Model
from ..errors import ConflictError, ModelError, NotFoundError, UnreadableError
from ..vectors.further_regions import (
    TILE_SIDE,
    TILES,
    FurtherFile,
    note_change,
    region_type,
    remove_files,
)
from .collection import Collection
from .further import REGIONS_OF_A_TILE, embed_tiles

_MODEL_WAIT_SECONDS = 10
_FREE_SHARE = 0.9  # of the disk's free space, which tiles may take


@dataclass(frozen=True)
class Cost:
    images: int
    tiles: int
    bytes: int
    seconds: float


def tile_side(collection: Collection) -> int | None:
    side: int | None = collection.database.fact(TILE_SIDE)
    return side


def tiled(collection: Collection) -> tuple[int, int]:
    """How many images have their tiles, and the bytes that those take."""
    vectors, side = collection.status.model.vectors, tile_side(collection)
    if not (vectors and side):
        return 0, 0
    file = FurtherFile(collection.database, f"{TILES}-{side}", vectors)
    rows = file.places()["row"]
    size = file.path.stat().st_size if len(rows) and file.path.exists() else 0
    return int(np.count_nonzero(collection.catalog.present()[rows])), size


def count_large(collection: Collection, side: int) -> int:
    return sum(count for *_, count, _ in sizes_at_least(collection.database, LEAST_TILED * side))


def cost_of(collection: Collection, side: int) -> Cost:
    """The time is this machine's: a few tiles are encoded, and a usual image is decoded."""
    model, sizes = _model(collection), sizes_at_least(collection.database, LEAST_TILED * side)
    if not sizes:
        return Cost(0, 0, 0, 0)
    tiles = sum(count * len(tiles_of((width, height), side)) for width, height, count, _ in sizes)
    regions = min(1 + model.region_count(), REGIONS_OF_A_TILE)
    width, height, _, row = sizes[0]
    pixels = sum(width * height * count for width, height, count, _ in sizes)
    decoding = _decoding_seconds(collection, model, row, side) * pixels / (width * height)
    return Cost(
        sum(count for *_, count, _ in sizes),
        tiles,
        tiles * regions * region_type(model.vector_size()).itemsize,
        tiles * _tile_seconds(model) + decoding,
    )


def choose_tiling(collection: Collection, side: int | None) -> None:
    """Tiles of another size are deleted."""
    database = collection.database
    if side == tile_side(collection):
        return
    if side:
        needed, free = cost_of(collection, side).bytes, shutil.disk_usage(collection.directory).free
        if needed > _FREE_SHARE * free + tiled(collection)[1]:
            raise ConflictError(
                f"The tiles would take {filesize.decimal(needed)}, and the data folder's disk has "
                f"{filesize.decimal(free)} free. Choose larger tiles, or make room."
            )
    with database.transaction():
        if side != tile_side(collection):
            remove_files(database, TILES)
            database.set_fact(TILE_SIDE, side)
            note_change(database)
    collection.supervisor.follow_further()


def why_not(collection: Collection) -> str | None:
    model = collection.status.model
    if collection.is_imported:
        return "This collection's vectors were imported, so its pictures cannot be tiled."
    return model.failure if model.name else "Tiles need a model, and this collection has none."


def _model(collection: Collection) -> Model:
    encoder = collection.supervisor.model(_MODEL_WAIT_SECONDS).encoder
    if (reason := why_not(collection)) or not encoder or collection.status.model.download:
        raise ModelError(reason or "The model is still loading. Try again in a moment.")
    return encoder


@lru_cache(1)
def _tile_seconds(model: Model) -> float:
    count, shape = model.batch_size, model.source.input.shape
    pixels = np.random.default_rng(0).integers(0, 256, (count, *shape), np.uint8)
    began = time.perf_counter()
    embed_tiles(model, pixels, [(0, 0, 1, 1)] * count, [(shape[1], shape[0])] * count)
    return (time.perf_counter() - began) / count


def _decoding_seconds(collection: Collection, model: Model, row: int, side: int) -> float:
    pictures, size = collection.pictures, collection.catalog.size_of(row)
    with suppress(NotFoundError, UnreadableError):
        location = pictures.location(collection.catalog.images([row])[0])
        tiles = tiles_of(size, side)
        job = CropJob(location, collection.settings.max_pixels, model.source.input, size, tiles)
        return pictures.call(fit_crops, job).seconds
    return 0
