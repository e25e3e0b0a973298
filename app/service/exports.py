"""Taking a search away."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ..errors import ConflictError, IncompleteError, InvalidError
from ..exports.class_exports import say_whose_classes, select_classes, stream_classes, write_classes
from ..exports.concept_file import SavedConcept, read_concept
from ..exports.counts import Counts, count_exports
from ..exports.destination import Destination
from ..exports.formats import EVERY_IMAGE, TAUGHT, Format, format_for
from ..exports.keywords.tagging import Tagging
from ..exports.selection import Select, select_from
from ..exports.sorter_file import SavedSorter
from ..exports.streams import stream_results, stream_taught
from ..searches.one_off import one_off_search
from ..searches.scopes import ResolvedScope
from ..searches.search import Search
from ..searches.settings import Label, Scope, SearchSettings
from ..validation import parsed
from ..wording import notes
from .keywords import Keywording, NewKeywords
from .limits import say_what_is_left
from .shapes import EVERY, Image, Proposed, UseCases

__all__ = [
    "EVERY_IMAGE",
    "TAUGHT",
    "Counts",
    "Destination",
    "Exporting",
    "Format",
    "HowMany",
    "SavedSorter",
    "Select",
    "format_for",
    "read_concept",
]

HowMany = Annotated[int | None, Field(ge=1, le=EVERY, description="How many, for `top`.")]


class Match(Image):
    score: float | None  # None if it has a label, but no vectors yet
    chance: float
    label: Label | None
    box: Proposed


class Exporting(UseCases):
    def get_counts(self, search_id: str, k: HowMany = None) -> Counts:
        """Exactly how many images each export would hold now, and the matches that are gone."""
        search = self._searches.open(search_id)
        backed = search.classes is None and self._searches.audits.backs(search)
        return count_exports(search, self._collection, k, backed)

    def list_matches(self, search_id: str) -> list[Match]:
        """The images of the default export, the best first."""
        selection = select_from(self._searches.open(search_id), self._collection, "matches")
        return [
            Match.of(f.image, score=f.score, chance=f.chance, label=f.label, box=box)
            for f, box in selection.with_boxes()
        ]

    def stream(
        self,
        search_id: str,
        form: Format,
        select: Select | None = None,
        k: int | None = None,
        class_name: str | None = None,
    ) -> tuple[str, Iterator[bytes]]:
        """Return the search's title, and one file."""
        search, collection = self._searches.open(search_id), self._collection
        select = _selection(form, select, k)
        if classes := select_classes(search, collection, form, select, class_name):
            return search.settings.title, stream_classes(classes, form, collection)
        if form in TAUGHT:
            return search.settings.title, stream_taught(search, form, collection)
        selection = select_from(search, collection, select, k or 0)
        return search.settings.title, stream_results(selection, form, collection)

    def write(
        self,
        search_id: str,
        to: Destination,
        top: int | None,
        marked: bool,
        class_name: str | None = None,
    ) -> None:
        """Raises IncompleteError after writing, if the export lacks anything."""
        if top and marked:
            raise InvalidError("Choose the top ones or the marked ones, not both.")
        if to.form is Format.XMP:
            if class_name is not None:
                raise InvalidError("Keywords are written for every class.")
            wanted = parsed(
                NewKeywords, keyword=to.keyword or "", top=top, marked=marked, dry_run=to.dry_run
            )
            keywording = Keywording(self._searches)
            to.report_keywords(keywording.write_keywords(search_id, wanted, aloud=True))
            return
        select = _selection(to.form, "marked" if marked else None, top)
        search, collection = self._searches.open(search_id), self._collection
        only_labels = marked or to.form in (Format.LABELS, Format.TRAINING)
        shortfall = None if only_labels else self._searches.shortfall(search)
        if shortfall and (to.form is Format.CONCEPT or (top and not search.round.concept.trained)):
            raise ConflictError(shortfall)
        if classes := select_classes(search, collection, to.form, select, class_name):
            write_classes(classes, to, collection)
        elif to.form in TAUGHT:
            to.write_taught(search, collection)
        else:
            selection = select_from(search, collection, select, top or 0)
            _warn_if_absent(search)
            backed = select == "matches" and self._searches.audits.backs(search)
            to.write_results(selection, collection, backed)
        if shortfall:
            raise IncompleteError.of_matches(shortfall)

    def write_most_like(
        self, pictures: list[Path], settings: SearchSettings, to: Destination, top: int
    ) -> None:
        """Search once, and keep nothing."""
        search = one_off_search(
            self._collection, pictures, settings, self._resolved_aloud(settings.scope)
        )
        _warn_if_absent(search)
        to.write_results(select_from(search, self._collection, "top", top), self._collection)

    def check_concept(self, saved: SavedConcept | SavedSorter) -> None:
        saved.check_model(self._collection)

    def write_concept_matches(
        self, saved: SavedConcept | SavedSorter, scope: Scope, to: Destination, top: int | None
    ) -> None:
        collection, within = self._collection, self._resolved_aloud(scope)
        if isinstance(saved, SavedConcept):
            to.write_results(saved.apply(collection, within, top), collection)
        elif to.form is Format.XMP:
            say_whose_classes(classes := saved.apply(collection, within))
            to.write_keywords(Tagging.of_classes(classes, to.keyword), collection)
        else:
            write_classes(saved.apply(collection, within), to, collection)

    def stream_applied(self, data: bytes, scope: Scope | None, form: Format) -> Iterator[bytes]:
        """A concept file's matches in this collection, or a sorter's table of every image."""
        saved, collection = read_concept(data), self._collection
        self.check_concept(saved)
        if shortfall := collection.shortfall(collection.snapshots.current()):
            raise ConflictError(shortfall)
        within = self._resolved(scope)
        if isinstance(saved, SavedConcept):
            return stream_results(saved.apply(collection, within), form, collection)
        return stream_classes(saved.apply(collection, within), form, collection)

    def _resolved(self, scope: Scope | None) -> ResolvedScope:
        return self._searches.scopes.resolve(self._searches.scopes.checked(scope))

    def _resolved_aloud(self, scope: Scope | None) -> ResolvedScope:
        resolved = self._resolved(scope)
        say_what_is_left(resolved, self._collection.snapshots.current().usable)
        return resolved


def _warn_if_absent(search: Search) -> None:
    if search.round.calibrated.absent:
        notes.warning("No picture seems to be mainly of what the phrase says.")


def _selection(form: Format, select: Select | None, k: int | None) -> Select:
    if form in TAUGHT and (select or k):
        raise InvalidError(f"The format {form} holds every label, and takes no selection.")
    select = select or ("top" if k else "matches")
    if (select == "top") != (k is not None):
        raise InvalidError("select=top needs k, and k goes with select=top only.")
    return select
