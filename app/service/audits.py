"""Audits: how many matches the export lacks, and how many wrong images it holds."""

from typing import Annotated

from pydantic import BaseModel, Field

from ..constants import AUDIT_SIZE, MAX_AUDIT_SIZE
from ..errors import ConflictError, InvalidError
from ..searches.audit_words import explain
from ..searches.settings import Input, Key
from ..searches.sorting import Sorting
from ..searches.sorting_progress import audited_accuracy, explain_accuracy, plan_accuracy
from .shapes import EVERY, Image, UseCases

_AUDITED = Field(description="The answers to all audits that count towards the estimate.")
_NOT_AUDITED = (
    "No audit has been answered, and other labels are no random sample. "
    "Start an audit, and label its images in the order given."
)
_Size = Annotated[int | None, Field(ge=1, le=EVERY, description="More images to label.")]
_Width = Annotated[int | None, Field(ge=0, le=EVERY, description="`high` less `low`, in images.")]


class NewAudit(Input):
    size: int = Field(default=AUDIT_SIZE, ge=1, le=MAX_AUDIT_SIZE)
    extend: bool = Field(default=False, description="Keep the images that still wait.")
    key: Key = None


class PlanRequest(Input):
    width: _Width = None
    size: _Size = None


class Audit(BaseModel):
    items: list[Image] = Field(description="Label them like a batch, in this order.")


class AuditProgress(Audit):
    audited: int = _AUDITED


class Interval(BaseModel):
    low: int
    best: int
    high: int


class Share(BaseModel):
    low: float
    best: float
    high: float


class Estimate(BaseModel):
    """Of the export as it is now. Each interval is a 90% one. Labels are taken to be right."""

    matches: int = Field(description="The images in the export.")
    missed: Interval = Field(description="Matches that the export lacks.")
    wrong: Interval = Field(description="Images in the export that do not match.")
    recall: Share
    precision: Share
    remaining: Interval = Field(description="Matches not yet marked, in the export or not.")
    audited: int = _AUDITED
    conclusive: bool = Field(description="If false, the `best` of `remaining` means little.")
    backed: bool = Field(description="The intervals are narrow, and hold what the chances expect.")
    message: str


class AuditPlan(BaseModel):
    """A forecast, which supposes that the chances are about right."""

    size: int = Field(description="More images to label. It may take several audits.")
    missed_width: int
    wrong_width: int


class SortingEstimate(BaseModel):
    """Of the sorting as it is now. Each interval is a 90% one. Labels are taken to be right."""

    images: int
    accuracy: Share = Field(description="The share of the images that are in their right class.")
    wrong: Interval
    audited: int = _AUDITED
    disagreed: int = Field(description="Answers that the model would have got wrong.")
    message: str


class SortingAuditPlan(BaseModel):
    """A forecast, which supposes that the confidences are about right."""

    size: int = Field(description="More images to label. It may take several audits.")
    wrong_width: int


class Auditing(UseCases):
    def plan_audit(
        self, search_id: str, width: _Width = None, size: _Size = None
    ) -> AuditPlan | SortingAuditPlan:
        """How many more images bring both intervals to a `width`, or what widths a `size` gives.

        If a width is out of reach, this is the largest audit, with the widths that it leaves.
        """
        if width is not None and size is not None:
            raise InvalidError("Give a width or a size, not both.")
        search = self._searches.open(search_id)
        if isinstance(search, Sorting):
            size, width = plan_accuracy(self._searches.audits, search, size or AUDIT_SIZE, width)
            return SortingAuditPlan(size=size, wrong_width=width)
        planner = self._searches.audits.planner(search)
        plan = planner.for_size(size or AUDIT_SIZE) if width is None else planner.for_width(width)
        return AuditPlan(**vars(plan))

    def start_audit(self, search_id: str, body: NewAudit | None = None) -> Audit:
        """Draw unlabelled images by chance. Their answers add to those of earlier audits.

        They replace any images that still wait, or follow them with `extend`.
        """
        body, search = body or NewAudit(), self._searches.open(search_id)
        rows = self._searches.audits.start(search, body.size, body.extend, body.key)
        return Audit(items=[Image.of(image) for image in search.images(rows)])

    def cancel_audit(self, search_id: str) -> None:
        """Drop the images that still wait. The answers so far go on counting."""
        self._searches.audits.cancel(self._searches.open(search_id))

    def get_audit(self, search_id: str) -> AuditProgress:
        """The audit images that still wait for a label."""
        search = self._searches.open(search_id)
        rows, audited = self._searches.audits.progress(search)
        return AuditProgress(items=[Image.of(i) for i in search.images(rows)], audited=audited)

    def get_estimate(self, search_id: str) -> Estimate | SortingEstimate:
        """What all audits say of the export. 409 until one has been answered."""
        search = self._searches.open(search_id)
        if isinstance(search, Sorting):
            return self._accuracy(search)
        found = self._searches.audits.estimate(search)
        if found is None:
            raise ConflictError(_NOT_AUDITED)
        notice = self._searches.queries.notice(search.record, search.snapshot)
        return Estimate(
            matches=found.size,
            missed=Interval(**vars(found.missed)),
            wrong=Interval(**vars(found.wrong)),
            recall=Share(**vars(found.recall)),
            precision=Share(**vars(found.precision)),
            remaining=Interval(**vars(found.remaining)),
            audited=found.audited,
            conclusive=found.conclusive,
            backed=self._searches.audits.backs(search, found),
            message=f"{explain(found)} {notice}" if notice else explain(found),
        )

    def _accuracy(self, search: Sorting) -> SortingEstimate:
        found, images = audited_accuracy(self._searches.audits, search), int(search.allowed.sum())
        if found is None:
            raise ConflictError(_NOT_AUDITED)
        high, best, low = (1 - wrong / images for wrong in vars(found.wrong).values())
        notice = self._searches.queries.notice(search.record, search.snapshot)
        return SortingEstimate(
            images=images,
            accuracy=Share(low=low, best=best, high=high),
            wrong=Interval(**vars(found.wrong)),
            audited=found.audited,
            disagreed=found.disagreed,
            message=" ".join(filter(None, [explain_accuracy(found, images), notice])),
        )
