"""Reading a detector's file: COCO's JSON, or MegaDetector's."""

import re
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec import Struct

from ...constants import MAX_TEXT_LENGTH, MIN_CONFIDENCE
from ...decoding.picture import Box
from ...errors import InvalidError
from ...tables import as_text

DetectorFormat = Literal["coco", "megadetector"]

_EXPECTED = "This is neither COCO's nor MegaDetector's JSON"
# Python writes these two, though JSON has no word for them.
_NOT_A_NUMBER = re.compile(rb"(?<=:)\s*NaN(?=\s*[,}])")
_STRAY_BYTE = re.compile(rb"(?<!\\ud[89ab][0-9a-f]{2})(?<!\\)\\udc([89a-f][0-9a-f])")


class Found(Struct, gc=False):
    category: str
    confidence: float | None
    box: Box  # x, y, width and height


class Entry(Struct, gc=False):
    """An image that the detector looked at."""

    path: str
    found: list[Found]
    in_pixels: bool  # or in fractions
    size: tuple[float, float] | None = None  # as the detector saw it


@dataclass
class DetectorFile:
    format: DetectorFormat
    min_confidence: float
    categories: set[str] = field(default_factory=set)
    entries: list[Entry] = field(default_factory=list)
    failed: int = 0  # images that the detector could not read
    below_floor: int = 0
    unusable: int = 0  # crowds, and boxes of no known image or category

    def add(self, entry: Entry | None, name: str | None, score: float | None, box: Box) -> None:
        if entry is None or not name:
            self.unusable += 1
        elif score is not None and score < self.min_confidence:
            self.below_floor += 1
        else:
            entry.found.append(Found(name, score, box))


class _Detection(Struct, gc=False):
    category: str | int
    bbox: Box
    conf: float | None = None
    confidence: float | None = None


class _Image(Struct, gc=False):
    id: int | str | None = None
    file: str | None = None
    file_name: str | None = None
    width: float | None = None
    height: float | None = None
    detections: list[_Detection] | None = None


class _Annotation(Struct, gc=False):
    image_id: int | str
    category_id: int | str | None = None
    bbox: list[float] | None = None
    bbox_relative: Box | None = None  # in COCO Camera Traps
    score: float | None = None
    iscrowd: int | bool | None = None


class _Category(Struct):
    id: int | str
    name: str


class _Advice(Struct):
    typical_detection_threshold: float | None = None


class _Info(Struct):
    detector_metadata: _Advice | None = None


class _Document(Struct):
    images: list[_Image]
    info: _Info | str | list[object] | None = None
    annotations: list[_Annotation] | None = None
    categories: list[_Category] = []
    detection_categories: dict[str, str] | None = None


def read_detector_file(data: bytes, min_confidence: float | None) -> DetectorFile:
    """By default the floor is the one that the file recommends. A box with no score is kept."""
    document = _parsed(data)
    if min_confidence is None:
        info = document.info if isinstance(document, _Document) else None
        advice = info.detector_metadata if isinstance(info, _Info) else None
        min_confidence = (advice and advice.typical_detection_threshold) or MIN_CONFIDENCE
    if isinstance(document, list):
        return _read_list(document, min_confidence)
    if document.detection_categories is not None:
        return _read_megadetector(document.images, document.detection_categories, min_confidence)
    if document.annotations is not None:
        return _read_coco(document, document.annotations, min_confidence)
    raise InvalidError(f"{_EXPECTED}: it has no `annotations` and no `detection_categories`.")


def _parsed(data: bytes) -> _Document | list[_Image]:
    data = data if data.isascii() else as_text(data).encode()
    data = _NOT_A_NUMBER.sub(b"null", data) if b"NaN" in data else data
    data = _STRAY_BYTE.sub(rb"\\\\x\1", data) if b"\\udc" in data else data
    try:
        document: _Document | list[_Image] = msgspec.json.decode(
            data, type=_Document | list[_Image], strict=False
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidError(f"{_EXPECTED}, or it is damaged: {error}.") from None
    return document


def _read_megadetector(images: list[_Image], names: dict[str, str], floor: float) -> DetectorFile:
    names = {number: _name(name) for number, name in names.items()}
    read = DetectorFile("megadetector", floor, set(names.values()))
    for image in images:
        if image.detections is None:
            read.failed += 1
            continue
        read.entries.append(entry := Entry(image.file or "", [], in_pixels=False))
        for each in image.detections:
            read.add(entry, names.get(str(each.category)), each.conf, each.bbox)
    return read


def _read_list(images: list[_Image], floor: float) -> DetectorFile:
    """MegaDetector 6's command writes a bare list, with each box's corners in pixels."""
    if not all(image.file for image in images):
        raise InvalidError(
            "This list has ids in place of files and categories, as in COCO's results format. "
            "Make it the `annotations` of the COCO file that the detector was run on, and import "
            "that: jq '.annotations = input' coco.json results.json > boxes.json"
        )
    read = DetectorFile("megadetector", floor, {"animal", "person", "vehicle"})
    for image in images:
        if image.detections is None:
            read.failed += 1
            continue
        read.entries.append(entry := Entry(image.file or "", [], in_pixels=True))
        for each in image.detections:
            if each.confidence is None:
                raise InvalidError(f"{_EXPECTED}: a detection in this list has no `confidence`.")
            left, top, right, bottom = each.bbox
            read.categories.add(name := _name(str(each.category)))
            read.add(entry, name, each.confidence, (left, top, right - left, bottom - top))
    return read


def _read_coco(document: _Document, annotations: list[_Annotation], floor: float) -> DetectorFile:
    names = {str(each.id): _name(each.name) for each in document.categories}
    read, entries = DetectorFile("coco", floor, set(names.values())), {}
    for image in document.images:
        size = (image.width, image.height) if image.width and image.height else None
        if str(image.id) in entries:
            raise InvalidError(f"Two images in this file have the id {str(image.id)[:40]}.")
        entries[str(image.id)] = Entry(image.file_name or "", [], True, size)
    read.entries = list(entries.values())
    for key, listed, known in (
        ("image_id", "images", entries),
        ("category_id", "categories", names),
    ):
        if annotations and not any(str(getattr(each, key)) in known for each in annotations):
            raise InvalidError(
                f"No annotation's `{key}` is the id of one of this file's `{listed}`. "
                f"The first is {str(getattr(annotations[0], key))[:40]}."
            )
    for each in annotations:
        entry = None if each.iscrowd else entries.get(str(each.image_id))
        name = names.get(str(each.category_id))
        match each.bbox, each.bbox_relative:
            case [x, y, width, height], _:
                read.add(entry, name, each.score, (x, y, width, height))
            case None | [], None:  # a label of the whole image
                pass
            case _, (x, y, width, height) if entry:
                across, down = entry.size or (1, 1)
                entry.in_pixels = entry.size is not None
                box = (x * across, y * down, width * across, height * down)
                read.add(entry, name, each.score, box)
            case _:
                read.unusable += 1
    return read


def _name(name: str) -> str:
    return name.strip()[:MAX_TEXT_LENGTH]
