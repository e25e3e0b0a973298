"""Files that a person names: a picture, a table or a concept."""

from pathlib import Path

from ..errors import InvalidError, TooLargeError
from ..settings import Settings


def read_file(path: Path, settings: Settings, setting: str = "max_upload_mb") -> bytes:
    megabytes = getattr(settings, setting)
    limit = int(megabytes * 1e6)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InvalidError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise TooLargeError(
            f"{path} is over the limit of {megabytes:g} MB (MORELIKE_{setting.upper()})."
        )
    return data
