"""Files and text that a command is given."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from ..errors import InvalidError, TooLargeError, describe_faults

if TYPE_CHECKING:
    from ..searches.settings import SearchSettings


def read_file(path: Path, megabytes: float, setting: str) -> bytes:
    """`setting` names the limit, for the person who meets it."""
    limit = int(megabytes * 1e6)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise TooLargeError(f"{path} is over the limit of {megabytes:g} MB ({setting}).")
    return data


def choices_from(**given: object) -> "SearchSettings":
    from ..searches.settings import SearchSettings

    try:
        return SearchSettings.model_validate(given)
    except ValidationError as error:
        raise InvalidError(describe_faults(error.errors())) from None
