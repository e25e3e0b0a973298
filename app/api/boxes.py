"""Boxes as a Python caller gives them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import InvalidError
from ..service.labels import Box, LabelBox
from ..service.opening import Service
from .labels import require_ids

GivenBox = Sequence[float] | Mapping[str, Any] | Box
"""(x, y, width, height), those by name, a stored box, or an image's proposed `box`."""

_FORM = "Give boxes as {image: [(x, y, width, height)]}."


def with_boxes(
    service: Service, labels: list[dict[str, Any]], boxes: Mapping[Any, Iterable[GivenBox]]
) -> list[dict[str, Any]]:
    """Add the boxes to their images' labels. A box on an image without one makes it relevant."""
    try:
        named = [(image, [_fields(box) for box in its]) for image, its in boxes.items()]
    except (AttributeError, TypeError, ValueError):
        raise InvalidError(_FORM) from None
    ids = require_ids(service, [image for image, _ in named])
    given = {image: its for image, (_, its) in zip(ids, named, strict=True)}
    labelled = {each["image"] for each in labels}
    if any(not its and image not in labelled for image, its in given.items()):
        raise InvalidError("To take an image's boxes off, give its label too.")
    implied = [{"image": image, "label": "relevant"} for image in given if image not in labelled]
    return [each | {"boxes": given.get(each["image"])} for each in labels + implied]


def _fields(box: GivenBox) -> LabelBox | Mapping[str, Any]:
    if isinstance(box, LabelBox | Mapping):
        return box
    if isinstance(box, Box):
        return vars(box) | {"source": "confirmed"}
    return dict(zip(Box.model_fields, map(float, box), strict=True))
