"""The classes of a search that sorts, and the ways in which a person changes them."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import filterfalse
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from ..constants import MAX_CLASS_NAME_LENGTH, MAX_CLASSES
from ..errors import InvalidError, TooLargeError
from .settings import Input

NONE_OF_THESE = "none of these"  # always there, so whoever gives it as a name means that

_QUOTED = 3
_ON_A_LINE = re.compile(r'\s*"([^"]+)"\s*(?=[,\t]|$)|([^,\t]+)')


def is_none(name: str | None) -> bool:
    return name is not None and _spaced(name).casefold().strip("()") == NONE_OF_THESE


def _spaced(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", " ").split())


@lru_cache(MAX_CLASSES)
def tidy_name(name: str) -> str:
    """One spelling for names that look the same."""
    name = _spaced(name)
    if not name:
        raise ValueError("a class needs a name")
    if len(name) > MAX_CLASS_NAME_LENGTH:
        raise ValueError(f"a class's name may have up to {MAX_CLASS_NAME_LENGTH} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("a class's name cannot hold control characters")
    return name


def names_in(*lists: str) -> list[str]:
    """Read lists as people type them, by the rule that the page has in `names.js`.

    A name is on each line or, on a single line, between commas, where quotes keep one whole.
    """
    names: list[str] = []
    for text in lists:
        lines = re.split(r"[\r\n]+", text.strip())
        names += lines if len(lines) > 1 else map("".join, _ON_A_LINE.findall(lines[0]))
    return [name for name in names if name.strip()]


ClassName = Annotated[
    str, StringConstraints(max_length=4 * MAX_CLASS_NAME_LENGTH), AfterValidator(tidy_name)
]
ClassNames = Annotated[list[ClassName], Field(max_length=MAX_CLASSES, fail_fast=True)]
_Pairs = Annotated[dict[ClassName, ClassName], Field(max_length=MAX_CLASSES)]
Moves = dict[str, str | None]  # the class that another's labels go to; None takes them off


class ClassChange(Input):
    """They are made in this order."""

    rename: _Pairs = Field(default={}, description="From each old name to a new one.")
    add: ClassNames = Field(
        default=[], description="Those that are there already stay as they are."
    )
    merge: _Pairs = Field(default={}, description="From each class to the one that takes it in.")
    remove: ClassNames = Field(default=[], description="Their images lose their labels.")


class Classes(BaseModel, frozen=True):
    """Names that differ only in case are one name."""

    names: tuple[str, ...] = ()
    # From each former name, so that a late label still finds its class.
    renamed: dict[str, str] = {}
    change: str = ""  # what made this list from the one before: "the adding of “fox”"

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def find(self, name: str) -> str | None:
        return self._by_spelling.get(_spaced(name).casefold())

    def require(self, name: str) -> str:
        """Return the class that has this name, or last had it."""
        if found := self.find(name):
            return found
        near = get_close_matches(name, self.names, 1)
        hint = f"Did you mean {near[0]!r}?" if near else "Check the name, or add it."
        raise InvalidError(f"This search has no class {name!r}. {hint}")

    def meant_by(self, name: str) -> str:
        """As `require`, or else NONE_OF_THESE."""
        return NONE_OF_THESE if is_none(name) else self.require(name)

    def including(self, names: Iterable[str]) -> Self:
        """Add those names that no class has, or had."""
        return self.changed(
            ClassChange.model_construct(add=[n for n in names if not self.find(n)])
        )[0]

    def changed(self, change: ClassChange) -> tuple[Self, Moves]:
        renames = {self.require(old): new for old, new in change.rename.items()}
        renames = {old: new for old, new in renames.items() if old != new}
        names: dict[str, str] = {}
        for name in (renames.get(old, old) for old in self.names):
            if name.casefold() in names:
                raise InvalidError(f"There is a class {name!r} already. Merge the two instead.")
            names[name.casefold()] = name
        count = len(names)
        if any(map(is_none, renames.values())):
            raise InvalidError("“None of these” is always there, and cannot be a class's name.")
        for name in filterfalse(is_none, change.add):
            names.setdefault(name.casefold(), name)
        added = list(names.values())[count:]
        so_far = self._with(names.values(), dict(renames))
        merges = {so_far.require(old): so_far.require(new) for old, new in change.merge.items()}
        gone: Moves = {old: new for old, new in merges.items() if old != new}
        removed = [so_far.require(name) for name in change.remove]
        if twice := next((n for n in removed if n in gone), None) or next(
            (n for n in gone.values() if n in gone or n in removed), None
        ):
            raise InvalidError(f"The class {twice!r} is changed twice. Take one step at a time.")
        steps = [
            _step("renaming", [f"“{old}” to “{new}”" for old, new in renames.items()]),
            _step("adding", [f"“{name}”" for name in added]),
            _step("merging", [f"“{old}” into “{new}”" for old, new in gone.items()]),
            _step("removing", [f"“{name}”" for name in removed]),
        ]
        gone |= dict.fromkeys(removed)
        kept = [name for name in so_far.names if name not in gone]
        if len(kept) > MAX_CLASSES:
            raise TooLargeError(f"A search may have up to {MAX_CLASSES:,} classes.")
        if not any(steps):
            return self, {}
        moves = {old: gone.get(new := renames.get(old, old), new) for old in self.names}
        moves = {old: new for old, new in moves.items() if old != new}
        return self._with(kept, moves, " and ".join(filter(None, steps))), moves

    def _with(self, names: Iterable[str], moves: Moves, change: str = "") -> Self:
        names = tuple(names)
        taken = {name.casefold() for name in names}
        former = {old: moves.get(new, new) for old, new in self.renamed.items()} | moves
        renamed = {old: new for old, new in former.items() if new and old.casefold() not in taken}
        return type(self)(names=names, renamed=renamed, change=change)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        pairs = [*self.renamed.items(), *zip(self.names, self.names, strict=True)]
        return {spelling.casefold(): name for spelling, name in pairs}


def _step(verb: str, what: list[str]) -> str:
    listed = ", ".join(what) if len(what) <= _QUOTED else f"{len(what):,} classes"
    return f"the {verb} of {listed}" if what else ""
