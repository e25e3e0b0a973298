"""A stored search that sorts into classes."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from ..errors import InvalidError
from ..service import sorted_items
from ..service.opening import Service
from ..service.results import By, Order
from ..service.shapes import EVERY
from ..service.sorting import ChangeOfClasses, ClassCounts, FromFolders
from ..validation import parsed
from .items import Gallery, Image
from .labels import Named, as_label, at_least_zero, require_ids
from .search import ManyLabels, Search


class SuggestedImage(Image, sorted_items.SuggestedImage):
    """An image to label, with the model's `suggestion`. `frames` need labels of their own."""


class SortedImage(Image, sorted_items.SortedImage):
    """An image with its `class_name`, the `confidence` in that, and whom it is `by`."""


class DoubtedClass(Image, sorted_items.DoubtedClass):
    """An image whose `class_name` is probably wrong, with a `suggestion`."""


class _View(BaseModel):
    class_name: str | None
    by: By | None
    order: Order


class Sorting(Search):
    """Label each image with a class's name, or False for none of these."""

    def batch(self) -> Gallery[SuggestedImage]:  # type: ignore[override]
        """The images to label next, grouped by their suggestions."""
        with self._connection() as service:
            return self._gallery(SuggestedImage, service.labels.get_batch(self.id).items)

    def skip(self, images: Iterable[Named]) -> None:
        """As labelling them "skip", also where a class has that name."""
        with self._connection() as service:
            given = [{"image": each, "label": "skip"} for each in require_ids(service, images)]
            service.labels.add_labels(self.id, parsed(ManyLabels, labels=given))

    def label_by_folders(self, parent: str = "") -> None:
        """Give each image that has no label the class of its subfolder, as one round."""
        with self._connection() as service:
            service.classes.label_by_folders(self.id, parsed(FromFolders, parent=parent))

    def labels(self) -> dict[str, str | bool]:  # type: ignore[override]
        """Each path with its class, or False for none of these. Skipped images are left out."""
        with self._connection() as service:
            found = service.labels.list_labels(self.id, EVERY).items[::-1]
        return {each.path: each.class_name or False for each in found if each.label != "skip"}

    def doubts(self) -> Gallery[DoubtedClass]:  # type: ignore[override]
        """The labels that are probably wrong, the most doubtful first."""
        with self._connection() as service:
            return self._gallery(DoubtedClass, service.labels.list_doubts(self.id, EVERY).items)

    def results(  # type: ignore[override]
        self,
        count: int | None = 100,
        offset: int = 0,
        *,
        class_name: str | None = None,
        by: By | None = None,
        order: Order = "surest",
    ) -> Gallery[SortedImage]:
        """The images with their classes, or with None, all of them. "" is none of these."""
        view = parsed(_View, class_name=class_name, by=by, order=order)
        page = EVERY if count is None else at_least_zero(count), at_least_zero(offset)
        with self._connection() as service:
            found = service.results.list_sorted(self.id, *page, **vars(view), exact=count is None)
        return self._gallery(SortedImage, found.items)

    def classes(self) -> ClassCounts:
        """Every class, with the number of its images."""
        with self._connection() as service:
            return service.classes.list_classes(self.id, exact=True)

    def confusion(self) -> dict[tuple[str | None, str | None], int]:
        """How many images labelled with one class the model would take for another."""
        with self._connection() as service:
            found = service.classes.get_confusion(self.id).items
        return {(each.class_name, each.taken_for): each.count for each in found}

    def add_classes(self, *names: str) -> None:
        self._change(add=names)

    def rename_class(self, old: str, new: str) -> None:
        self._change(rename={old: new})

    def merge_classes(self, *names: str, into: str) -> None:
        self._change(merge=dict.fromkeys(names, into))

    def remove_classes(self, *names: str) -> None:
        """Their images lose their labels. Like the other changes, this is a round to undo."""
        self._change(remove=names)

    def _change(self, **change: Any) -> None:
        with self._connection() as service:
            service.classes.change_classes(self.id, parsed(ChangeOfClasses, **change))

    def _as_fields(self, service: Service, answers: Sequence[Any]) -> list[dict[str, Any]]:
        has_skip = "skip" in map(str.lower, service.searches.get_search(self.id).classes or ())
        return [_as_class(answer, has_skip) for answer in answers]


def _as_class(answer: Any, has_skip: bool) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"label": "skip"} if answer == "skip" and not has_skip else {"class": answer}
    # Not 0, which a caller may mean as the first class.
    if answer is None or (type(answer).__name__ == "bool" and not answer):
        return {"label": as_label(answer)}
    raise InvalidError(
        f"{answer!r} is no class. Use a name, False for none of these, 'skip' or None."
    )
