"""Images as Python sees them, and lists of them that a notebook shows as pictures."""

import base64
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, PrivateAttr

from ..errors import InvalidError, MorelikeError
from ..service import arrivals, duplicates, labels, results, shapes
from ..service.exports import Match as MatchShape
from .connection import Connection
from .outlines import outlined

_SHOWN = 60
_GRID = "display:grid;grid-template-columns:repeat(auto-fill,minmax(140px,1fr));gap:10px"
_PICTURE = "width:100%;height:120px;object-fit:contain;background:#8881;border-radius:4px;margin:0"
_CAPTION = "font:12px/1.4 sans-serif;overflow-wrap:anywhere"


class Image(shapes.Image):
    """An image of the collection. `path` is relative to the folder, with `/`."""

    _connection: Connection = PrivateAttr()

    @classmethod
    def wrap(cls, connection: Connection, item: BaseModel) -> Self:
        image = cls(**vars(item))
        image._connection = connection
        return image

    @property
    def real_path(self) -> Path:
        """Where its file is."""
        return shapes.on_disk(self._connection.root, self.path)

    def near(self, km: float = 1) -> dict[str, float]:
        """For a scope's `near`: within this distance of where it was taken."""
        if self.place is None:
            raise InvalidError(f"{self.path!r} does not say where it was taken.")
        return {**vars(self.place), "km": km}

    def thumbnail(self) -> bytes:
        """An upright sRGB JPEG of up to 480 pixels, whatever the file's format."""
        with self._connection() as service:
            return service.images.get_thumbnail(self.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr_args__(self) -> list[tuple[str, Any]]:
        shown: tuple[str, ...] = ("path", "score", "chance", "label", "kind")
        if {"confidence", "class_name"} & vars(self).keys():
            shown = ("path", "class_name", "suggestion", "confidence")
        return [(name, vars(self)[name]) for name in shown if vars(self).get(name) is not None]

    def _repr_html_(self) -> str:
        return Gallery([self])._repr_html_()


class BatchImage(Image, labels.BatchImage):
    """An image to label. `burst` holds its near-identical shots, which need labels of their own."""


class Result(Image, results.Result):
    """An image with its `score`, and the `label` that it has, if any."""


class Match(Image, MatchShape):
    """An image that an export would hold."""


class Arrival(Image, arrivals.Arrival):
    """A match that came after the search was last reviewed."""


class Doubted(Image, labels.Doubted):
    """An image whose `label` the other labels speak against."""


class Duplicate(Image, duplicates.Duplicate):
    """One file of a group. Its `kind` is "best", "identical" to that, or "edited"."""


_Image = TypeVar("_Image", bound=Image)


class Gallery(list[_Image]):
    """A list that a notebook shows as pictures, each with its position."""

    def __getitem__(self, which: Any) -> Any:
        found = super().__getitem__(which)
        return Gallery(found) if isinstance(which, slice) else found

    def _repr_html_(self) -> str:
        with ThreadPoolExecutor() as threads:
            figures = "".join(threads.map(_figure, range(_SHOWN), self))
        more = f"<p>The first {_SHOWN} of {len(self):,}.</p>" if len(self) > _SHOWN else ""
        return f'<div style="{_GRID}">{figures}</div>{more}' if self else "<p>No images.</p>"


def _figure(position: int, image: Image) -> str:
    try:
        fields = vars(image)
        thumbnail = outlined(image.thumbnail(), fields.get("boxes", ()), fields.get("box"))
        source = base64.b64encode(thumbnail).decode()
        picture = f'<img alt="" style="{_PICTURE}" src="data:image/jpeg;base64,{source}">'
    except MorelikeError as error:
        picture = f'<div style="{_PICTURE};{_CAPTION};overflow:auto">{escape(str(error))}</div>'
    details = [
        f"{name}&nbsp;{value:.2f}" if isinstance(value, float) else escape(value)
        for name, value in image.__repr_args__()[1:]
    ]
    caption = f"<b>{position}</b> {escape(image.path)}<br>{', '.join(details)}"
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return (
        f'<figure class="tex2jax_ignore mathjax_ignore" style="margin:0">{picture}'
        f'<figcaption style="{_CAPTION}">{caption}</figcaption></figure>'
    )
