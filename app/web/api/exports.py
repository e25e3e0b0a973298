"""Taking a search away, and bringing labels in."""

import re
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from ...errors import InvalidError
from ...exports.concept_file import write_concept
from ...exports.counts import Counts, count_exports
from ...exports.selection import Select, select_from
from ...exports.streams import LabelFormat, ResultFormat, stream_labels, stream_results
from ...searches import label_import
from ...searches.search import Search
from ...searches.settings import Key
from ...settings import MAX_PAGE_SIZE
from .common import TAKES_A_FILE, AllSearches, FileBody, answers_with

router = APIRouter(prefix="/sessions/{search_id}", tags=["Exports"])

Format = Literal[ResultFormat, LabelFormat]

_FILES: dict[Format, tuple[str, str]] = {
    "csv": (".csv", "text/csv"),
    "json": (".json", "application/json"),
    "paths": ("-paths.txt", "text/plain"),
    "paths0": ("-paths.nul", "application/octet-stream"),
    "zip": (".zip", "application/zip"),
    "labels": ("-labels.csv", "text/csv"),
    "training": ("-training.zip", "application/zip"),
}
_NAME_LENGTH = 50

HowMany = Annotated[int | None, Query(ge=1, le=10**12, description="How many, for `top`.")]


class Imported(BaseModel):
    imported: int = Field(description="Images that now have the file's label.")
    changed: int = Field(description="Those of them that had another label before, or none.")
    made_round: int | None = Field(description="The id by which to undo the import.")
    blank: int = Field(description="Rows without a label, which change nothing.")
    unmatched: list[label_import.Unmatched] = Field(description=f"The first {MAX_PAGE_SIZE:,}.")
    unmatched_total: int


@router.get("/counts")
def get_counts(searches: AllSearches, search_id: str, k: HowMany = None) -> Counts:
    """Exactly how many images each export would hold now, and the matches whose files are gone."""
    return count_exports(searches.open(search_id), searches.collection, k)


@router.get(
    "/export",
    response_class=StreamingResponse,
    responses=answers_with(*(media_type for _, media_type in _FILES.values())),
)
def export(
    searches: AllSearches,
    search_id: str,
    form: Annotated[Format, Query(alias="format")] = "csv",
    select: Annotated[
        Select | None, Query(description="Default: `top` if `k` is given, else `matches`.")
    ] = None,
    k: HowMany = None,
) -> Response:
    """The results as a file: by default those marked relevant or above the cut.

    `labels` and `training` hold what was marked instead, and take no selection.
    """
    search, collection = searches.open(search_id), searches.collection
    if form == "labels" or form == "training":
        if select or k:
            raise InvalidError(f"The format {form} holds every label. Leave out select and k.")
        pieces = stream_labels(search, form, collection)
    else:
        select = select or ("top" if k else "matches")
        if (select == "top") != (k is not None):
            raise InvalidError("select=top needs k, and k goes with select=top only.")
        pieces = stream_results(select_from(search, collection, select, k or 0), form, collection)
    ending, media_type = _FILES[form]
    return StreamingResponse(pieces, media_type=media_type, headers=_saved_as(search, ending))


@router.post("/labels/import", openapi_extra=TAKES_A_FILE)
def import_labels(
    searches: AllSearches, search_id: str, data: FileBody, key: Key = None
) -> Imported:
    """Take a CSV file with the columns `path` and `label` as the body. It is one round, to undo."""
    searches.store.revision(search_id)  # raises if there is no such search
    sheet = label_import.read_labels(searches.collection, data)
    applied = searches.labels.apply(search_id, sheet.marks, key, "import")
    return Imported(
        imported=len(sheet.marks),
        changed=applied.changed,
        made_round=applied.made_round,
        blank=sheet.blank,
        unmatched=sheet.unmatched[:MAX_PAGE_SIZE],
        unmatched_total=len(sheet.unmatched),
    )


@router.get("/concept", response_class=Response, responses=answers_with("application/json"))
def export_concept(searches: AllSearches, search_id: str) -> Response:
    """What the search has learnt, as a file for `morelike apply`."""
    search = searches.open(search_id)
    data = write_concept(search, searches.collection)
    return Response(data, media_type="application/json", headers=_saved_as(search, ".concept"))


def _saved_as(search: Search, ending: str) -> dict[str, str]:
    choices = search.session.choices
    words = re.findall(r"\w+", choices.name or choices.text or "")
    name = ("-".join(words)[:_NAME_LENGTH] or "morelike") + ending
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": disposition}
