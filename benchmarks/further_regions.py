"""What a detector's boxes, and tiles, add to a search for objects.

Usage: python -m benchmarks.further_regions FOLDER --work FOLDER [--only detector|cameras|tiles]

FOLDER holds `images/` and `boxes.json`, in COCO's format. The detector is made from those true
boxes: it misses some, shakes the others, adds a false one to each picture, and names no kind.
Fixed cameras are a few of the scenes with a small crop pasted on, or none.
The large pictures are mosaics. A simulated person marks whole pictures, ten a round.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

import morelike
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.evaluation.metrics import average_precision

_EVERY, _FOUND, _SHAKE, _MOST_BOXES, _LEAST_PIXELS = 3, 0.9, 0.06, 10, 10
_MOSAICS, _ACROSS, _CELL = 80, 3, (640, 480)
_SITES, _FRAME, _PASTED, _SHOTS, _EMPTY = 5, (1280, 960), 120, 12, 60
_ANIMALS = ["bear", "bird", "cat", "cow", "dog", "elephant", "giraffe", "horse", "sheep", "zebra"]
_LEAST_IMAGES, _MOST_SHARE, _SMALL, _ROUNDS = 4, 0.3, 0.03, 2

Truth = dict[str, set[str]]  # each kind's pictures


class Scenes:
    def __init__(self, folder: Path) -> None:
        coco, self.folder = json.loads((folder / "boxes.json").read_text()), folder / "images"
        names = {each["id"]: each["name"].replace("_", " ") for each in coco["categories"]}
        self.images = {image["id"]: image | {"boxes": []} for image in coco["images"]}
        areas: dict[str, dict[int, float]] = {}
        for each in coco["annotations"]:
            image, name = self.images[each["image_id"]], names[each["category_id"]]
            image["boxes"].append((name, each["bbox"]))
            area = each["bbox"][2] * each["bbox"][3] / (image["width"] * image["height"])
            largest = areas.setdefault(name, {})
            largest[image["id"]] = max(area, largest.get(image["id"], 0))
        self.small = {name for name, of in areas.items() if np.median([*of.values()]) < _SMALL}


def truth_of(contents: dict[str, list[dict]]) -> Truth:
    """`contents` maps each picture to the scenes in it."""
    truth: Truth = {}
    for path, scenes in contents.items():
        for name, _ in (box for scene in scenes for box in scene["boxes"]):
            truth.setdefault(name, set()).add(path)
    most = _MOST_SHARE * len(contents)
    return {name: paths for name, paths in truth.items() if _LEAST_IMAGES <= len(paths) <= most}


def detect(scene: dict, random: np.random.Generator) -> Iterator[dict]:
    size = np.array([scene["width"], scene["height"]] * 2)
    boxes = [box for _, box in scene["boxes"] if min(box[2:]) >= _LEAST_PIXELS]
    boxes = random.permutation([box for box in boxes if random.random() < _FOUND])[:_MOST_BOXES]
    shaken = [(box + random.normal(0, _SHAKE, 4) * np.tile(box[2:], 2)) / size for box in boxes]
    sides = random.uniform(0.05, 0.4, 2)
    for box in [*shaken, [*random.uniform(0, 1 - sides), *sides]]:
        yield {"category": "1", "conf": 0.9, "bbox": list(map(float, box))}


def curve(images: morelike.Images, wanted: set[str], **start: object) -> list[float]:
    search, precisions = images.search(batch_size=10, seed=0, **start), []
    for number in range(_ROUNDS + 1):
        results = sorted(search.results(len(images)), key=lambda each: each.label is None)
        hits = np.array([each.path in wanted for each in results])
        precisions.append(average_precision(hits, len(wanted)))
        if number < _ROUNDS:
            search.label({image: image.path in wanted for image in search.batch()})
    search.delete()
    return precisions


def report(title: str, images: morelike.Images, truth: Truth, small: set[str], **more: object):
    cells = []
    for is_phrase in (True, False):
        curves = {
            name: curve(images, paths, text=f"a photo of {name}", **more)
            if is_phrase
            else curve(images, paths, examples=min(paths), **more)
            for name, paths in truth.items()
        }
        for names in (truth.keys(), truth.keys() & small):
            mean = np.mean([curves[name] for name in names], axis=0) if names else None
            cells.append("" if mean is None else f"{mean[0]:.2f} → {mean[-1]:.2f}")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def conditions(photos: Path, changes: dict) -> Iterator[tuple[str, morelike.Images]]:
    """Each has a data folder of its own, so that a later run need encode nothing."""
    plain = photos.with_name(f"{photos.name}-data")
    with morelike.open(photos, plain, DEFAULT_MODEL) as images:
        yield "Neither", images
    for number, (title, change) in enumerate(changes.items()):
        if not (data := plain.with_name(f"{plain.name}-{number}")).exists():
            shutil.copytree(plain, data)
        with morelike.open(photos, data) as images:
            change(images)
            yield title, images


def detector(scenes: Scenes, work: Path) -> Iterator[tuple[str, morelike.Images, Truth, dict]]:
    some = {each["file_name"]: each for each in list(scenes.images.values())[::_EVERY]}
    if not (photos := work / "scenes").exists():
        photos.mkdir()
        for name in some:
            shutil.copyfile(scenes.folder / name, photos / name)
    random, truth = np.random.default_rng(0), truth_of({n: [each] for n, each in some.items()})
    found = [
        {"file": name, "detections": list(detect(each, random))} for name, each in some.items()
    ]
    yield from _with_boxes(photos, found, truth)


def cameras(scenes: Scenes, work: Path) -> Iterator[tuple[str, morelike.Images, Truth, dict]]:
    random, things = np.random.default_rng(0), {}
    for scene in scenes.images.values():
        for name, box in dict(scene["boxes"]).items():
            if min(box[2:]) >= _PASTED:
                things.setdefault(name, []).append((scene, box))
    kinds = [name for name in _ANIMALS if len(things.get(name, [])) >= _LEAST_IMAGES]
    sites = [
        each for each in scenes.images.values() if dict(each["boxes"]).keys().isdisjoint(kinds)
    ]
    shots = [(name, *thing) for name in kinds for thing in things[name][:_SHOTS]]
    (photos := work / "cameras").mkdir(exist_ok=True)
    found, truth = [], {}
    for number, (name, scene, box) in enumerate([*shots, *[(None, None, None)] * _EMPTY]):
        frame = Image.open(scenes.folder / sites[number % _SITES]["file_name"]).convert("RGB")
        frame = ImageEnhance.Brightness(frame.resize(_FRAME)).enhance(random.uniform(0.8, 1.2))
        path, boxes = f"{number}.jpg", []
        if name:
            crop = Image.open(scenes.folder / scene["file_name"]).convert("RGB")
            crop = ImageOps.contain(
                crop.crop((*box[:2], *np.add(box[:2], box[2:]))), (_PASTED,) * 2
            )
            corner = random.integers(np.subtract(_FRAME, crop.size)).tolist()
            frame.paste(crop, tuple(corner))
            boxes = [("", [*corner, *crop.size])]
            truth.setdefault(name, set()).add(path)
        if not (photos / path).exists():
            frame.save(photos / path, quality=92)
        seen = {"width": _FRAME[0], "height": _FRAME[1], "boxes": boxes}
        found.append({"file": path, "detections": list(detect(seen, random))})
    yield from _with_boxes(photos, found, truth)


def _with_boxes(
    photos: Path, found: list[dict], truth: Truth
) -> Iterator[tuple[str, morelike.Images, Truth, dict]]:
    file = photos.with_suffix(".json")
    file.write_text(json.dumps({"images": found, "detection_categories": {"1": "thing"}}))
    for title, images in conditions(photos, {"Boxes": lambda each: each.import_boxes(file)}):
        yield title, images, truth, {}
        if title == "Boxes":
            yield "Limited to the boxes", images, truth, {"scope": {"detected": "*"}}


def tiles(scenes: Scenes, work: Path) -> Iterator[tuple[str, morelike.Images, Truth, dict]]:
    random, every, contents = np.random.default_rng(0), list(scenes.images.values()), {}
    (photos := work / "mosaics").mkdir(exist_ok=True)
    for name in (f"{number}.jpg" for number in range(_MOSAICS)):
        contents[name] = [every[at] for at in random.choice(len(every), _ACROSS**2, replace=False)]
        if not (photos / name).exists():
            mosaic = Image.new("RGB", (_ACROSS * _CELL[0], _ACROSS * _CELL[1]))
            for at, scene in enumerate(contents[name]):
                cell = Image.open(scenes.folder / scene["file_name"]).resize(_CELL)
                mosaic.paste(cell, (at % _ACROSS * _CELL[0], at // _ACROSS * _CELL[1]))
            mosaic.save(photos / name, quality=92)
    changes = {f"Tiles of {side}": lambda each, side=side: each.tile(side) for side in (1024, 512)}
    for title, images in conditions(photos, changes):
        yield title, images, truth_of(contents), {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps what was encoded")
    parser.add_argument("--only", choices=["detector", "cameras", "tiles"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    scenes = Scenes(options.folder)
    print(f"mAP at the start and after {_ROUNDS} rounds: a phrase; small kinds; an example; small")
    for experiment in (detector, cameras, tiles):
        if options.only in (None, experiment.__name__):
            for title, images, truth, more in experiment(scenes, options.work):
                title = f"{title} ({len(images)} pictures, {len(truth)} kinds)"
                report(title, images, truth, scenes.small, **more)


if __name__ == "__main__":
    main()
