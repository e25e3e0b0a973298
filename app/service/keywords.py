"""Writing a search's keyword into the pictures' sidecars, and undoing that."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from ..exports.keywords.names import Program
from ..exports.keywords.report import KeywordReport, say_outcome
from ..exports.keywords.runs import KeywordRuns
from ..exports.keywords.tagging import Tagging
from ..exports.selection import Select
from ..searches.settings import Input
from ..settings import MAX_TEXT_LENGTH
from .exports import Exporting, HowMany
from .shapes import UseCases

__all__ = ["KeywordReport", "Keywording", "NewKeywords", "Program", "say_outcome"]

_Id = Annotated[str, StringConstraints(max_length=64)]


class NewKeywords(Input):
    keyword: str = Field(
        default="",
        max_length=MAX_TEXT_LENGTH,
        description="`Animals|dog` puts it under a parent. A search that sorts writes each "
        "image's class, under this keyword if one is given.",
    )
    program: Program = Field(
        default="any",
        description="Decides the sidecars' names. `any` takes those that exist, or darktable's.",
    )
    select: Select | None = Field(default=None, description="As in an export.")
    k: HowMany = None
    dry_run: bool = Field(default=False, description="Only say what would change.")
    plan: _Id | None = Field(
        default=None, description="A dry run's. It is refused if the images have changed since."
    )


class UndoKeywords(Input):
    run: _Id | None = Field(default=None, description="Undo it only if it is still the last.")
    dry_run: bool = False


class LastRun(BaseModel):
    id: str
    search: str | None = Field(description="Null if it was not a saved one.")
    keyword: str
    started_at: str
    finished: bool = Field(description="False while it runs, and if it was interrupted.")
    changed: int = Field(description="The sidecars that an undo would change back.")


class Keywording(UseCases):
    def write_keywords(self, search_id: str, body: NewKeywords) -> KeywordReport:
        """Merge a keyword into the matches' sidecars, and take it back from former matches."""
        tagging: Tagging = Exporting(self._searches).tagging(
            search_id, body.keyword, body.select, body.k
        )
        return KeywordRuns(self._collection).write(tagging, body.program, body.dry_run, body.plan)

    def undo_keywords(self, body: UndoKeywords | None = None) -> KeywordReport:
        """Reverse the last run that changed a sidecar. What others have changed since stays."""
        body = body or UndoKeywords()
        return KeywordRuns(self._collection).undo(body.run, body.dry_run)

    def last_run(self) -> LastRun | None:
        records = KeywordRuns(self._collection).records
        if (run := records.last_run) is None:
            return None
        return LastRun(
            id=run.id,
            search=run.search or None,
            keyword=run.asked,
            started_at=run.started_at,
            finished=run.finished,
            changed=records.changed_by(run.id),
        )
