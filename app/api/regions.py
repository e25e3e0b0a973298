"""What `Images` can do with a detector's boxes, with tiles, and with boxes to export."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..constants import TILE_SIDE
from ..errors import InvalidError
from ..service.box_exports import BoxChoice, BoxCounts, BoxFormat
from ..service.inputs import read_file
from ..service.regions import (
    Detections,
    ImportedDetections,
    NewDetections,
    NewTiling,
    Tiling,
    TilingCost,
)
from ..validation import parsed
from .connection import Connection
from .search import Search

Searches = Search | Iterable[Search]


class BoxesAndTiles:
    _connection: Connection

    def import_boxes(
        self,
        file: str | os.PathLike[str],
        min_confidence: float | None = None,
        *,
        strip: str = "",
        folder: str = "",
    ) -> ImportedDetections:
        """Take a COCO or MegaDetector JSON file's boxes as regions, and run the model on them.

        `strip` is taken off the start of the file's paths, which begin in the subfolder `folder`.
        """
        path = Path(file).expanduser()
        new = NewDetections.of_file(path, min_confidence=min_confidence, strip=strip, folder=folder)
        with self._connection() as service:
            data = read_file(path, service.settings, "max_boxes_mb")
            done = service.regions.import_boxes(data, new)
        self._connection.reopen()
        return done

    def imported_boxes(self) -> Detections:
        """The `imports`, and the `categories` of the boxes that count now."""
        with self._connection() as service:
            return service.regions.list_imported_boxes()

    def remove_boxes(self, import_id: int) -> None:
        """Take an import back."""
        with self._connection() as service:
            service.regions.remove_boxes(import_id)
        self._connection.reopen()

    def plan_tiling(self, side: int = TILE_SIDE) -> TilingCost:
        """The `seconds` and `bytes` that tiles of `side` pixels would cost."""
        with self._connection() as service:
            return service.regions.plan_tiling(parsed(NewTiling, side=side).side)

    def tile(self, side: int | None = TILE_SIDE) -> Tiling:
        """Tile the large pictures, now and from now on. None deletes the tiles."""
        with self._connection() as service:
            if side is None:
                return service.regions.stop_tiling()
            service.regions.start_tiling(parsed(NewTiling, side=side))
        self._connection.reopen()
        with self._connection() as service:
            return service.regions.get_tiling()

    def count_boxes(
        self, searches: Searches, format: BoxFormat = "coco", **choices: Any
    ) -> BoxCounts:
        """What `export_boxes` would write."""
        with self._connection() as service:
            return service.box_exports.count_boxes(_choice(searches, format, choices))

    def export_boxes(
        self,
        searches: Searches,
        output: str | os.PathLike[str],
        format: BoxFormat = "coco",
        **choices: Any,
    ) -> BoxCounts:
        """Write the boxes on the matches to a new folder or .zip, with a class for each search.

        The choices are `marked=True`, `imported=False`, `proposed=True`, `split="80/20/0"` and
        `together="folder"`.
        """
        with self._connection() as service:
            place = Path(output).expanduser()
            return service.box_exports.write(_choice(searches, format, choices), place)


def _choice(searches: Searches, format: str, choices: dict[str, Any]) -> BoxChoice:
    listed = [searches] if isinstance(searches, Search) else list(searches)
    if not all(isinstance(each, Search) for each in listed):
        raise InvalidError("Give searches, as `search()` and `resume()` return them.")
    return parsed(BoxChoice, search=[each.id for each in listed], format=format, **choices)
