"""What a person chooses for one search."""

import re
import secrets
from calendar import monthrange
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ..constants import (
    MAX_BATCH_SIZE,
    MAX_COMBINED,
    MAX_PATH_LENGTH,
    MAX_SCOPE_PATHS,
    MAX_TEXT_LENGTH,
)
from ..learning.options import Options, Preference
from ..learning.strategies.names import StrategyName

Label = Literal["relevant", "irrelevant", "skip"]
SIGNS: dict[Label | None, int] = {"relevant": 1, "irrelevant": -1, "skip": 0, None: 0}
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT_LENGTH)]
PathText = Annotated[str, StringConstraints(max_length=MAX_PATH_LENGTH)]
Key = Annotated[
    Annotated[str, StringConstraints(max_length=100)] | None,
    Field(description="A request that repeats a key does nothing, however late it is."),
]
ImageId = Annotated[str, StringConstraints(max_length=64)]
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_WITHOUT = re.compile(r",?\s+(?:without|with no|but no|but not)\s+", re.IGNORECASE)


class Input(BaseModel):
    """A misspelt field is an error rather than a setting that silently does nothing."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Near(Input):
    model_config = ConfigDict(frozen=True)

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    km: float = Field(default=1, gt=0)


class OtherSearch(Input):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    search: Text = Field(description="Its id, or its name.")
    class_name: Text | None = Field(default=None, alias="class", description="If it sorts.")


def _as_list(given: object) -> object:
    """One search needs no list, and an id, or anything that has one, needs no object."""
    each = [getattr(one, "id", one) for one in (given if isinstance(given, list) else [given])]
    return [{"search": one} if isinstance(one, str) else one for one in each]


_Others = Annotated[list[OtherSearch], Field(max_length=MAX_COMBINED), BeforeValidator(_as_list)]


class Scope(Input):
    """The part of the collection that a search looks at. An image must meet every condition."""

    folder: PathText | None = None
    taken_from: date | None = None
    taken_to: date | None = Field(default=None, description="This day is included.")
    paths: list[PathText] | None = Field(default=None, max_length=MAX_SCOPE_PATHS, fail_fast=True)
    camera: Text | None = Field(
        default=None, description="A part of its name, in any case. Add `#SERIAL` for one body."
    )
    min_rating: int | None = Field(default=None, ge=0, le=5, description="0 drops the rejected.")
    keyword: Text | None = Field(default=None, description="A whole one, in any case.")
    near: Near | None = None
    detected: Text | None = Field(default=None, description="A detector's category; `*` for any.")
    within: _Others | None = Field(default=None, description="Among the matches of all these.")
    not_within: _Others | None = Field(default=None, description="Among those of none of these.")

    @property
    def others(self) -> list[OtherSearch]:
        return [*(self.within or ()), *(self.not_within or ())]

    @field_validator("taken_from", "taken_to", mode="before")
    @classmethod
    def _whole_period(cls, given: object, info: ValidationInfo) -> object:
        """A year or a month counts from its first day, to its last."""
        if not (period := _YEAR_OR_MONTH.fullmatch(str(given))):
            return given
        year, is_end = int(period[1]), info.field_name == "taken_to"
        month = int(period[2] or (12 if is_end else 1))
        return date(year, month, monthrange(year, month)[1] if is_end else 1)

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.taken_from and self.taken_to and self.taken_from > self.taken_to:
            raise ValueError("taken_from is after taken_to")
        return self


def with_edit(stored: Scope | None, before: Scope | None, after: Scope | None) -> dict[str, object]:
    """Return the limits of `stored`, once the edit from `before` to `after` is made in them."""
    has, had, wanted = ((each or Scope()).model_dump() for each in (stored, before, after))
    edited = {name: value for name, value in wanted.items() if value != had[name]}
    for name in edited.keys() & {"within", "not_within"}:  # each search is a limit of its own
        now, old, new = (each[name] or [] for each in (has, had, wanted))
        kept = [other for other in now if other in new or other not in old]
        edited[name] = [*kept, *(other for other in new if other not in old + now)] or None
    return {name: value for name, value in (has | edited).items() if value is not None}


class SearchSettings(Input):
    """A search's settings. Null stands for the default."""

    name: Text | None = None
    text: Text | None = Field(default=None, description="A phrase. Needs a model that reads text.")
    avoid: Text | None = Field(default=None, description="A phrase to steer away from.")
    strategy: StrategyName = "informative"
    mode: Literal["teach", "collect"] = Field(
        default="teach", description="`collect` asks about the most relevant images instead."
    )
    batch_size: int = Field(default=20, ge=1, le=MAX_BATCH_SIZE)
    seed: int = Field(default_factory=lambda: secrets.randbits(31), ge=-(2**63), lt=2**64)
    prefer: Preference = Field(
        default="balanced", description="Where the chances put the cut. Setting it clears `cut`."
    )
    cut: float | None = Field(
        default=None, description="Scores above this count as matches. Null leaves it to `prefer`."
    )
    scope: Scope | None = None
    bursts: bool = Field(default=True, description="Group near-identical shots.")
    diversity: float | None = Field(
        default=None, ge=0, le=1, description="λ of angular diversity; 1 turns it off."
    )
    candidates: Annotated[int, Field(ge=1, le=10**9)] | Literal["all"] | None = Field(
        default=None, description="How many images near the boundary the strategy chooses among."
    )
    C: float | None = Field(default=None, ge=1e-3, le=1e6, description="The SVM's cost of error.")
    kernel_width: float | None = Field(
        default=None, ge=0.01, le=100, description="σ, as a multiple of the default."
    )
    presumed_negatives: int | None = Field(
        default=None, ge=0, le=2000, description="Random images that count as weak negatives."
    )
    learn_weights: bool = Field(
        default=True, description="Learn how much colour, texture and the model each count."
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_the_default(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        nulls = [
            (name, field)
            for name, field in cls.model_fields.items()
            if name in given and given[name] is None and not field.is_required()
        ]
        return given | {name: field.get_default(call_default_factory=True) for name, field in nulls}

    @property
    def title(self) -> str:
        return self.name or self.text or ""

    @property
    def phrases(self) -> tuple[str | None, str | None]:
        """What to look for, and what to avoid. "A beach without people" says both."""
        if self.avoid or not self.text:
            return self.text, self.avoid
        wanted, *avoided = _WITHOUT.split(self.text, maxsplit=1)
        return wanted or None, "".join(avoided) or None

    def options(self) -> Options:
        collecting = self.mode == "collect"
        return Options(
            strategy="most-relevant" if collecting else self.strategy,
            batch_size=self.batch_size,
            seed=self.seed % 2**64,
            diversity=None if collecting else self.diversity,
            candidates=self.candidates,
            C=self.C,
            kernel_width=self.kernel_width,
            presumed_negatives=self.presumed_negatives,
            learn_weights=self.learn_weights,
            only_detected=bool(self.scope and self.scope.detected),
        )
