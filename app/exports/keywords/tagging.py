"""Which images a run gives which keyword, and from which it may take one back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Rows
from ...errors import InvalidError
from ...learning.sorting.verdicts import Sorted
from ...searches.search import Search
from ...searches.sorting import Sorting
from ...settings import MAX_TEXT_LENGTH
from ..presence import Presence
from ..selection import Selection
from .merging import levels_of


@dataclass(frozen=True)
class Tagging:
    search: str
    asked: str
    keywords: Mapping[int, str]  # by row
    files: Presence
    lapsed: Callable[[Rows], Rows]  # of rows that have the keyword: those that no longer match
    predicted: int = 0
    expected_wrong: float = 0

    @classmethod
    def once(cls, selection: Selection, keyword: str) -> "Tagging":
        """For a search that is not saved, and so takes nothing back."""
        keyword = checked_keyword(keyword)
        rows = dict.fromkeys(selection.rows.tolist(), keyword)
        return cls("", keyword, rows, selection.files, lambda rows: rows[:0])

    @classmethod
    def of(cls, search: Search, selection: Selection, keyword: str, is_whole: bool) -> "Tagging":
        """Unless the search `is_whole`, with all its vectors, only a person's no takes it back."""

        def lapsed(rows: Rows) -> Rows:
            refused = [row for row, label in search.labels.items() if label == "irrelevant"]
            judged = np.flatnonzero(search.allowed & is_whole)
            unmatched = np.setdiff1d(rows[np.isin(rows, judged)], search.matches[0])
            return np.union1d(unmatched, rows[np.isin(rows, refused)])

        once = cls.once(selection, keyword)
        doubts = len(selection.rows) - selection.marked, selection.expected_wrong or 0
        return cls(search.record.id, once.asked, once.keywords, once.files, lapsed, *doubts)

    @classmethod
    def of_classes(
        cls, search: Sorting, chosen: Sorted, files: Presence, parent: str, is_whole: bool
    ) -> "Tagging":
        """An image that has moved to another class exchanges its keyword."""
        chosen = chosen[chosen.classes >= 0]
        chosen = chosen[files.keep(chosen.rows)]
        names = ["|".join(filter(None, levels_of(f"{parent}|{name}"))) for name in search.classes]
        pairs = zip(chosen.rows.tolist(), chosen.classes.tolist(), strict=True)

        def lapsed(rows: Rows) -> Rows:
            judged = Sorted.joined([search.given, search.sorted()]) if is_whole else search.given
            return np.intersect1d(rows, judged.rows[judged.classes < 0])

        keywords = {row: names[place] for row, place in pairs if names[place]}
        doubts = int(np.count_nonzero(~chosen.by_person)), float(np.sum(1 - chosen.confidence))
        return cls(search.record.id, parent, keywords, files, lapsed, *doubts)


def checked_keyword(keyword: str) -> str:
    """Return it without the spaces around its levels."""
    if not (keyword.strip() and keyword.isprintable() and len(keyword) <= MAX_TEXT_LENGTH):
        raise InvalidError(f"A keyword is one line of up to {MAX_TEXT_LENGTH} characters.")
    if not all(levels_of(keyword)):
        raise InvalidError("A | goes between a keyword and its parent, as in Animals|dog.")
    return "|".join(levels_of(keyword))
