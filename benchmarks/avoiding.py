"""How well a search finds "X without Y", where every object in the pictures is known.

Usage: python -m benchmarks.avoiding FOLDER [--data-dir FOLDER] [--others N]

FOLDER has COCO's boxes.json. A pair needs five pictures of X with Y, and five without. It prints
the mean average precision, and the share of the first ten results that show Y.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import morelike
from morelike.encoders.pretrained import DEFAULT_MODEL

_LEAST, _ROUNDS = 5, 2


def pictures_by_object(folder: Path) -> dict[str, set[str]]:
    boxes, found = json.loads((folder / "boxes.json").read_text()), defaultdict(set)
    names = {each["id"]: each["name"].replace("person", "people") for each in boxes["categories"]}
    paths = {file.name: file.relative_to(folder).as_posix() for file in folder.rglob("*")}
    files = {each["id"]: paths[each["file_name"]] for each in boxes["images"]}
    for box in boxes["annotations"]:
        found[names[box["category_id"]]].add(files[box["image_id"]])
    return found


def judge(search: morelike.Search, wanted: set[str], unwanted: set[str]) -> list[float]:
    """At the start, and after rounds. Marked pictures count as they were marked."""
    figures = []
    for rounds in (0, _ROUNDS):
        for _ in range(rounds):
            search.label({image: image.path in wanted for image in search.batch()})
        paths = [each.path for each in search.results(10**6)]
        hits = np.array([path in wanted for path in paths])
        precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        figures += [precisions[hits].mean(), np.mean([path in unwanted for path in paths[:10]])]
    search.delete()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data-dir", type=Path, help="keeps the index, for the next run")
    parser.add_argument("--others", type=int, default=40, help="pairs in which Y is not people")
    options = parser.parse_args()
    has = pictures_by_object(options.folder)
    pairs = [
        (x, y)
        for x in has
        for y in has
        if min(len(has[x] - has[y]), len(has[x] & has[y])) >= _LEAST
    ]
    others = [pair for pair in pairs if "people" not in pair]
    groups = {
        "people": [pair for pair in pairs if pair[1] == "people"],
        "other things": others[:: len(others) // options.others + 1],
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        morelike.open(options.folder, options.data_dir or scratch, DEFAULT_MODEL) as images,
    ):
        for name, group in groups.items():
            figures = defaultdict(list)
            for x, y in group:
                wanted = has[x] - has[y]
                starts = {
                    "X": {"text": x},
                    "X without Y": {"text": f"{x} without {y}"},
                    "an example": {"examples": min(wanted)},
                    "an example, avoiding Y": {"examples": min(wanted), "avoid": y},
                }
                for way, start in starts.items():
                    search = images.search(**start, batch_size=10, seed=0)
                    figures[way].append(judge(search, wanted, has[y]))
            for way, rows in figures.items():
                first, shown, later, _ = np.mean(rows, axis=0)
                print(
                    f"{name} ({len(group)} pairs), {way}: mAP {first:.2f}, Y in {shown:.0%} of the "
                    f"first ten; mAP after {_ROUNDS} rounds {later:.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
