"""Large collections: rounds, memory, fidelity, indexing, rescans and a cluster.

Usage: python -m benchmarks.scale [FOLDER ...] [--work FOLDER] [--only PART ...]

The vectors are clustered, and derived from the default model's embeddings of the folders' pictures.
Needs Linux, the semantic and benchmarks extras, 12 GB of memory and 20 GB of disk.
"""

import argparse
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from morelike.assets import SAMPLE_IMAGES

from .scaling.chances import measure_chances
from .scaling.fidelity import margin_sampling_round, measure_fidelity
from .scaling.files import measure_indexing, measure_rescan
from .scaling.rounds import import_vectors, measure_rounds
from .scaling.sorting import measure_sorting
from .scaling.vectors import Generated, generate, real_embeddings
from .timing import compare

PARTS = ("rounds", "chances", "sorting", "fidelity", "ten-million", "indexing", "rescan", "cluster")
_CLUSTER_TEST = ("tests/indexing/test_cluster.py", "-k", "killed_midway", "-v", "--no-header")


def measure(folders: list[Path], work: Path, sections: list[str]) -> None:
    @cache
    def imported(count: int, size: int) -> Generated:
        made = generate(real_embeddings(folders, work), count, size, work)
        print(f"\n{count:,} × {size}")
        import_vectors(made)
        return made

    if "rounds" in sections:
        median, small = measure_rounds(imported(100_000, 768), 100)
        rival = margin_sampling_round(imported(100_000, 768))
        compare("scikit-activeml's margin sampling", rival, "our median round", median)
        _, large = measure_rounds(imported(1_000_000, 768), 100)
        compare("95th percentile at a million", large, "at 100,000", small)
    if "chances" in sections:
        measure_chances(imported(1_000_000, 768), 30)
    if "sorting" in sections:
        measure_sorting(imported(1_000_000, 768))
    if "fidelity" in sections:
        for count, searches in ((100_000, 500), (1_000_000, 60)):
            made = imported(count, 768)
            print(f"\nAgainst the exact scan of {count:,}")
            measure_fidelity(made, searches)
    if "ten-million" in sections:
        measure_rounds(imported(10_000_000, 128), 40)
    if "indexing" in sections:
        measure_indexing(work)
    if "rescan" in sections:
        measure_rescan(work)
    if "cluster" in sections:
        subprocess.run([sys.executable, "-m", "pytest", *_CLUSTER_TEST], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, default=[SAMPLE_IMAGES])
    parser.add_argument("--work", type=Path, help="keeps what was generated, for the next run")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        measure(options.folders, work, options.only)


if __name__ == "__main__":
    main()
