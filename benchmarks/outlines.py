"""Where the outlined region lies, against the true boxes, beside the picture's middle.

Usage: python -m benchmarks.outlines FOLDER [--data-dir FOLDER] [--held-out]

FOLDER holds `images/` and `boxes.json`, in COCO's format. Each kind is searched for by its name,
and every picture that holds it is judged, found or not. In the first two figures, no outline counts
as the whole picture.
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
_LARGE, _TOUCHING = 0.1, 0.25  # shares of the picture, and of the smaller of two boxes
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


def judged(outline: tuple[float, ...] | None, truth: list[Floats]) -> tuple[float, ...]:
    """Whether its centre is in a true box, its overlap, whether it is off them all, or is none."""
    box, true = np.array([outline or _WHOLE]), np.array(truth)
    centre = box[0, :2] + box[0, 2:] / 2
    inside = (true[:, :2] <= centre) & (centre <= true[:, :2] + true[:, 2:])
    overlap, own, theirs = overlaps(box, true)[0], box[0, 2:].prod(), true[:, 2:].prod(axis=1)
    shared = overlap * (own + theirs) / (1 + overlap)
    is_off = (shared < _TOUCHING * np.minimum(own, theirs)).all()
    return inside.all(axis=1).any(), overlap.max(), is_off, outline is None


def measure(images: morelike.Images, kinds: dict[str, dict[str, list[Floats]]]) -> None:
    figures = defaultdict(list)
    for name, truth in kinds.items():
        search = images.search(text=f"a photo of {name}", batch_size=10, seed=0)
        for title, rounds in (("the phrase alone", 0), (f"after {_ROUNDS} rounds", _ROUNDS)):
            for _ in range(rounds):
                search.label({image: image.path in truth for image in search.batch()})
            for rank, result in enumerate(search.results(len(images))):
                if boxes := truth.get(result.path):
                    found = judged(result.box and result.box.fractions, boxes)
                    is_large = max(box[2:].prod() for box in boxes) > _LARGE
                    figures[title].append(found)
                    figures[f"{title}, among the first ten"] += [found] * (rank < 10)
                    figures[f"{title}, large things"] += [found] * int(is_large)
        figures["the middle quarter"] += [judged(_MIDDLE, boxes) for boxes in truth.values()]
        figures["the whole picture"] += [judged(None, boxes) for boxes in truth.values()]
        search.delete()
    for title, found in sorted(figures.items()):
        if found:
            centre, overlap, off, none = np.mean(found, axis=0)
            print(
                f"{title} ({len(found)}): centre in a true box {centre:.2f}, "
                f"overlap {overlap:.2f}, off the thing {off:.2f}, no outline {none:.2f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data-dir", type=Path, help="keeps the index, for the next run")
    parser.add_argument(
        "--held-out", action="store_true", help="every second kind: the rest chose the constants"
    )
    options = parser.parse_args()
    kinds = sorted(true_boxes(options.folder).items())
    with (
        tempfile.TemporaryDirectory() as scratch,
        morelike.open(
            options.folder / "images", options.data_dir or scratch, DEFAULT_MODEL
        ) as images,
    ):
        measure(images, dict(kinds[1::2] if options.held_out else kinds))


if __name__ == "__main__":
    main()
