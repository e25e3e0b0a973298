"""What a search has found so far."""

from fastapi import APIRouter
from pydantic import Field

from ...sessions.choices import Label
from ...sessions.exports.selection import best_first
from ...sessions.trends import Trends, trends_of
from .common import AllSearches, Image, Page, Paging

router = APIRouter(prefix="/sessions/{session_id}", tags=["Results"])


class Shot(Image):
    label: Label | None


class Result(Shot):
    score: float = Field(description="Signed distance from the boundary; above 0 is relevant.")
    burst_size: int = Field(description="1, or the number of shots in its burst.")
    burst: list[Shot] = Field(description="With `one_per_burst`, the shots that it stands for.")


class Results(Page[Result]):
    cut: float


@router.get("/results")
def list_results(
    searches: AllSearches, session_id: str, window: Paging, one_per_burst: bool = False
) -> Results:
    """Every image that is not marked irrelevant, best first, on past the boundary."""
    search, catalog = searches.open(session_id), searches.collection.catalog
    depth = window.end if window.offset < search.total else 0
    if one_per_burst:
        rows, scores, total = search.ranking_of_bursts(depth)
    else:
        (rows, scores), total = search.ranking(depth), search.total
    rows, scores = best_first(rows[window.offset :], scores[window.offset :])
    items = []
    for image, score in zip(catalog.images(rows), scores.tolist(), strict=True):
        others = search.other_shots(image.row)
        shots = catalog.images(others) if one_per_burst else []
        items.append(
            Result.of(
                image,
                score=score,
                label=search.labels.get(image.row),
                burst_size=len(others) + 1,
                burst=[Shot.of(shot, label=search.labels.get(shot.row)) for shot in shots],
            )
        )
    return Results(items=items, total=total, cut=search.session.choices.cut)


@router.get("/progress")
def get_progress(searches: AllSearches, session_id: str) -> Trends:
    """Matches against labels, how much the top still changes, the scores, and the weights."""
    return trends_of(searches, searches.open(session_id))
