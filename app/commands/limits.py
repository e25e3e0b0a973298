"""The options that limit a search to a part of the collection."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InvalidError
from ..service import limits
from ..service.inputs import read_file
from ..service.opening import Service
from ..settings import Settings
from ..validation import parsed

_COORDINATES = re.compile(r"\s*([-+]?\d+\.?\d*)\s*[,\s]\s*([-+]?\d+\.?\d*)\s*")


def _limit(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Limits", **more)


@dataclass(frozen=True)
class LimitOptions:
    in_folder: Annotated[str | None, _limit("SUBFOLDER", "Only the images under it.")] = None
    in_list: Annotated[
        Path | None, _limit("FILE", "Only the paths in this file, one on each line.")
    ] = None
    taken_from: Annotated[
        str | None, _limit("YYYY-MM-DD", "Taken in or after this day, month or year.")
    ] = None
    taken_to: Annotated[
        str | None, _limit("YYYY-MM-DD", "Taken in or before this day, month or year.")
    ] = None
    camera: Annotated[
        str | None, _limit("NAME", "A part of its name. Add #SERIAL for one body.")
    ] = None
    min_rating: Annotated[
        int | None, _limit("STARS", "0 drops only the rejected.", min=0, max=5)
    ] = None
    has_keyword: Annotated[str | None, _limit("KEYWORD", "A whole keyword, in any case.")] = None
    near: Annotated[
        str | None, _limit("IMAGE|LAT,LON", "Taken near this picture, or this place.")
    ] = None
    km: Annotated[float | None, _limit("N", "How near. Default: 1.")] = None
    detected: Annotated[
        str | None, _limit("CATEGORY", "With a detector's box of it; * for any.")
    ] = None
    within: Annotated[
        list[str] | None, _limit("SEARCH", "Among a saved search's matches, or SEARCH:CLASS.")
    ] = None
    not_within: Annotated[
        list[str] | None, _limit("SEARCH", "Not among them. Both may be repeated.")
    ] = None

    def checked(self, settings: Settings) -> Callable[[Service], limits.Scope]:
        """Refuse what is wrong before any indexing. A picture's place is known only after it."""
        near = self.near
        if self.km is not None and near is None:
            raise InvalidError("--km goes with --near.")
        degrees = _COORDINATES.fullmatch(near or "")
        picture = None if near is None or degrees else _picture(near, settings)
        scope = parsed(
            limits.Scope,
            folder=self.in_folder,
            paths=self.in_list and limits.paths_in(read_file(self.in_list, settings)),
            taken_from=self.taken_from,
            taken_to=self.taken_to,
            camera=self.camera,
            min_rating=self.min_rating,
            keyword=self.has_keyword,
            near=degrees and self._around(float(degrees[1]), float(degrees[2])),
            detected=self.detected,
            within=self.within,
            not_within=self.not_within,
        )

        def scope_in(service: Service) -> limits.Scope:
            if picture is None:
                return scope
            place = service.limits.place_of(picture)
            return scope.model_copy(update={"near": self._around(place.latitude, place.longitude)})

        return scope_in

    def _around(self, latitude: float, longitude: float) -> limits.Near:
        reach = {} if self.km is None else {"km": self.km}
        return parsed(limits.Near, latitude=latitude, longitude=longitude, **reach)


def takes_limits(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each of the `LimitOptions` in place of a command's first parameter."""
    shared = inspect.signature(LimitOptions).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(**options: Any) -> None:
        command(LimitOptions(**{name: options.pop(name) for name in shared}), **options)

    vars(run)["__signature__"] = inspect.Signature([*own, *shared.values()])
    return run


def _picture(path: str, settings: Settings) -> Path:
    """As the system takes it, or else under the folder of pictures."""
    picture = Path(path) if os.path.lexists(path) else (settings.folder or Path()) / path
    if not os.path.isfile(picture):
        raise InvalidError(
            f"There is no file {path[:80]!r}. --near takes a picture, or degrees such as 43.4,11.8."
        )
    return picture
