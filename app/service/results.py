"""What a search has found so far."""

from pydantic import Field

from ..errors import InvalidError
from ..searches.boxes import Boxes
from ..searches.results import Listing
from ..searches.settings import ImageId, Input, Key, Label
from ..searches.sorting import Sorting
from ..searches.sorting_progress import SortingTrends, sorting_trends
from ..searches.sorting_results import By, Order, SortedListing
from ..searches.trends import Trends, trends_of
from .searches import SearchState
from .shapes import Image, Limit, Offset, Page, Proposed, UseCases
from .sorted_items import SortedResults, results_of
from .sorting import Exact, as_sorting

__all__ = ["By", "Exact", "Order", "Ranking", "Result", "Results", "SortingTrends", "Trends"]


class Shot(Image):
    label: Label | None
    boxes: Boxes = Field(description="Those of its label.")


class Result(Shot):
    score: float = Field(description="Signed distance from the SVM's boundary.")
    chance: float = Field(description="That it matches: an estimate, or 1 if it is so marked.")
    above_cut: bool
    box: Proposed
    burst_size: int = Field(description="1, or the number of shots in its burst.")
    burst: list[Shot] = Field(description="With `one_per_burst`, the shots that it stands for.")


class Results(Page[Result]):
    cut: float
    cut_at: int | None = Field(description="Where among the items the cut falls, if it does.")
    revision: int = Field(description="The search's, for drawing a line through these results.")


class NewLine(Input):
    """Give `cut` or `after`."""

    cut: float | None = None
    after: ImageId | None = Field(default=None, description="The last image above it.")
    one_per_burst: bool = False
    revision: int | None = Field(
        default=None, ge=0, description="That of the results in which it was drawn."
    )
    key: Key = None


class Ranking(UseCases):
    def list_results(
        self, search_id: str, limit: Limit = 100, offset: Offset = 0, one_per_burst: bool = False
    ) -> Results | SortedResults:
        """Every image that is not marked irrelevant, best first, on past the boundary."""
        search = self._searches.open(search_id)
        if isinstance(search, Sorting):
            return results_of(SortedListing(search), limit, offset)
        page, labels = Listing(search, one_per_burst).page(offset, limit), search.labels
        rows = [tile.row for tile in page.tiles]
        items = [
            Result.of(
                image,
                score=tile.score,
                chance=tile.chance,
                above_cut=tile.above_cut,
                box=box,
                label=labels.get(tile.row),
                boxes=search.boxes.get(tile.row, ()),
                burst_size=len(search.other_shots(tile.row)) + 1,
                burst=[
                    Shot.of(shot, label=labels.get(shot.row), boxes=search.boxes.get(shot.row, ()))
                    for shot in search.images(tile.shots)
                ],
            )
            for tile, image, box in zip(
                page.tiles, search.images(rows), search.proposed(rows), strict=True
            )
        ]
        return Results(
            items=items,
            total=page.total,
            cut=search.cut.score,
            cut_at=page.cut_at,
            revision=search.record.revision,
        )

    def list_sorted(
        self,
        search_id: str,
        limit: Limit = 100,
        offset: Offset = 0,
        class_name: str | None = None,
        by: By | None = None,
        order: Order = "surest",
        exact: Exact = False,
    ) -> SortedResults:
        """The images of a search that sorts, or of one class. "" is none of these."""
        search = as_sorting(self._searches.open(search_id))
        place = None if class_name is None else search.place_of(class_name)
        return results_of(SortedListing(search, place, by, order, exact), limit, offset)

    def draw_line(self, search_id: str, body: NewLine) -> SearchState:
        """Set the cut, and keep the images above it there until the next batch or import."""
        searches, place = self._searches, body.after if body.cut is None else body.cut
        if place is None or (body.cut is not None and body.after is not None):
            raise InvalidError("Give either cut or after.")
        search = searches.draw_line(search_id, place, body.one_per_burst, body.revision, body.key)
        return SearchState.of(searches, search)

    def get_progress(self, search_id: str) -> Trends | SortingTrends:
        """Matches against labels, how much the top still changes, the scores, and the weights."""
        search = self._searches.open(search_id)
        if isinstance(search, Sorting):
            return sorting_trends(self._searches.audits, search)
        return trends_of(self._searches, search)
