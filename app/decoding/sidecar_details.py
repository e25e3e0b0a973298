"""An image's details from all its files and their sidecars, and which of them wins."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..constants import MAX_TAKEOUT_BYTES, MAX_XMP_MB
from ..errors import UnreadableError
from ..tables import as_text
from .details import (
    Details,
    all_keywords,
    first,
    first_known,
    moment_since_1970,
    place_of,
    text_of,
    with_time,
)
from .files import InaccessibleError, open_file
from .own_details import read_details
from .xmp import xmp_properties
from .xmp_details import from_properties

_ZONE_STEP, _FURTHEST_ZONE = 15 * 60, 14 * 3600


@dataclass(frozen=True)
class Source:
    picture: Path
    sidecars: Sequence[Path]  # the first wins


@dataclass(frozen=True)
class Gathered:
    details: Details
    file_time: str | None  # what the main file itself says
    whole: bool = True  # no sidecar was out of reach


def gather(sources: Sequence[Source]) -> Gathered:
    """The main file comes first. Raises UnreadableError if a picture is out of reach."""
    own = []
    for source in sources:
        with open_file(source.picture) as file:
            own.append(read_details(file))
    return with_sidecars(sources, own)


def with_sidecars(sources: Sequence[Source], own: Sequence[Details]) -> Gathered:
    """For when the pictures' `own` details were read already."""
    edits, merged, whole = list[Details](), list[Details](), True
    for source, its_own in zip(sources, own, strict=True):
        beside = []
        for sidecar in source.sidecars:
            try:
                beside.append(_from_sidecar(sidecar, source.picture, its_own))
            except UnreadableError as error:
                whole &= not isinstance(error, InaccessibleError)
        edits += beside
        merged.append(first_known([all_keywords(beside), *beside, its_own]))
    # People rate and tag one file of a RAW and JPEG pair, and leave the other as it was.
    # Stars given in the camera are in both, and a sidecar that changes them does so for both.
    stars = [(before.rating, now.rating) for before, now in zip(own, merged, strict=True)]
    changed = {(before, before) for before, now in stars if before != now}
    ratings = [now for before, now in stars if now and (before, now) not in changed]
    shared = replace(all_keywords(merged), rating=max(ratings, default=None))
    return Gathered(first_known([shared, *edits, *own]), own[0].taken_at, whole)


def _from_sidecar(sidecar: Path, picture: Path, own: Details) -> Details:
    with open_file(sidecar) as file:
        if sidecar.suffix.lower() == ".json":
            return _from_takeout(file.read(MAX_TAKEOUT_BYTES), own.taken_at)
        properties = xmp_properties(file.read(MAX_XMP_MB * 10**6))
    # Lightroom's IMG_1.xmp says which IMG_1 it is for.
    meant = first(properties.get("photoshop:SidecarForExtension", ()))
    if meant and sidecar.stem == picture.stem and picture.suffix[1:].lower() != meant.lower():
        return Details()
    found = from_properties(properties)
    return replace(found, taken_at=with_time(found.taken_at, own.taken_at))


def _from_takeout(data: bytes, own_time: str | None) -> Details:
    """Any other JSON file, such as a data set's annotations, says nothing."""
    with suppress(ValueError, RecursionError, AttributeError):
        record = json.loads(data.decode() if data.isascii() else as_text(data))
        if record.keys() & {"photoTakenTime", "geoData", "geoDataExif"}:
            time = moment_since_1970((record.get("photoTakenTime") or {}).get("timestamp"))
            places = (record.get(name) or {} for name in ("geoData", "geoDataExif"))
            return Details(
                taken_at=own_time if time and own_time and _same_instant(time, own_time) else time,
                caption=text_of(record.get("description")),
                place=first(place_of(p.get("latitude"), p.get("longitude")) for p in places),
            )
    return Details()


def _same_instant(universal: str, local: str) -> bool:
    """Google's time is in UTC. If it only restates the camera's, that is the one to show."""
    apart = abs(datetime.fromisoformat(universal) - datetime.fromisoformat(local)).total_seconds()
    return apart <= _FURTHEST_ZONE and (apart + 1) % _ZONE_STEP <= 2
