"""What is recorded about a picture: when, where, by which camera, and what people made of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, TypeVar

from ..constants import MAX_KEYWORDS, MAX_TEXT_LENGTH
from ..paths import folded
from ..tables import as_text

# Raise it when any reader learns something. Every image is then read again, but not decoded.
VERSION = 2

_T = TypeVar("_T")
_MOMENT = re.compile(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Place:
    latitude: float
    longitude: float


@dataclass(frozen=True)
class Details:
    taken_at: str | None = None  # "2024-05-01T13:45:10", by the camera's clock
    camera: str | None = None
    camera_serial: str | None = None
    rating: int | None = None  # from 0 to 5, or -1 for rejected
    keywords: tuple[str, ...] | None = None  # an empty tuple says that there are none
    hierarchies: tuple[tuple[str, ...], ...] = ()  # such as ("Places", "Paris")
    caption: str | None = None
    place: Place | None = None


def first_known(sources: Sequence[Details]) -> Details:
    """Each detail from the first source that has it."""
    tagged = next((each for each in sources if each.keywords is not None), Details())
    names = ("taken_at", "camera", "camera_serial", "rating", "caption", "place")
    known: dict[str, Any] = {n: first(getattr(each, n) for each in sources) for n in names}
    return Details(**known, keywords=tagged.keywords, hierarchies=tagged.hierarchies)


def all_keywords(sources: Sequence[Details]) -> Details:
    """The keywords of all the sources together, and nothing else."""
    tagged = [each for each in sources if each.keywords is not None]
    return Details(
        keywords=keywords_of(k for each in tagged for k in each.keywords or ()) if tagged else None,
        hierarchies=tuple(dict.fromkeys(h for each in tagged for h in each.hierarchies)),
    )


def first(values: Iterable[_T | None]) -> _T | None:
    return next((value for value in values if value is not None), None)


def text_of(value: object) -> str | None:
    """Cameras pad with spaces and zeros, and say nothing of the encoding."""
    if isinstance(value, bytes):
        value = value.partition(b"\0")[0]
        value = value.decode() if value.isascii() else as_text(value)
    return _UNPRINTABLE.sub("", value).strip() or None if isinstance(value, str) else None


def line_of(value: object) -> str | None:
    return " ".join((text_of(value) or "").split())[:MAX_TEXT_LENGTH] or None


def keywords_of(values: Iterable[object]) -> tuple[str, ...]:
    unique: dict[str, str] = {}
    for keyword in filter(None, map(line_of, values)):
        unique.setdefault(folded(keyword), keyword)
    return tuple(unique.values())[:MAX_KEYWORDS]


def camera_of(make: object, model: object) -> str | None:
    """The maker is named once: NIKON CORPORATION's NIKON D70 is just that."""
    maker, name = line_of(make), line_of(model)
    if not (maker and name):
        return maker or name
    words = maker.casefold().split()
    repeats = name.casefold().startswith(words[0]) or name.casefold().split()[0] in words
    return name if repeats else f"{maker} {name}"


def serial_of(value: object) -> str | None:
    serial = (line_of(value) or "").lstrip("#")
    return serial if serial.strip("0") else None


def moment_of(value: object) -> str | None:
    """A time zone is dropped: what counts is the time on the clock there."""
    found = _MOMENT.match(text_of(value) or "")
    return moment_at(*map(int, found.groups("0"))) if found else None


def with_time(moment: str | None, other: str | None) -> str | None:
    """Some programs copy only the day into XMP. The `other` may have that day's time."""
    return other if other and moment == f"{other[:10]}T00:00:00" else moment


def moment_at(year: int, month: int, day: int, hour: int, minute: int, second: int) -> str | None:
    try:
        return datetime(year, month, day, hour, minute, second).isoformat()
    except ValueError:  # a camera whose clock was never set writes zeros
        return None


def moment_since_1970(seconds: Any) -> str | None:
    try:
        return (
            (datetime(1970, 1, 1) + timedelta(seconds=int(seconds))).isoformat()
            if int(seconds)
            else None
        )
    except (TypeError, ValueError, OverflowError):
        return None


def rating_of(value: Any) -> int | None:
    try:
        stars = float(value)
    except (TypeError, ValueError):
        return None
    return int(stars) if -1 <= stars <= 5 else None


def place_of(latitude: Any, longitude: Any) -> Place | None:
    """Zero and zero is what a receiver without a signal writes."""
    try:
        north, east = float(latitude), float(longitude)
    except (TypeError, ValueError, OverflowError):
        return None
    return Place(north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


def degrees_of(numbers: Iterable[Any], side: str | None) -> float | None:
    """From degrees, minutes and seconds, or the first of them. Unknown seconds are 0/0."""
    try:
        degrees, *finer = map(float, numbers)
    except (TypeError, ValueError):
        return None
    size = abs(degrees) + sum(n / unit for n, unit in zip(finer, (60, 3600), strict=False) if n > 0)
    return -size if degrees < 0 or (side or "").upper().startswith(("S", "W")) else size
