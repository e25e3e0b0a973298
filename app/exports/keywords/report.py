"""What a run of keywords did, or would do."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from ...errors import IncompleteError
from ...spelling import on_one_line
from ...wording import notes
from .edits import Edit


class SidecarChange(BaseModel):
    path: str = Field(description="The sidecar's.")
    image: str = Field(description="Its image's id.")
    added: list[str]
    removed: list[str]
    created: bool
    deleted: bool = Field(description="morelike made it, and nothing else was ever put in it.")


class LeftAlone(BaseModel):
    path: str
    reason: str


class KeywordReport(BaseModel):
    """The numbers count sidecars, unless they say otherwise."""

    dry_run: bool = False
    keywords: dict[str, int] = Field(default={}, description="Each, with its number of images.")
    predicted: int = Field(default=0, description="Of those images, the ones that nobody marked.")
    expected_wrong: float = 0
    created: int = 0
    merged: int = Field(default=0, description="Were there already, and gained a keyword.")
    taken_back: int = Field(default=0, description="Lost a keyword that morelike had written.")
    unchanged: int = Field(default=0, description="Had the keyword already.")
    changed: int = Field(default=0, description="The files written or deleted.")
    changes: list[SidecarChange] = []
    left_alone_total: int = 0
    left_alone: list[LeftAlone] = []
    not_read: int = Field(default=0, description="Images for which the program reads no sidecar.")
    notice: str | None = Field(default=None, description="Why matches may be lacking.")
    plan: str | None = Field(default=None, description="Send it back to write just this.")

    def leave_alone(self, path: str, reason: str) -> None:
        self.left_alone_total += 1
        self.left_alone.append(LeftAlone(path=path, reason=reason))

    def count(self, edit: Edit, image_id: str) -> None:
        if not edit.changes_file:
            self.unchanged += bool(edit.ensured)
            return
        created = edit.before is None
        self.changed += 1
        self.created += created
        self.merged += bool(edit.added) and not created
        self.taken_back += bool(edit.removed)
        self.changes.append(
            SidecarChange(
                path=edit.new.path,
                image=image_id,
                added=edit.added,
                removed=edit.removed,
                created=created,
                deleted=edit.after is None,
            )
        )


def list_changes(report: KeywordReport) -> Iterator[bytes]:
    for change in report.changes:
        words = [*(f"+{k}" for k in change.added), *(f"-{k}" for k in change.removed)]
        kind = "create" if change.created else "delete" if change.deleted else "edit"
        yield "\t".join([kind, on_one_line(change.path), *words]).encode() + b"\n"


def say_outcome(report: KeywordReport) -> None:
    for each in report.left_alone:
        notes.warning(f"Left out {each.path}: {each.reason}.")
    if report.not_read:
        notes.warning(
            f"Images left out, as Lightroom reads no sidecar for a JPEG, DNG, HEIC or TIFF: "
            f"{report.not_read:,}. ExifTool can put the keyword into those files: see the manual."
        )
    counts = {
        "New": report.created,
        "Merged into": report.merged,
        "Taken back from": report.taken_back,
        "Had it already": report.unchanged,
    }
    changed = "Dry run. Sidecars that would be changed" if report.dry_run else "Sidecars changed"
    details = "".join(f" {words}: {count:,}." for words, count in counts.items() if count)
    notes.info(f"{changed}: {report.changed:,}.{details}")


def require_complete(report: KeywordReport) -> None:
    if lacking := report.left_alone_total + report.not_read:
        if report.dry_run:
            raise IncompleteError(f"Files that would be left out: {lacking:,}.")
        raise IncompleteError(f"Files left out: {lacking:,}. The rest is complete.")
    if report.notice:
        raise IncompleteError(f"Pictures that you have not marked may lack it. {report.notice}")
