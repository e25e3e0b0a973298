"""Images and labels as a Python caller names them."""

import os
from collections.abc import Iterable
from typing import Any

from ..errors import InvalidError, NotFoundError
from ..service.labels import Label
from ..service.opening import Service
from .items import Image

Named = str | os.PathLike[str] | Image
"""An image: its path under the folder, its file, or an `Image`."""

Answer = bool | Label | None
"""True is relevant and False is irrelevant. None takes a label off."""

_LABELS: dict[Any, Label | None] = {
    True: "relevant",
    False: "irrelevant",
    None: None,
    "relevant": "relevant",
    "irrelevant": "irrelevant",
    "skip": "skip",
}


def as_label(answer: Answer) -> Label | None:
    """Not by truth value, under which "no", -1 and NaN would all be stored as relevant."""
    try:
        return _LABELS[answer]
    except (KeyError, TypeError):
        raise InvalidError(f"{answer!r} is no label. Use True, False, 'skip' or None.") from None


def find_ids(service: Service, named: Iterable[Named]) -> list[str | None]:
    """None stands for a path that is not in the collection."""
    named = list(named)
    if strays := [each for each in named if not isinstance(each, str | os.PathLike | Image)]:
        raise InvalidError(f"{strays[0]!r} is neither a path nor an image.")
    paths = [os.fspath(each) for each in named if not isinstance(each, Image)]
    found = iter(service.images.find_images(paths))
    return [each.id if isinstance(each, Image) else next(found) for each in named]


def require_ids(service: Service, named: Iterable[Named]) -> list[str]:
    named = list(named)
    ids = find_ids(service, named)
    if None in ids:
        raise NotFoundError(f"No image has the path {str(named[ids.index(None)])!r}.")
    return list(filter(None, ids))


def at_least_zero(count: int) -> int:
    if count < 0:
        raise InvalidError(f"The number of results cannot be {count}.")
    return count
