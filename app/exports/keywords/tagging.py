"""Which images a run gives which keyword, and from which it may take one back."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...constants import MAX_TEXT_LENGTH
from ...errors import InvalidError
from ...learning.sorting.verdicts import Sorted
from ...searches.search import Search
from ...searches.sorting import Sorting
from ..classes import Classes
from ..presence import Presence
from ..selection import Selection
from .merging import levels_of
from .records import EVERY_SEARCH

_NOT_ON_A_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Tagging:
    search: str  # empty for one that is not saved
    asked: str
    keywords: Mapping[int, str]  # by row
    files: Presence
    predicted: int  # how many of them nobody marked
    expected_wrong: float
    # Of other rows, each with the keyword that this search gave it: those that no longer match.
    lapsed: Callable[[Mapping[int, str]], list[int]] = lambda _: []

    @classmethod
    def of_matches(cls, selection: Selection, keyword: str) -> "Tagging":
        keyword = checked_keyword(keyword)
        rows, wrong = dict.fromkeys(selection.rows.tolist(), keyword), selection.expected_wrong
        return cls("", keyword, rows, selection.files, len(rows) - selection.marked, wrong or 0)

    @classmethod
    def of_classes(cls, classes: Classes, parent: str | None) -> "Tagging":
        parent, classes = (
            checked_keyword(parent) if parent else "",
            classes.only(classes.of.classes >= 0),
        )
        predicted = int(np.count_nonzero(~classes.of.by_person))
        keywords = _class_keywords(classes.names, classes.of, parent)
        return cls("", parent, keywords, classes.files, predicted, classes.expected_wrong)

    @classmethod
    def taking_back(cls, keyword: str, files: Presence) -> "Tagging":
        """No image gets the keyword, and every one that morelike gave it loses it."""
        return cls(EVERY_SEARCH, checked_keyword(keyword), {}, files, 0, 0, lapsed=list)

    def by(self, search: Search, is_whole: bool) -> "Tagging":
        """Only a saved search takes a keyword back.

        Unless it `is_whole`, with all of its vectors, it does so only on a person's word.
        """

        def no_longer_matching(had: Mapping[int, str]) -> list[int]:
            rows = np.intersect1d(list(had), np.flatnonzero(search.allowed & is_whole))
            refused = [row for row in had if search.labels.get(row) == "irrelevant"]
            return [*refused, *np.setdiff1d(rows, search.matches[0]).tolist()]

        def in_another_class(had: Mapping[int, str]) -> list[int]:
            assert isinstance(search, Sorting)
            judged = Sorted.joined([search.given, search.sorted()]) if is_whole else search.given
            judged = judged[np.isin(judged.rows, list(had))]
            now = _class_keywords(search.classes, judged[judged.classes >= 0], self.asked)
            return [row for row in judged.rows.tolist() if now.get(row) != had[row]]

        lapsed = in_another_class if isinstance(search, Sorting) else no_longer_matching
        return replace(self, search=search.record.id, lapsed=lapsed)


def _class_keywords(names: Sequence[str], known: Sorted, parent: str) -> dict[int, str]:
    nested = (unicodedata.normalize("NFC", f"{parent}|{name}") for name in names)
    keywords = ["|".join(filter(None, levels_of(each))) for each in nested]
    pairs = zip(known.rows.tolist(), known.classes.tolist(), strict=True)
    return {row: keywords[place] for row, place in pairs if keywords[place]}


def checked_keyword(keyword: str) -> str:
    """Return it without the spaces around its levels."""
    if not keyword.strip() or _NOT_ON_A_LINE.search(keyword) or len(keyword) > MAX_TEXT_LENGTH:
        raise InvalidError(f"A keyword is one line of up to {MAX_TEXT_LENGTH} characters.")
    if not all(levels_of(keyword)):
        raise InvalidError("A | goes between a keyword and its parent, as in Animals|dog.")
    return "|".join(levels_of(unicodedata.normalize("NFC", keyword)))
