"""Where the outlined region lies, against the true boxes, beside the picture's middle.

Usage: python -m benchmarks.outlines FOLDER [--data-dir FOLDER]

FOLDER holds `images/` and `boxes.json`, in COCO's format. Each kind is searched for by its name,
and every picture that holds it is judged, found or not. No outline counts as the whole picture.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import morelike
from morelike.arrays import Floats
from morelike.encoders.pretrained import DEFAULT_MODEL
from morelike.learning.regions.boxes import overlaps

_LEAST_IMAGES, _MOST_SHARE, _ROUNDS = 8, 0.3, 3
_WHOLE, _MIDDLE = (0, 0, 1, 1), (0.25, 0.25, 0.5, 0.5)


def true_boxes(folder: Path) -> dict[str, dict[str, list[Floats]]]:
    """By kind, and then by picture."""
    coco = json.loads((folder / "boxes.json").read_text())
    images = {image["id"]: image for image in coco["images"]}
    names = {each["id"]: each["name"].replace("_", " ") for each in coco["categories"]}
    found = defaultdict(lambda: defaultdict(list))
    for each in coco["annotations"]:
        image = images[each["image_id"]]
        box = np.divide(each["bbox"], [image["width"], image["height"]] * 2)
        found[names[each["category_id"]]][image["file_name"]].append(box)
    most = _MOST_SHARE * len(images)
    return {name: of for name, of in found.items() if _LEAST_IMAGES <= len(of) <= most}


def judged(outline: tuple[float, ...], truth: list[Floats]) -> tuple[bool, float]:
    """Whether its centre lies in a true box, and its best overlap with one."""
    box, true = np.array([outline]), np.array(truth)
    centre = box[0, :2] + box[0, 2:] / 2
    inside = (true[:, :2] <= centre) & (centre <= true[:, :2] + true[:, 2:])
    return inside.all(axis=1).any(), overlaps(box, true).max()


def measure(images: morelike.Images, folder: Path) -> None:
    figures = defaultdict(list)
    for name, truth in true_boxes(folder).items():
        search = images.search(text=f"a photo of {name}", batch_size=10, seed=0)
        for title, rounds in (("the phrase alone", 0), (f"after {_ROUNDS} rounds", _ROUNDS)):
            for _ in range(rounds):
                search.label({image: image.path in truth for image in search.batch()})
            for rank, result in enumerate(search.results(len(images))):
                if result.path in truth:
                    found = judged(
                        result.box.fractions if result.box else _WHOLE, truth[result.path]
                    )
                    figures[title].append(found)
                    figures[f"{title}, among the first ten"] += [found] * (rank < 10)
        figures["the middle quarter"] += [judged(_MIDDLE, boxes) for boxes in truth.values()]
        figures["the whole picture"] += [judged(_WHOLE, boxes) for boxes in truth.values()]
        search.delete()
    for title, found in figures.items():
        print("{}: centre in a true box {:.2f}, overlap {:.2f}".format(title, *np.mean(found, 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data-dir", type=Path, help="keeps the index, for the next run")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        morelike.open(
            options.folder / "images", options.data_dir or scratch, DEFAULT_MODEL
        ) as images,
    ):
        measure(images, options.folder)


if __name__ == "__main__":
    main()
