"""Boxes: where in an image the thing is."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, model_validator

from ..catalog.turns import is_set_aside
from ..constants import MAX_BOXES
from .settings import Input

_OVERHANG = 1e-3  # what rounding may add to a box that ends at the edge


class Box(Input):
    """In fractions of the upright image's width and height, from its top left."""

    model_config = ConfigDict(frozen=True)

    x: float = Field(ge=0, lt=1)
    y: float = Field(ge=0, lt=1)
    width: float = Field(gt=0, le=1)
    height: float = Field(gt=0, le=1)

    @model_validator(mode="before")
    @classmethod
    def _refuse_pixels(cls, given: object) -> object:
        sides = map(given.get, Box.model_fields) if isinstance(given, dict) else ()
        if any(isinstance(side, int | float) and side > 1 for side in sides):
            raise ValueError("give a box in fractions of the picture, from 0 to 1, not in pixels")
        return given

    @model_validator(mode="after")
    def _check_edges(self) -> Self:
        if max(self.x + self.width, self.y + self.height) > 1 + _OVERHANG:
            raise ValueError("the box reaches past the picture's edge")
        return self

    @property
    def fractions(self) -> tuple[float, float, float, float]:
        """x, y, width and height, cut off at the image's edge."""
        x, y, width, height = self.x, self.y, self.width, self.height
        return x, y, width if x + width <= 1 else 1 - x, height if y + height <= 1 else 1 - y


class LabelBox(Box):
    source: Literal["drawn", "confirmed"] = Field(
        default="drawn", description="`confirmed` is a proposed region that a person accepted."
    )


Boxes = tuple[LabelBox, ...]


def _each_once(boxes: Boxes) -> Boxes:
    by_place: dict[object, LabelBox] = {}
    for box in boxes:
        *_, width, height = place = box.fractions
        by_place.setdefault(place, box.model_copy(update={"width": width, "height": height}))
    return tuple(by_place.values())


NewBoxes = Annotated[Boxes, Field(max_length=MAX_BOXES, fail_fast=True), AfterValidator(_each_once)]
_JSON: TypeAdapter[Boxes] = TypeAdapter(Boxes)


def merged(stored: Boxes, before: Boxes, after: Boxes) -> Boxes:
    """Make in `stored` the edit that led from `before` to `after`. The pages' boxes.js does too."""
    has, had, wanted = ({box.fractions for box in each} for each in (stored, before, after))
    if has == had:
        return after
    removed, known = had - wanted, had | has
    kept = [box for box in stored if box.fractions not in removed]
    return (*kept, *(box for box in after if box.fractions not in known))


def boxes_as_json(boxes: Sequence[LabelBox]) -> str | None:
    """As they are stored, and written into a table's cell. No boxes are None."""
    return _JSON.dump_json(tuple(boxes)).decode() if boxes else None


def boxes_from_json(text: str | None) -> Boxes:
    return _JSON.validate_json(text) if text and not is_set_aside(text) else ()
