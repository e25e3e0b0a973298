"""Which files beside a picture speak about it: XMP sidecars, and Google Takeout's JSON."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..decoding.kinds import kind_of
from ..paths import folded

_ENDINGS = (".xmp", ".XMP", ".Xmp")
_SUPPLEMENT = "supplemental-metadata"
_NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
_TAKEOUT_LENGTHS = (46, 47)  # at which it cuts a name, before the number and ".json"
_SHORT_ENDING = re.compile(r"-[^\W\d]{0,9}\Z")
_EDITED = re.compile(
    r"-(edi(t|te|ted)?|effects|smile|mix|bearbeitet|bewerkt|editado|ha editado|editat|edytowan[ey]|"
    r"modifié|modificato|redigerad|redigeret|redigert|muokattu|upraveno|измененный|編集済み|수정됨)\Z",
    re.IGNORECASE,
)


def is_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".json"))


def xmp_names(name: str) -> list[str]:
    """IMG_1.CR2.xmp, as darktable and digiKam name it, before Lightroom's IMG_1.xmp."""
    stems = dict.fromkeys((name, stem_of(name)))
    return [stem + ending for stem in stems for ending in _ENDINGS]


def xmp_sidecars(picture: Path) -> list[Path]:
    """Those that exist, each once even where names ignore case. The first wins."""
    found: dict[str, Path] = {}
    for name in xmp_names(picture.name):
        if os.path.lexists(sidecar := picture.with_name(name)):
            found.setdefault(sidecar.stem, sidecar)
    return list(found.values())


class SidecarNames:
    """One folder's, so that pictures are given their sidecars without asking the disk."""

    def __init__(self, names: Iterable[str], pictures: Iterable[str]) -> None:
        self._raws = {stem_of(name) for name in pictures if kind_of(name) == "raw"}
        self._names = set(names)
        records = sorted(name for name in self._names if name.lower().endswith(".json"))
        self._takeout = {_takeout_key(name): name for name in records}

    def of(self, picture: str) -> list[str]:
        """The first wins."""
        found = [name for name in xmp_names(picture) if name in self._names]
        if stem_of(picture) in self._raws and kind_of(picture) != "raw":
            # IMG_1.xmp is the RAW's. Its JPEG is the same image anyway, and IMG_1.tif is not.
            found = [name for name in found if stem_of(name) == picture]
        if self._takeout:
            records = (self._takeout.get(key) for key in _takeout_keys(picture))
            found += filter(None, [next(filter(None, records), None)])
        return found


def stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def _takeout_key(record: str) -> tuple[str, str]:
    """`IMG.jpg.supplemental-met(1).json` is for the picture that was `IMG.jpg`, number `(1)`."""
    name, number = _without_number(folded(record[: -len(".json")]))
    before, dot, last = name.rpartition(".")
    name = before if dot and _SUPPLEMENT.startswith(last) else name
    return re.sub(r"\.\Z", "_", name), number  # as the picture's own name has it


def _takeout_keys(picture: str) -> Iterator[tuple[str, str]]:
    """The likeliest first. `IMG(1).jpg` and `IMG-edited(1).jpg` were both `IMG.jpg`."""
    whole, ending = os.path.splitext(unicodedata.normalize("NFC", picture))
    plain, number = _without_number(whole)
    tried = [(whole, ""), (plain, number), (_EDITED.sub("", whole), "")]
    tried.append((_EDITED.sub("", plain), number))
    if _cut(plain, _TAKEOUT_LENGTHS[0]) != plain:  # "-edited" was cut short, or is only a number
        tried += [(_SHORT_ENDING.sub("", plain), number), (plain, "")]
    for stem, suffix in dict.fromkeys(tried):
        names = [stem + ending, *(_cut(stem + ending, length) for length in _TAKEOUT_LENGTHS), stem]
        if stem not in (whole, plain):  # an edit of a HEIC is a JPEG
            names.append(f"{stem}.heic")
        yield from ((folded(name), suffix) for name in names)


def _cut(name: str, length: int) -> str:
    """Takeout counts an emoji twice, as UTF-16 does."""
    return name.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore").removesuffix(".")


def _without_number(name: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(name)
    return (found[1], found[2]) if found else (name, "")
