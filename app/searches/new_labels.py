"""A label as it is given, and what it does to the one that is stored."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from ..constants import MAX_BOXES
from ..errors import InvalidError
from .boxes import NewBoxes, boxes_as_json, boxes_from_json, merged
from .classes import Classes, ClassName, is_none
from .settings import ImageId, Input, Label

_PASSED_OVER = 0.0  # as old as can be, so that any label overrules it
_SAID = ("label", "class_name", "boxes", "boxes_before")


class NewLabel(Input):
    """Give `label`, or in a search that sorts, `class`. There `irrelevant` is none of these."""

    model_config = ConfigDict(json_schema_extra={"required": ["image"]})

    image: ImageId
    label: Label | None = Field(description="Null takes the label off.")
    class_name: Annotated[ClassName | None, Field(alias="class")] = None
    if_unmarked: bool = Field(default=False, description="Leave an existing label as it is.")
    made_at: float | None = Field(
        default=None,
        ge=0,
        description="When it was given, on the clock of the header `Morelike-Time`. "
        "It does not overrule a newer label. Default: now.",
    )
    confirm: bool = Field(default=False, description="Never list it among the doubts.")
    boxes: NewBoxes | None = Field(
        default=None,
        description="Where the thing is. They replace the stored ones. Default: those stay, as "
        "long as the image is relevant.",
    )
    boxes_before: NewBoxes | None = Field(
        default=None,
        description="The list that was edited into `boxes`. Only that edit is then made, so "
        "boxes that were added or removed elsewhere meanwhile stay so. While any stay, "
        "the image stays relevant.",
    )
    regains_boxes: bool = Field(
        default=False,
        description="If another label has dropped the image's boxes, the edit is made in those.",
    )
    version: int | None = Field(
        default=None, description="The image's, when the boxes were drawn. Older ones are left out."
    )

    @model_validator(mode="before")
    @classmethod
    def _a_class_is_relevant(cls, given: object) -> object:
        if isinstance(given, dict) and "class" in given:
            given = {"label": None if given["class"] is None else "relevant"} | given
            if given["class"] is not None and given["label"] != "relevant":
                raise ValueError("give a class or a label, not both")
        return given

    @model_validator(mode="after")
    def _check_boxes(self) -> Self:
        if self.boxes and self.label != "relevant":
            raise ValueError("only a relevant image can have boxes")
        if self.boxes is None and self.boxes_before is not None:
            raise ValueError("boxes_before needs boxes")
        if self.regains_boxes and (self.boxes_before is None or self.label != "relevant"):
            raise ValueError("regains_boxes needs boxes_before, and the label relevant")
        return self


class StoredLabel(NamedTuple):
    image: str
    label: Label | None = None
    made_at: float = _PASSED_OVER
    confirmed: bool = False
    boxes: str | None = None  # JSON
    boxed_at: float = _PASSED_OVER
    class_name: str | None = None


class Reconciled(NamedTuple):
    changes: list[StoredLabel]
    renewed: list[StoredLabel]  # only said again
    superseded: list[str]  # images that have a newer label
    merged: list[str]  # images whose boxes hold an edit from elsewhere too


def reconcile(
    stored: Mapping[str, StoredLabel],
    wanted: Mapping[str, NewLabel],
    now: float,
    last_matches: Mapping[str, StoredLabel],
) -> Reconciled:
    """`last_matches` has the latest relevant label of each image that `regains_boxes`."""
    changes, renewed, superseded, both_edits = outcome = Reconciled([], [], [], [])
    for image, asked in wanted.items():
        old = stored.get(image) or StoredLabel(image)
        given = _relevant_while_boxed(old, asked)
        made_at = now if given.made_at is None else min(given.made_at, now)
        # A stored time in the future means that the clock was set back, and decides nothing.
        is_older = made_at < old.made_at <= now
        confirms = given.confirm and given.label is not None
        is_same = (given.label, given.class_name) == (old.label, old.class_name)
        if given.if_unmarked:
            if given.label and not (old.label or is_older):
                boxes, name = _boxes_given(given), given.class_name
                changes.append(StoredLabel(image, given.label, boxes=boxes, class_name=name))
            continue
        if is_older and not is_same:
            superseded.append(image)
            continue
        edited = _with_edit(old, last_matches.get(image, old), given, made_at, now)
        new = edited or _with_boxes(old, given, made_at, now)
        if given.boxes is not None and boxes_from_json(new.boxes) != given.boxes:
            (both_edits if edited else superseded).append(image)
        if not is_older:
            confirmed = confirms or (old.confirmed and is_same)
            new = new._replace(label=given.label, made_at=made_at, confirmed=confirmed)
            new = new._replace(class_name=given.class_name)
        if new._replace(made_at=old.made_at, boxed_at=old.boxed_at) != old:
            changes.append(new)
        elif image in stored:
            renewed.append(new)
    return outcome


def with_known_class(given: NewLabel, classes: Classes | None) -> NewLabel:
    if given.class_name is None:
        if classes and given.label == "relevant":
            raise InvalidError("This search sorts, so give each image its class.")
        return given
    if classes is None:
        raise InvalidError(
            "This search finds matches, and has no classes. Give each image a label."
        )
    if is_none(name := classes.meant_by(given.class_name)):
        return given.model_copy(update={"label": "irrelevant", "class_name": None, "boxes": None})
    return given if name == given.class_name else given.model_copy(update={"class_name": name})


def _boxes_given(given: NewLabel) -> str | None:
    return boxes_as_json(given.boxes or ())


def _relevant_while_boxed(old: StoredLabel, given: NewLabel) -> NewLabel:
    """Taking a mark back with its last box must not drop a box that was drawn elsewhere."""
    if given.label == "relevant" or given.boxes is None or given.boxes_before is None:
        return given
    if not merged(boxes_from_json(old.boxes), given.boxes_before, given.boxes):
        return given
    return given.model_copy(update={"label": "relevant", "class_name": old.class_name})


def _with_edit(
    old: StoredLabel, match: StoredLabel, given: NewLabel, made_at: float, now: float
) -> StoredLabel | None:
    """An edit of a match's boxes joins the others, whichever was made first."""
    if given.boxes is None or given.boxes_before is None:
        return None
    if not match.label == given.label == "relevant":
        return None
    stored = boxes_from_json(match.boxes)
    boxes = merged(stored, given.boxes_before, given.boxes)
    if len(boxes) > MAX_BOXES:
        raise InvalidError(
            f"With those drawn elsewhere, the picture would have over {MAX_BOXES} boxes."
        )
    boxed_at = old.boxed_at if made_at < old.boxed_at <= now else made_at
    text = match.boxes if boxes == stored else boxes_as_json(boxes)
    return old._replace(boxes=text, boxed_at=boxed_at)


def _with_boxes(old: StoredLabel, given: NewLabel, made_at: float, now: float) -> StoredLabel:
    """Boxes keep their own time: a label that says nothing of them does not overrule late ones.

    Any label but relevant says that there are none.
    """
    if (given.boxes is None and given.label == "relevant") or made_at < old.boxed_at <= now:
        return old
    same = given.boxes == boxes_from_json(old.boxes)
    return old._replace(boxes=old.boxes if same else _boxes_given(given), boxed_at=made_at)


def one_each(labels: Sequence[NewLabel]) -> dict[str, NewLabel]:
    by_image: dict[str, NewLabel] = {}
    for given in labels:
        first = by_image.setdefault(given.image, given)
        if any(getattr(first, f) != getattr(given, f) for f in _SAID):
            raise InvalidError(f"The image {given.image!r} is given two different labels.")
    return by_image
