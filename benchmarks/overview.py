"""How well the overview's groups agree with known classes, beside k-means with as many groups.

Usage: python -m benchmarks.overview FOLDER [--data-dir FOLDER] [--model NAME]

Each image's class is its first subfolder. Purity is the share of images in their group's
commonest class.
"""

import argparse
from collections import Counter
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

import morelike


def judge(name: str, classes: list[str], groups: list[int]) -> None:
    pairs, best = Counter(zip(groups, classes, strict=True)), {}
    for (group, _), count in pairs.most_common():
        best.setdefault(group, count)
    purity, shared = sum(best.values()) / len(groups), adjusted_mutual_info_score(classes, groups)
    print(
        f"{name}: {len(best)} groups, purity {purity:.2f}, adjusted mutual information {shared:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()
    with morelike.open(options.folder, options.data_dir, options.model) as images:
        groups, (paths, vectors) = images.overview().groups, images.vectors()
        group_of = {image.path: group.id for group in groups for image in group.images()}
    classes = [path.partition("/")[0] for path in paths]
    judge("The overview", classes, [group_of[path] for path in paths])
    judge("k-means", classes, list(KMeans(len(groups), random_state=0).fit_predict(vectors)))


if __name__ == "__main__":
    main()
