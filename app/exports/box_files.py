"""A set of boxes as files: COCO, YOLO, or a crop for each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from os.path import splitext
from typing import Any, Literal

import numpy as np

from ..catalog.images import Image
from ..chunks import chunked
from ..decoding.for_training import Loadable, TrainingJob, loadable
from ..errors import UnreadableError
from ..indexing.collection import Collection
from ..paths import folder_of
from ..spelling import as_cell, as_text_cell
from .box_sets import BoxSet, ClassBox
from .bundles import FlatNames
from .class_folders import folder_names, in_every_split
from .failures import LeftOut, name_missing, unless_it_fails
from .listings import as_csv
from .portable_names import portable_name
from .splitting import SPLITS

BoxFormat = Literal["coco", "yolo", "crops"]

_AT_ONCE = 8  # full-size pictures in memory

_File = tuple[str, bytes]


@dataclass(frozen=True)
class _Picture:
    image: Image
    stem: str
    split: str  # with a last slash, or empty
    boxes: list[ClassBox]
    files: list[tuple[Loadable, bytes]]  # itself, or a crop for each box


def box_files(
    found: BoxSet, form: BoxFormat, collection: Collection, left_out: LeftOut
) -> Iterator[_File]:
    """The tables come last, and list only what was written."""
    name_missing(sorted(found.missing.values()), left_out)
    pictures = _pictures(found, collection, form == "crops", left_out)
    return {"coco": _coco, "yolo": _yolo, "crops": _crops}[form](pictures, list(found.categories))


def _coco(pictures: Iterator[_Picture], classes: list[str]) -> Iterator[_File]:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, picture in enumerate(pictures, 1):
        [(file, data)] = picture.files
        name, size = picture.split + picture.stem + file.ending, (file.width, file.height)
        yield f"images/{name}", data
        images.append(
            {"id": number, "file_name": name, "width": file.width, "height": file.height}
            | {"path": picture.image.path}
        )
        for each in picture.boxes:
            box = _in_pixels(each, size)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": classes.index(each.name) + 1,
                    "bbox": box,
                    "area": round(box[2] * box[3], 2),
                    "iscrowd": 0,
                    "segmentation": [],
                    "source": each.source,
                    "marked": each.marked,
                }
                | ({} if each.confidence is None else {"score": each.confidence})
            )
    document = {
        "info": {"description": "Exported by morelike"},
        "licenses": [],
        "categories": [{"id": n, "name": c, "supercategory": c} for n, c in enumerate(classes, 1)],
        "images": images,
        "annotations": annotations,
    }
    yield "annotations.json", json.dumps(document).encode()
    for split in SPLITS:
        if some := {
            each["id"]: each for each in images if each["file_name"].startswith(f"{split}/")
        }:
            own = [each for each in annotations if each["image_id"] in some]
            subset = document | {"images": list(some.values()), "annotations": own}
            yield f"{split}.json", json.dumps(subset).encode()


def _yolo(pictures: Iterator[_Picture], classes: list[str]) -> Iterator[_File]:
    used = set()
    for picture in pictures:
        [(file, data)] = picture.files
        used.add(picture.split.rstrip("/"))
        yield f"images/{picture.split}{picture.stem}{file.ending}", data
        lines = (
            f"{classes.index(name)} {x + w / 2:.6f} {y + h / 2:.6f} {w:.6f} {h:.6f}\n"
            for name, (x, y, w, h) in ((each.name, each.box) for each in picture.boxes)
        )
        yield f"labels/{picture.split}{picture.stem}.txt", "".join(lines).encode()
    names = "".join(f"  {number}: {_yaml_text(name)}\n" for number, name in enumerate(classes))
    folders = "".join(f"{split}: images/{split}\n" for split in SPLITS if split in used)
    if "val" not in used:  # trainers insist on one
        folders += "val: images/train  # no picture was set aside, so validation will flatter\n"
    yield "data.yaml", f"{folders}names:\n{names}".encode()


def _crops(pictures: Iterator[_Picture], classes: list[str]) -> Iterator[_File]:
    folders, rows, dealt = dict(zip(classes, folder_names(classes), strict=False)), [], []
    for picture in pictures:
        for number, (each, (file, data)) in enumerate(
            zip(picture.boxes, picture.files, strict=True), 1
        ):
            name = f"{picture.split}{folders[each.name]}/{picture.stem}_{number}{file.ending}"
            yield name, data
            dealt += [name] if picture.split else []
            about = (as_cell(picture.image.path), as_cell(name), as_text_cell(each.name))
            fractions = (f"{value:.6f}" for value in each.box)
            rows.append((each.source, *about, each.marked, each.confidence, *fractions))
    for folder in sorted({*in_every_split(dealt)} - {*map(folder_of, dealt)}):
        yield f"{folder}/.keep", b""
    header = "source,path,stored_as,class,marked,confidence,x,y,width,height"
    yield "crops.csv", b"".join(as_csv(header, rows))


def _pictures(
    found: BoxSet, collection: Collection, as_crops: bool, left_out: LeftOut
) -> Iterator[_Picture]:
    pictures, names = collection.pictures, FlatNames()
    for group in chunked(sorted(found.boxes), _AT_ONCE):
        images, jobs = [], []
        for row in group:
            [image] = found.files[row].images(np.array([row]))
            boxes = [each.box for each in found.boxes[row]] if as_crops else None
            size, max_pixels = (image.width, image.height), collection.settings.max_pixels
            with unless_it_fails(image.path, left_out):
                jobs.append(TrainingJob(pictures.location(image), max_pixels, size, boxes))
                images.append(image)
        for image, (job, made) in zip(images, pictures.map(loadable, jobs), strict=True):
            if isinstance(made, UnreadableError):
                left_out(image.path, str(made).rstrip("."))
                continue
            with unless_it_fails(image.path, left_out):
                files = [(file, file.data or job.source.read_bytes()) for file in made]
                stem = portable_name(splitext(image.path.rpartition("/")[2])[0], "image")
                stem += names.suffix([stem])
                split = f"{found.splits[image.row]}/" if found.splits else ""
                yield _Picture(image, stem, split, found.boxes[image.row], files)


def _in_pixels(each: ClassBox, size: tuple[int, int]) -> list[float]:
    x, y, width, height = each.box
    left, top = min(round(x * size[0], 2), size[0] - 1), min(round(y * size[1], 2), size[1] - 1)
    right, bottom = round((x + width) * size[0], 2), round((y + height) * size[1], 2)
    # Trainers refuse a box without an area.
    return [left, top, max(round(right - left, 2), 1), max(round(bottom - top, 2), 1)]


def _yaml_text(text: str) -> str:
    safe = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in text)
    return f'"{"".join(safe)}"'
