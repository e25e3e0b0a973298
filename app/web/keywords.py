"""The routes for keywords. They are the only ones that write among a person's pictures."""

from pydantic import BaseModel, Field

from ..errors import ForbiddenError
from ..service.keywords import KeywordReport, LastRun, NewKeywords, TakeBack, UndoKeywords
from ..service.opening import Service
from .access import is_shared

_LISTED = 100


class KeywordStatus(BaseModel):
    refusal: str | None = Field(description="Why this server writes no sidecars, if it does not.")
    last_run: LastRun | None


class KeywordRoutes:
    def __init__(self, service: Service) -> None:
        self._service, settings = service, service.settings
        self._refusal = None
        if settings.write_keywords is False:
            self._refusal = "Writing keywords is switched off here, by MORELIKE_WRITE_KEYWORDS."
        elif settings.write_keywords is None and is_shared(settings):
            self._refusal = (
                "This server is shared, so it does not write beside the pictures. Its owner can "
                "run `morelike keywords`, or start it with MORELIKE_WRITE_KEYWORDS=true."
            )

    def get_keyword_status(self) -> KeywordStatus:
        """Whether keywords may be written through this server, and the run that can be undone."""
        return KeywordStatus(refusal=self._refusal, last_run=self._service.keywords.last_run())

    def write_keywords(self, search_id: str, body: NewKeywords) -> KeywordReport:
        """Merge a keyword into the matches' sidecars, and take it back from former matches.

        Sending it again changes nothing more. The answer's lists hold the first 100.
        """
        self._check(body.dry_run)
        return self._answer(self._service.keywords.write_keywords(search_id, body))

    def take_back_keyword(self, body: TakeBack) -> KeywordReport:
        """Take a keyword out wherever morelike wrote it, and only there. It can be undone."""
        self._check(body.dry_run)
        return self._answer(self._service.keywords.take_back_keyword(body))

    def undo_keywords(self, body: UndoKeywords | None = None) -> KeywordReport:
        """Reverse the last run that changed a sidecar. What others have changed since stays."""
        body = body or UndoKeywords()
        self._check(body.dry_run)
        return self._answer(self._service.keywords.undo_keywords(body))

    def _check(self, dry_run: bool) -> None:
        if self._refusal and not dry_run:
            raise ForbiddenError(self._refusal)

    def _answer(self, report: KeywordReport) -> KeywordReport:
        if report.changed and not report.dry_run:
            self._service.indexing.rescan()  # so that the images show their new keywords
        # What is taken back is the likelier surprise.
        report.changes = sorted(report.changes, key=lambda change: not change.removed)[:_LISTED]
        del report.left_alone[_LISTED:]
        return report
