"""Audits: how many matches are not yet marked."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...searches.audits import explain
from ...searches.settings import Input, Key
from ...settings import AUDIT_SIZE, MAX_AUDIT_SIZE
from .common import AllSearches, Image

router = APIRouter(prefix="/sessions/{search_id}", tags=["Audits"])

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


@router.post("/audit")
def start_audit(searches: AllSearches, search_id: str, body: NewAudit | None = None) -> Audit:
    """Draw unlabelled images by chance. They replace any that an earlier audit still waits for."""
    body = body or NewAudit()
    search = searches.open(search_id)
    rows = searches.audits.start(search, body.size, body.key)
    return Audit(items=[Image.of(image) for image in search.images(rows)])


@router.get("/audit")
def get_audit(searches: AllSearches, search_id: str) -> AuditProgress:
    """The audit images that still wait for a label."""
    search = searches.open(search_id)
    rows, audited = searches.audits.progress(search)
    images = search.images(rows)
    return AuditProgress(items=[Image.of(image) for image in images], audited=audited)


@router.get("/estimate")
def get_estimate(searches: AllSearches, search_id: str) -> Estimate:
    """How many matches are not yet marked, from all audits. 409 until one has been answered."""
    found = searches.audits.estimate(searches.open(search_id))
    return Estimate(
        remaining=Interval(low=found.low, best=found.best, high=found.high),
        audited=found.audited,
        conclusive=found.conclusive,
        message=explain(found),
    )
