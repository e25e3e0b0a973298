"""How well a search finds "X without Y", where every object in the pictures is known.

Usage: python -m benchmarks.avoiding FOLDER [--data-dir FOLDER] [--avoid NAME]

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

_LEAST, _ROUNDS = 5, 1


def pictures_by_object(folder: Path) -> dict[str, set[str]]:
    boxes, found = json.loads((folder / "boxes.json").read_text()), defaultdict(set)
    names = {each["id"]: each["name"].replace("person", "people") for each in boxes["categories"]}
    paths = {file.name: file.relative_to(folder).as_posix() for file in folder.rglob("*")}
    files = {each["id"]: paths[each["file_name"]] for each in boxes["images"]}
    for box in boxes["annotations"]:
        found[names[box["category_id"]]].add(files[box["image_id"]])
    return found


def judge(search: morelike.Search, wanted: set[str], unwanted: set[str]) -> list[float]:
    """At the start, and after a round. Marked pictures count as they were marked."""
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
    parser.add_argument("--avoid", default="people", help="Y, one of COCO's categories")
    options = parser.parse_args()
    has = pictures_by_object(options.folder)
    y = options.avoid
    things = [x for x in has if min(len(has[x] - has[y]), len(has[x] & has[y])) >= _LEAST]
    figures = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        morelike.open(options.folder, options.data_dir or scratch, DEFAULT_MODEL) as images,
    ):
        for x in things:
            wanted = has[x] - has[y]
            starts = {
                "X": {"text": x},
                f"X without {y}": {"text": f"{x} without {y}"},
                "an example": {"examples": min(wanted)},
                f"an example, avoiding {y}": {"examples": min(wanted), "avoid": y},
            }
            for way, start in starts.items():
                search = images.search(**start, batch_size=10, seed=0)
                figures[way].append(judge(search, wanted, has[y]))
    for way, rows in figures.items():
        first, shown, later, _ = np.mean(rows, axis=0)
        print(
            f"{way}, for {len(rows)} things: mAP {first:.2f}, with {y} in {shown:.0%} of the first "
            f"ten; mAP after a round {later:.2f}"
        )


if __name__ == "__main__":
    main()
