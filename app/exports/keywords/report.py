"""What a run of keywords did, or would do."""

from pydantic import BaseModel, Field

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
    created: int = 0
    merged: int = Field(default=0, description="Were there already, and gained a keyword.")
    taken_back: int = Field(default=0, description="Lost a keyword that morelike had written.")
    unchanged: int = Field(default=0, description="Had the keyword already.")
    changed: int = Field(default=0, description="The files written or deleted.")
    changes: list[SidecarChange] = []
    left_alone_total: int = 0
    left_alone: list[LeftAlone] = []
    not_read: int = Field(default=0, description="Images for which the program reads no sidecar.")
    plan: str | None = Field(default=None, description="Send it back to write just this.")

    def leave_alone(self, path: str, reason: str) -> None:
        self.left_alone_total += 1
        self.left_alone.append(LeftAlone(path=path, reason=reason))

    def count(self, edit: Edit, image_id: str) -> None:
        if not edit.changes_file:
            self.unchanged += bool(edit.new.claims)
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
