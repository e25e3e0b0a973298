"""Copies of one picture that would teach a training set two classes."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from ..paths import folder_of
from ..searches.classes import NONE_OF_THESE
from ..searches.search import Search
from ..spelling import on_one_line
from .classes import Classes
from .duplicates import Group

_NAMED = 5


def filed_under_several(search: Search, groups: Sequence[Group]) -> dict[int, str]:
    """Return the unmarked images whose identical files lie in different classes' folders."""
    if (classes := search.record.classes) is None:
        return {}
    found = {}
    for row, files in groupby((file for group in groups for file in group), lambda file: file.row):
        paths = [file.path for file in files if file.path.startswith(search.scope.prefix)]
        each = (set(map(classes.find, folder_of(path).split("/"))) - {None} for path in paths)
        named = list(filter(None, each))
        if named and not set.intersection(*named) and search.labels.get(row, "skip") == "skip":
            found[row] = " and ".join(map(on_one_line, sorted(paths)))
    return found


def copies_that_differ(exported: Classes, groups: Sequence[Group]) -> list[str]:
    """Name each group of edited copies that goes out under several classes."""
    names = [*exported.names, NONE_OF_THESE]
    some = exported.of[np.isin(exported.of.rows, [file.row for group in groups for file in group])]
    class_of = dict(zip(some.rows.tolist(), some.classes.tolist(), strict=True))
    found = []
    for group in groups:
        paths = {class_of[file.row]: file.path for file in group[::-1] if file.row in class_of}
        if len(paths) > 1:
            said = (f"{on_one_line(path)} (“{names[place]}”)" for place, path in paths.items())
            found.append(" and ".join(sorted(said)))
    return found


def naming(what: str, cases: Sequence[str]) -> list[str]:
    """A warning, if there are any."""
    more = "; …" if len(cases) > _NAMED else "."
    return [f"{what}: {len(cases):,}. {'; '.join(cases[:_NAMED])}{more}"] if cases else []
