"""Turn labelled pictures and tables into the sets that a calibrator is fitted and measured on.

Usage: python -m benchmarks.chances.prepare WORK FOLDER ... [--model M --suffix S] [--uci FOLDER]

A folder holds a subfolder for each class, or a boxes.json in COCO's format.
"""

import argparse
import csv
import json
import re
from pathlib import Path

import numpy as np
from sklearn.preprocessing import scale

import morelike
from morelike.encoders.pretrained.model import Model
from morelike.encoders.pretrained.source import DEFAULT_MODEL, locate

_PROMPTS = ("a photo of {}", "{}")
_LEAST_MEMBERS = 8
# The files of each table, its rows' width, and the column of the class.
_UCI = {
    "letters": (["letter-recognition.data"], 17, 0),
    "segmentation": (["segmentation.data", "segmentation.test"], 20, 0),
    "dermatology": (["dermatology.data"], 35, -1),
}


def of_pictures(folder: Path, model_name: str, data: Path) -> dict[str, object]:
    with morelike.open(folder, data, model_name) as images:
        (paths, vectors), (_, appearance) = images.vectors("model"), images.vectors("appearance")
    classes = {name: m for name, m in _classes(folder, paths).items() if sum(m) >= _LEAST_MEMBERS}
    arrays = {"names": list(classes), "members": list(classes.values())}
    model = Model(locate(model_name, None))
    if model.source.has_text:
        words = [re.sub(r"[_-]+", " ", name).lower() for name in classes]
        arrays["phrases"] = [[model.embed_text(p.format(w)) for p in _PROMPTS] for w in words]
        arrays |= {"phrase_logit": model.phrase_logit} if model.phrase_logit else {}
    return arrays | {"model": vectors, "appearance": appearance}


def _classes(folder: Path, paths: list[str]) -> dict[str, list[bool]]:
    if not (folder / "boxes.json").exists():
        tops = [path.split("/")[0] for path in paths]
        return {name: [top == name for top in tops] for name in sorted(set(tops))}
    coco = json.loads((folder / "boxes.json").read_text())
    files = {image["id"]: image["file_name"] for image in coco["images"]}
    shown = {(box["category_id"], files[box["image_id"]]) for box in coco["annotations"]}
    return {
        category["name"]: [(category["id"], Path(path).name) in shown for path in paths]
        for category in sorted(coco["categories"], key=lambda category: category["name"])
    }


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
