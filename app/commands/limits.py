"""The options that limit a search to a part of the collection."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InvalidError, parsed
from ..service import limits
from ..service.inputs import read_file
from ..service.opening import Service
from ..settings import Settings

_COORDINATES = re.compile(r"\s*([-+]?\d+\.?\d*)\s*[,\s]\s*([-+]?\d+\.?\d*)\s*")
_AS_IN_A_SCOPE = (
    "taken_from",
    "taken_to",
    "camera",
    "min_rating",
    "detected",
    "within",
    "not_within",
)


def _limit(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Limits", **more)


InFolder = Annotated[str | None, _limit("SUBFOLDER", "Only the images under it.")]
InList = Annotated[Path | None, _limit("FILE", "Only the paths in this file, one on each line.")]
TakenFrom = Annotated[
    str | None, _limit("YYYY-MM-DD", "Taken in or after this day, month or year.")
]
TakenTo = Annotated[str | None, _limit("YYYY-MM-DD", "Taken in or before this day, month or year.")]
Camera = Annotated[str | None, _limit("NAME", "A part of its name. Add #SERIAL for one body.")]
MinRating = Annotated[int | None, _limit("STARS", "0 drops only the rejected.", min=0, max=5)]
HasKeyword = Annotated[str | None, _limit("KEYWORD", "A whole keyword, in any case.")]
Near = Annotated[str | None, _limit("IMAGE|LAT,LON", "Taken near this picture, or this place.")]
Km = Annotated[float | None, _limit("N", "How near. Default: 1.")]
Detected = Annotated[str | None, _limit("CATEGORY", "With a detector's box of it; * for any.")]
Within = Annotated[
    list[str] | None, _limit("SEARCH", "Among a saved search's matches, or SEARCH:CLASS.")
]
NotWithin = Annotated[list[str] | None, _limit("SEARCH", "Not among them. Both may be repeated.")]


def scope_from(options: dict[str, Any], settings: Settings) -> limits.Scope:
    """Take a command's `locals()`, and refuse what is wrong before any indexing."""
    near, listed = options["near"], options["in_list"]
    if options["km"] is not None and near is None:
        raise InvalidError("--km goes with --near.")
    found = _COORDINATES.fullmatch(near or "")
    if near is not None and not found and not os.path.isfile(_picture(near, settings)):
        raise InvalidError(
            f"There is no file {near[:80]!r}. --near takes a picture, or degrees such as 43.4,11.8."
        )
    return parsed(
        limits.Scope,
        folder=options["in_folder"],
        paths=listed and limits.paths_in(read_file(listed, settings)),
        keyword=options["has_keyword"],
        near=found and _around(float(found[1]), float(found[2]), options["km"]),
        **{name: options[name] for name in _AS_IN_A_SCOPE},
    )


def with_place(
    scope: limits.Scope, near: str | None, km: float | None, service: Service
) -> limits.Scope:
    """A picture's place is known only once the collection is open."""
    if near is None or scope.near:
        return scope
    place = service.limits.place_of(_picture(near, service.settings))
    return scope.model_copy(update={"near": _around(place.latitude, place.longitude, km)})


def _picture(path: str, settings: Settings) -> Path:
    """As the system takes it, or else under the folder of pictures."""
    return Path(path) if os.path.lexists(path) else (settings.folder or Path()) / path


def _around(latitude: float, longitude: float, km: float | None) -> limits.Near:
    reach = {} if km is None else {"km": km}
    return parsed(limits.Near, latitude=latitude, longitude=longitude, **reach)
