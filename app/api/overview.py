"""A collection at a glance."""

from html import escape

from ..service import overview
from ..service.shapes import EVERY
from .connection import Connection
from .items import Gallery, Image


class Group:
    """Images that are alike. Its `covers` are typical ones, to start a search from."""

    def __init__(self, connection: Connection, group: overview.Group) -> None:
        self._connection, self.id, self.folder = connection, group.id, group.folder
        self.covers = Gallery(Image.wrap(connection, each) for each in group.covers)
        self._count = group.images

    def images(self) -> Gallery[Image]:
        """The most typical first."""
        with self._connection() as service:
            found = service.overview.list_group(self.id, EVERY).items
        return Gallery(Image.wrap(self._connection, each) for each in found)

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        place = f", mostly in {self.folder}" if self.folder else ""
        return f"Group {self.id}: {len(self):,} images{place}"

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(repr(self))}</b></p>{self.covers._repr_html_()}"


class Overview:
    """`timeline` maps each period that has images, such as "2024-05", to their number."""

    def __init__(self, connection: Connection) -> None:
        with connection() as service:
            found = service.overview.get_overview()
        self._connection, self.undated = connection, found.undated
        self.groups = [Group(connection, each) for each in found.groups]
        self.timeline = {each.period: each.images for each in found.timeline}

    def taken(self, period: str) -> Gallery[Image]:
        """The images of a year, a month or a day, such as "2024-05", or the "undated"."""
        with self._connection() as service:
            found = service.overview.list_period(str(period), EVERY).items
        return Gallery(Image.wrap(self._connection, each) for each in found)

    def __repr__(self) -> str:
        return f"Overview({len(self.groups)} groups, {len(self.timeline)} periods)"

    def _repr_html_(self) -> str:
        return "".join(group._repr_html_() for group in self.groups)
