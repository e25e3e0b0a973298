"""Writing a search's keyword into the pictures' sidecars, and undoing that."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from ..constants import MAX_TEXT_LENGTH
from ..errors import ConflictError, InvalidError
from ..exports.class_exports import say_whose_classes
from ..exports.classes import Classes, every_class
from ..exports.keywords.names import Program
from ..exports.keywords.records import EVERY_SEARCH
from ..exports.keywords.report import KeywordReport, list_changes, require_complete, say_outcome
from ..exports.keywords.runs import KeywordRuns
from ..exports.keywords.tagging import Tagging, checked_keyword
from ..exports.presence import Presence
from ..exports.selection import Select, say_whose, select_from
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.settings import Input
from ..searches.sorting import Sorting
from ..wording import notes
from .shapes import EVERY, UseCases

__all__ = [
    "KeywordReport",
    "Keywording",
    "LastRun",
    "NewKeywords",
    "Program",
    "TakeBack",
    "UndoKeywords",
    "list_changes",
    "require_complete",
    "say_outcome",
]

_Id = Annotated[str, StringConstraints(max_length=64)]


class _Previewed(Input):
    dry_run: bool = Field(default=False, description="Only say what would change.")
    plan: _Id | None = Field(
        default=None, description="A dry run's. It is refused if the images have changed since."
    )


class NewKeywords(_Previewed):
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
    marked: bool = Field(default=False, description="Only the images that a person marked.")
    top: int | None = Field(default=None, ge=1, le=EVERY, description="The best so many.")
    min_confidence: float = Field(default=0, ge=0, le=1, description="For a search that sorts.")


class TakeBack(_Previewed):
    keyword: str = Field(
        max_length=MAX_TEXT_LENGTH,
        description="As it was written. The parent of a sort's classes stands for them all.",
    )


class UndoKeywords(Input):
    run: _Id | None = Field(default=None, description="Undo it only if it is still the last.")
    dry_run: bool = False


class LastRun(BaseModel):
    id: str
    search: str | None = Field(description="Null if it was not a saved one, or took back.")
    keyword: str
    took_back: bool = Field(description="It took the keyword back wherever it was written.")
    started_at: str
    finished: bool = Field(description="False while it runs, and if it was interrupted.")
    changed: int = Field(description="The sidecars that an undo would change back.")


class Keywording(UseCases):
    def write_keywords(
        self, search_id: str, body: NewKeywords, aloud: bool = False
    ) -> KeywordReport:
        """If `aloud`, say first how many of the images nobody has looked at."""
        search = self._searches.open(search_id)
        shortfall = self._searches.shortfall(search)
        if isinstance(search, Sorting):
            tagging = self._classes(search, body, aloud)
        else:
            tagging = self._matches(search, body, shortfall, aloud)
        tagging = tagging.by(search, is_whole=not shortfall)
        report = KeywordRuns(self._collection).write(tagging, body.program, body.dry_run, body.plan)
        report.notice = None if body.marked else shortfall
        return report

    def take_back_keyword(self, body: TakeBack) -> KeywordReport:
        tagging = Tagging.taking_back(body.keyword, Presence(self._collection, ResolvedScope()))
        return KeywordRuns(self._collection).write(tagging, dry_run=body.dry_run, plan=body.plan)

    def undo_keywords(self, body: UndoKeywords) -> KeywordReport:
        return KeywordRuns(self._collection).undo(body.run, body.dry_run)

    def last_run(self) -> LastRun | None:
        records = KeywordRuns(self._collection).records
        if (run := records.last_run) is None:
            return None
        took_back = run.search == EVERY_SEARCH
        return LastRun(
            id=run.id,
            search=None if took_back else run.search or None,
            took_back=took_back,
            keyword=run.asked,
            started_at=run.started_at,
            finished=run.finished,
            changed=records.changed_by(run.id),
        )

    def _matches(
        self, search: Search, body: NewKeywords, shortfall: str | None, aloud: bool
    ) -> Tagging:
        if body.top and body.marked:
            raise InvalidError("Choose the top ones or the marked ones, not both.")
        if body.min_confidence:
            raise InvalidError(
                "A least confidence is for a search that sorts. Move the cut instead."
            )
        if not body.keyword:
            raise InvalidError("Name the keyword to write.")
        keyword = checked_keyword(body.keyword)
        if shortfall and body.top and not search.round.concept.trained:
            raise ConflictError(shortfall)
        select: Select = "marked" if body.marked else "top" if body.top else "matches"
        selection = select_from(search, self._collection, select, body.top or 0)
        if aloud and len(selection.rows):
            say_whose(selection, select == "matches" and self._searches.audits.backs(search))
        elif aloud:
            notes.warning("No image matches.")
        return Tagging.of_matches(selection, keyword)

    def _classes(self, search: Sorting, body: NewKeywords, aloud: bool) -> Tagging:
        if body.top:
            raise InvalidError("A search that sorts has no top. Give a least confidence instead.")
        known = every_class(search, self._collection, body.marked)
        known = known[(known.classes >= 0) & (known.confidence >= body.min_confidence)]
        classes = Classes.on_disk(search.classes, known, self._collection, search.scope)
        if aloud:
            say_whose_classes(classes)
        return Tagging.of_classes(classes, body.keyword)
