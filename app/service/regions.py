"""Further regions for a collection: a detector's boxes, and tiles."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field

from ..catalog import detections
from ..constants import MAX_PAGE_SIZE, MAX_TEXT_LENGTH, MAX_TILE_SIDE, MIN_TILE_SIDE, TILE_SIDE
from ..indexing import tiling
from ..indexing.detectors import importer
from ..indexing.detectors.formats import DetectorFormat
from ..paths import escape
from ..searches.settings import Input, PathText, Text
from ..validation import parsed
from .shapes import UseCases

TileSide = Annotated[
    int, Field(ge=MIN_TILE_SIDE, le=MAX_TILE_SIDE, description="A tile's side, in pixels.")
]


class NewDetections(Input):
    name: Text = Field(default="boxes.json", description="To tell it by in the list of imports.")
    min_confidence: float | None = Field(
        default=None, ge=0, le=1, description="Default: what the file recommends, else 0.2."
    )
    strip: PathText = Field(default="", description="To take off the start of the file's paths.")
    folder: PathText = Field(default="", description="The subfolder in which its paths begin.")

    @classmethod
    def of_file(cls, file: Path, **given: Any) -> Self:
        return parsed(cls, name=escape(file.name)[:MAX_TEXT_LENGTH], **given)


class DetectorImport(BaseModel):
    id: int
    name: str
    format: DetectorFormat
    min_confidence: float
    created_at: str
    images: int = Field(description="That got a box.")
    boxes: int


class Unmatched(BaseModel):
    path: str
    reason: str


class ImportedDetections(DetectorImport):
    empty: int = Field(description="Images that were matched, but got no box.")
    failed: int = Field(description="Images that the detector could not read.")
    below_floor: int = Field(description="Boxes under `min_confidence`.")
    unusable: int = Field(description="Crowds, and boxes with no category or outside the image.")
    unmatched_total: int
    unmatched: list[Unmatched] = Field(description=f"The first {MAX_PAGE_SIZE:,}.")
    encoded: bool = Field(
        description="Whether a model makes regions of them. Else they only limit."
    )


class Category(BaseModel):
    name: str
    images: int
    boxes: int


class Detections(BaseModel):
    imports: list[DetectorImport] = Field(description="The newest first.")
    categories: list[Category] = Field(description="Of the boxes that count now.")


class NewTiling(Input):
    side: TileSide = TILE_SIDE


class Tiling(BaseModel):
    side: int | None = Field(description="Null while the collection is not tiled.")
    images: int = Field(description="That are large enough for tiles of this side.")
    done: int
    bytes: int = Field(description="That the tiles take on disk.")
    obstacle: str | None = Field(description="Why it cannot be tiled.")


class TilingCost(BaseModel):
    side: int
    images: int
    tiles: int
    bytes: int
    seconds: float = Field(description="An estimate, from a trial on this machine.")


class Refining(UseCases):
    def list_imported_boxes(self) -> Detections:
        """The imports of a detector's boxes, and the categories that a search can be limited to."""
        database = self._collection.database
        with database.reading():
            imports, categories = detections.imports(database), detections.categories(database)
        return Detections(
            imports=[DetectorImport(**vars(each)) for each in imports],
            categories=[Category(name=n, images=i, boxes=b) for n, (i, b) in categories.items()],
        )

    def import_boxes(self, data: bytes, new: NewDetections) -> ImportedDetections:
        collection = self._collection
        done = importer.import_boxes(
            collection, data, new.name, new.min_confidence, new.strip, new.folder
        )
        return ImportedDetections(
            **vars(done.stored),
            empty=done.looked_at - done.stored.images,
            failed=done.read.failed,
            below_floor=done.read.below_floor,
            unusable=done.read.unusable,
            unmatched_total=len(done.unmatched),
            unmatched=[Unmatched(path=p, reason=why) for p, why in done.unmatched[:MAX_PAGE_SIZE]],
            encoded=not tiling.why_not(collection),
        )

    def remove_boxes(self, import_id: Annotated[int, Field(ge=0, lt=2**63)]) -> None:
        """Take an import back. The boxes that it replaced count again, and labels stay."""
        importer.remove_boxes(self._collection, import_id)

    def get_tiling(self) -> Tiling:
        """Whether large pictures are tiled, and how far that has come."""
        collection = self._collection
        side, (done, size) = tiling.tile_side(collection), tiling.tiled(collection)
        images = tiling.count_large(collection, side) if side else 0
        obstacle = tiling.why_not(collection)
        return Tiling(side=side, images=images, done=done, bytes=size, obstacle=obstacle)

    def plan_tiling(self, side: TileSide = TILE_SIDE) -> TilingCost:
        """What tiles of this side would cost. Nothing is changed."""
        return TilingCost(side=side, **vars(tiling.cost_of(self._collection, side)))

    def start_tiling(self, new: NewTiling) -> Tiling:
        """Tile the large pictures in the background, and new ones as they come."""
        tiling.choose_tiling(self._collection, new.side)
        return self.get_tiling()

    def stop_tiling(self) -> Tiling:
        """Delete the tiles, finished or not. Labels stay."""
        tiling.choose_tiling(self._collection, None)
        return self.get_tiling()
