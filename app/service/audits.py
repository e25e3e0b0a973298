"""Audits: how many matches are not yet marked."""

from pydantic import BaseModel, Field

from ..searches.audits import explain
from ..searches.settings import Input, Key
from ..settings import AUDIT_SIZE, MAX_AUDIT_SIZE
from .shapes import Image, UseCases

_AUDITED = Field(description="The answers to all audits that count towards the estimate.")


class NewAudit(Input):
    size: int = Field(default=AUDIT_SIZE, ge=1, le=MAX_AUDIT_SIZE)
    key: Key = None


class Audit(BaseModel):
    items: list[Image] = Field(description="Label them like a batch, in this order.")


class AuditProgress(Audit):
    audited: int = _AUDITED


class Interval(BaseModel):
    low: int
    best: int
    high: int


class Estimate(BaseModel):
    remaining: Interval = Field(description="Matches not yet marked, with a 90% interval.")
    audited: int = _AUDITED
    conclusive: bool = Field(description="If false, `best` means little: the sample cannot tell.")
    message: str


class Auditing(UseCases):
    def start_audit(self, search_id: str, body: NewAudit | None = None) -> Audit:
        """Draw unlabelled images by chance. They replace any that an earlier audit waits for."""
        body, search = body or NewAudit(), self._searches.open(search_id)
        rows = self._searches.audits.start(search, body.size, body.key)
        return Audit(items=[Image.of(image) for image in search.images(rows)])

    def get_audit(self, search_id: str) -> AuditProgress:
        """The audit images that still wait for a label."""
        search = self._searches.open(search_id)
        rows, audited = self._searches.audits.progress(search)
        return AuditProgress(items=[Image.of(i) for i in search.images(rows)], audited=audited)

    def get_estimate(self, search_id: str) -> Estimate:
        """How many matches are not yet marked, from all audits. 409 until one has been answered."""
        found = self._searches.audits.estimate(self._searches.open(search_id))
        return Estimate(
            remaining=Interval(low=found.low, best=found.best, high=found.high),
            audited=found.audited,
            conclusive=found.conclusive,
            message=explain(found),
        )
