"""Writing an export to a file, a folder, the pictures' sidecars or a stream."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import ConflictError, IncompleteError, InvalidError, StorageError
from ..indexing.collection import Collection
from ..scanning.packages import refuse_inside_package
from ..searches.search import Search
from ..wording import notes
from .bundles import Bundle, picture_bundle, training_bundle
from .failures import LeftOut, name_missing
from .folders import fill_folder, require_unused, write_new
from .formats import EVERY_IMAGE, PLACINGS, Format
from .keywords.report import KeywordReport, list_changes, require_complete, say_outcome
from .keywords.runs import KeywordRuns
from .keywords.tagging import Tagging, checked_keyword
from .selection import Selection, say_whose
from .streams import stream_results, stream_taught


@dataclass(frozen=True)
class Destination:
    """Checks itself when it is made, so that a mistake shows before any long work."""

    form: Format
    output: Path | None
    keyword: str | None = None
    relative: bool = False
    stream: Callable[[Iterable[bytes]], None] | None = None  # stands in for `output`
    dry_run: bool = False

    def __post_init__(self) -> None:
        form, output = self.form, self.output
        if output:
            refuse_inside_package(output)
        if self.keyword is not None:
            if form is not Format.XMP:
                raise InvalidError(
                    "--format xmp and --keyword go together. To limit a search, use --has-keyword."
                )
            checked_keyword(self.keyword)
        if self.dry_run and form is not Format.XMP:
            raise InvalidError("--dry-run is for --format xmp.")
        if form is Format.XMP:
            if output:
                raise InvalidError("Sidecars are written beside the pictures. Leave out --output.")
        elif output is None:
            if form in PLACINGS or not self.stream:
                raise InvalidError(f"--format {form} needs --output.")
        elif self.fills_folder:
            with writing(self.output):
                require_unused(output)
        elif os.path.lexists(output):
            raise ConflictError(f"{output} exists already. Nothing is ever overwritten.")

    def write_results(
        self, selection: Selection, collection: Collection, backed: bool = False
    ) -> None:
        if self.form in EVERY_IMAGE:
            raise InvalidError(
                f"--format {self.form} is for a saved search: see `morelike export`."
            )
        if not len(selection.rows):
            notes.warning("No image matches.")
        elif self.form in (*PLACINGS, Format.XMP, Format.ZIP):
            say_whose(selection, backed)
        if self.form is Format.XMP:  # a saved search's go through `service.keywords`
            self.write_keywords(Tagging.of_matches(selection, self.keyword or ""), collection)
            return
        with writing(self.output) as left_out:
            if not (self.fills_folder or self.form is Format.ZIP):  # those name them themselves
                name_missing(selection.missing, left_out)
            if self.fills_folder:
                self.fill(picture_bundle(selection), self.form, collection, left_out)
            else:
                root = None if self.relative else collection.root
                self._write(stream_results(selection, self.form, collection, root, left_out))
            if companions := selection.files.companions:
                notes.info(f"Images: {len(selection.rows):,}. RAW files with them: {companions:,}.")

    def write_keywords(self, tagging: Tagging, collection: Collection) -> None:
        self.report_keywords(KeywordRuns(collection).write(tagging, dry_run=self.dry_run))

    def report_keywords(self, report: KeywordReport) -> None:
        """Name what was left out, and then raise IncompleteError."""
        if self.dry_run:
            self._write(list_changes(report))
        say_outcome(report)
        require_complete(report)

    def write_taught(self, search: Search, collection: Collection) -> None:
        if self.form is Format.TRAINING:
            notes.info("A training set holds only images that you marked, and none of the model's.")
        with writing(self.output) as left_out:
            if self.fills_folder:
                self.fill(training_bundle(search, collection), Format.COPIES, collection, left_out)
            else:
                self._write(stream_taught(search, self.form, collection, left_out))

    def write_file(self, pieces: Iterable[bytes]) -> None:
        with writing(self.output):
            self._write(pieces)

    @property
    def fills_folder(self) -> bool:
        if self.form is Format.TRAINING:
            return self.output is not None and self.output.suffix.lower() != ".zip"
        return self.form in PLACINGS

    def fill(self, bundle: Bundle, form: Format, collection: Collection, left_out: LeftOut) -> None:
        assert self.output is not None
        placed = fill_folder(self.output, bundle, form, collection.pictures, left_out)
        notes.info(f"Files placed in {self.output}: {placed:,}.")

    def _write(self, pieces: Iterable[bytes]) -> None:
        if self.output:
            write_new(self.output, pieces)
            notes.info(f"Wrote {self.output}.")
        elif self.stream:
            self.stream(pieces)


@contextmanager
def writing(output: Path | None) -> Iterator[LeftOut]:
    lacking = 0

    def left_out(path: str, reason: str) -> None:
        nonlocal lacking
        lacking += 1
        notes.warning(f"Left out {path}: {reason}.")

    try:
        yield left_out
    except OSError as error:
        place = output or "the output"
        raise StorageError(f"Cannot write {place}: {error.strerror}.") from error
    if lacking:
        raise IncompleteError(f"Files left out: {lacking:,}. The rest is complete.")
