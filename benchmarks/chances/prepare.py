"""Turn labelled pictures and tables into the sets that a calibrator is fitted and measured on.

Usage: python -m benchmarks.chances.prepare WORK FOLDER ... [--model M --suffix S] [--uci FOLDER]

A folder holds a subfolder for each class, or `images/` and a boxes.json in COCO's format.
"""

import argparse
import csv
import json
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.preprocessing import scale

from morelike.arrays import Floats
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.service.opening import indexed
from morelike.settings import Settings

from .sets import BOXED_STARTS

_PROMPTS = ("a photo of {}", "{}")
_LEAST_MEMBERS = 8
_SIDE = 768  # of a cut-out, at most
_MIDDLE = np.array([0.15, 0.15, 0.7, 0.7])  # stands for a box around a picture's subject
# The files of each table, its rows' width, and the column of the class.
_UCI = {
    "letters": (["letter-recognition.data"], 17, 0),
    "segmentation": (["segmentation.data", "segmentation.test"], 20, 0),
    "dermatology": (["dermatology.data"], 35, -1),
}


def of_pictures(folder: Path, model: str, data: Path) -> dict[str, object]:
    has_boxes = (folder / "boxes.json").exists()
    settings = Settings(
        folder=folder / "images" if has_boxes else folder, data_dir=data, model=model
    )
    with indexed(settings) as service:
        collection, get_vectors = service.collection, service.images.get_vectors
        (paths, vectors), (_, appearance) = get_vectors("model"), get_vectors("appearance")
        row_at, snapshot = collection.catalog.rows_at(paths), collection.snapshots.current()
        regions = snapshot.regions.read(np.array([row_at[path] for path in paths]))
        classes = _in_boxes(folder, paths) if has_boxes else _in_subfolders(paths)
        classes = {name: of for name, of in sorted(classes.items()) if len(of) >= _LEAST_MEMBERS}
        places = np.zeros((len(classes), len(paths), 4), np.float32)
        for own, boxes in zip(places, classes.values(), strict=True):
            own[list(boxes)] = list(boxes.values())
        arrays = {
            "names": list(classes),
            "members": places.any(axis=2),
            "places": places,
            "model": vectors,
            "appearance": appearance,
            "regions": regions.values.astype(np.float16).reshape(len(paths), -1, vectors.shape[1]),
            "region_boxes": regions.boxes.reshape(len(paths), -1, 4),
        }

        def cut_out(at: int, box: Floats) -> Floats:
            png = collection.pictures.render(
                settings.folder / paths[at], _SIDE, tuple(box), lossless=True
            )
            return collection.describe(png.data, snapshot).vector

        if has_boxes:
            arrays["cut_outs"] = [
                [cut_out(at, boxes[at]) for at in sorted(boxes)[:BOXED_STARTS]]
                for boxes in classes.values()
            ]
        if not collection.status.model.text_remedy:
            words = [re.sub(r"[_-]+", " ", name).lower() for name in classes]
            arrays["phrases"] = [
                [collection.embed_phrase(prompt.format(word), snapshot) for prompt in _PROMPTS]
                for word in words
            ]
            if logit := collection.phrase_logit(snapshot):
                arrays["phrase_logit"] = logit
    return arrays


def _in_subfolders(paths: list[str]) -> dict[str, dict[int, Floats]]:
    classes = defaultdict(dict)
    for at, path in enumerate(paths):
        classes[path.split("/")[0]][at] = _MIDDLE
    return classes


def _in_boxes(folder: Path, paths: list[str]) -> dict[str, dict[int, Floats]]:
    """Each kind's largest box in each picture that holds it."""
    coco, classes = json.loads((folder / "boxes.json").read_text()), defaultdict(dict)
    images = {image["id"]: image for image in coco["images"] if image["file_name"] in paths}
    names = {category["id"]: category["name"] for category in coco["categories"]}
    for each in sorted(coco["annotations"], key=lambda each: np.prod(each["bbox"][2:])):
        if image := images.get(each["image_id"]):
            box = np.divide(each["bbox"], [image["width"], image["height"]] * 2).clip(0)
            box[2:] = np.minimum(box[2:], 1 - box[:2])
            classes[names[each["category_id"]]][paths.index(image["file_name"])] = box
    return classes


def of_table(files: list[Path], width: int, class_at: int) -> dict[str, object]:
    lines = [line for file in files for line in file.read_text().splitlines()]
    rows = [row for row in csv.reader(lines) if len(row) == width and "?" not in row]
    classes = np.array([row.pop(class_at) for row in rows])
    names, vectors = np.unique(classes), scale(np.array(rows, float)).astype(np.float32)
    return {"names": names, "members": names[:, None] == classes, "model": vectors}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--suffix", help="names the sets of a second model, as in 'dino'")
    parser.add_argument("--uci", type=Path)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    for folder in given.folders:
        name = "-".join(filter(None, [folder.name.replace("-", "_"), given.suffix]))
        arrays = of_pictures(folder, given.model, given.work / "data" / name)
        np.savez(given.work / f"{name}.npz", **arrays)
    for name, (files, *layout) in _UCI.items() if given.uci else ():
        arrays = of_table([given.uci / file for file in files], *layout)
        np.savez(given.work / f"uci-{name}.npz", **arrays)


if __name__ == "__main__":
    main()
