"""How many planted copies `morelike duplicates` finds, and how its time grows.

Usage: python -m benchmarks.duplicates FOLDER [--each N] [--seed N] [--kind KIND] [--work FOLDER]
       python -m benchmarks.duplicates FOLDER --images 10000 100000 [--work FOLDER]

The first plants N copies for each kind of edit, and runs imagehash on the same files. Pictures
that it draws in are named, since a real folder has duplicates of its own. With --kind, they are
planted among look-alikes that are made from the folder. The second makes small
collages of the folder's pictures, of which one in fifty is an edited copy, and counts the CPU time
of all processes. Both import stand-in vectors, so that no time goes on colour and texture.
"""

import argparse
import csv
import os
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import imagehash
import numpy as np
import psutil
from PIL import Image
from scipy.sparse.csgraph import connected_components

from tests.edits import EDITS, HARDER_EDITS
from tests.server import COMMAND, environment, run

from . import timing
from .look_alikes import KINDS

_SMALL, _PIECES, _ONE_IN = (96, 72), 4, 50
_LOOK_ALIKES = 200
_BITS_APART = (6, 10, 14)  # of 64; imagededup's default is 10


def plant(sources: list[Path], folder: Path, each: int, rng: np.random.Generator) -> None:
    """A file's name is its original's number, and its edit."""
    folder.mkdir()
    edits = [*EDITS, *HARDER_EDITS] * each
    for n, at in enumerate(rng.permutation(len(sources))):
        (folder / f"{n}-original.jpg").symlink_to(sources[at].resolve())
        if n < len(edits):
            copy = edits[n](Image.open(sources[at]).convert("RGB"), rng)
            copy.save(folder / f"{n}-{edits[n].__name__}.jpg", quality=85)


def make_look_alikes(
    kind: str, photos: list[Path], folder: Path, rng: np.random.Generator
) -> list[Path]:
    folder.mkdir()
    for n, image in enumerate(islice(KINDS[kind](photos, rng), _LOOK_ALIKES)):
        image.save(folder / f"{n}.jpg", quality=90)
    return sorted(folder.iterdir())


def make_collages(sources: list[Path], folder: Path, count: int, rng: np.random.Generator) -> None:
    """Soft blends of parts of several pictures, so that no two show the same."""
    folder.mkdir()
    smalls = [Image.open(path).convert("RGB").resize((160, 120)) for path in sources[:2000]]

    def piece() -> Image.Image:
        left, top = rng.integers(160 - _SMALL[0]), rng.integers(120 - _SMALL[1])
        return smalls[rng.integers(len(smalls))].crop(
            (left, top, left + _SMALL[0], top + _SMALL[1])
        )

    for n in range(count - count // _ONE_IN):
        image = piece()
        for layer in range(2, _PIECES + 1):
            coarse = 255 * (rng.permutation(12).reshape(3, 4) < 12 / layer).astype(np.uint8)
            image.paste(piece(), mask=Image.fromarray(coarse).resize(_SMALL))
        image.save(folder / f"{n}-original.jpg", quality=90)
        if n < count // _ONE_IN:
            edit = EDITS[n % len(EDITS)]
            edit(image, rng).save(folder / f"{n}-{edit.__name__}.jpg", quality=85)


def with_morelike(folder: Path) -> tuple[dict[str, str], list[float]]:
    """Return each listed file's group, and the CPU seconds of a first and a second run."""
    names = sorted(os.listdir(folder))
    with tempfile.TemporaryDirectory() as scratch:
        vectors, paths, data = (Path(scratch, name) for name in ("v.npy", "paths.txt", "data"))
        lists = [Path(scratch, f"{n}.csv") for n in range(2)]
        np.save(vectors, np.random.default_rng(0).normal(size=(len(names), 8)).astype(np.float32))
        paths.write_text("\n".join(names))
        run(
            "import-vectors", vectors, paths, "--root", folder, "--data-dir", data
        ).check_returncode()
        runs = [_cpu_seconds("duplicates", folder, "--data-dir", data, "-o", out) for out in lists]
        rows = list(csv.DictReader(lists[0].read_text("utf-8-sig").splitlines()))
    return {row["path"]: row["group"] for row in rows}, runs


def _cpu_seconds(*arguments: object) -> float:
    """Of the command and its workers, which it does not wait for, so they are watched."""
    process, seconds = psutil.Popen([*COMMAND, *map(str, arguments)], env=environment()), {}
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for each in (process, *process.children(recursive=True)):
                seconds[each.pid] = sum(each.cpu_times()[:2])
        time.sleep(0.1)
    assert process.returncode == 0
    return sum(seconds.values())


def with_imagehash(folder: Path) -> dict[str, dict[str, int]]:
    """Its pHash, as it comes and under all eight turns and mirrors, of each pair."""
    names, hashes = sorted(os.listdir(folder)), []
    for name in names:
        image = Image.open(folder / name).convert("L").resize((32, 32), Image.Resampling.LANCZOS)
        views = [image, *map(image.transpose, Image.Transpose)]
        hashes.append([np.packbits(imagehash.phash(v).hash).view(np.uint64)[0] for v in views])
    bits = np.array(hashes)
    apart = np.bitwise_count(bits[:, None, :1] ^ bits[None])
    found = {}
    for way, distances in (("pHash", apart[..., 0]), ("pHash, 8 ways", apart.min(axis=2))):
        for most in _BITS_APART:
            groups = connected_components(distances <= most, directed=False)[1]
            found[f"{way}, {most} bits"] = dict(zip(names, groups.tolist(), strict=True))
    return found


def report(title: str, groups: dict, folder: Path, in_detail: bool = False) -> None:
    """An original is drawn in if its group holds a file of any other original."""
    files = [(name, *name.removesuffix(".jpg").split("-")) for name in os.listdir(folder)]
    planted, found, numbers = Counter(), Counter(), {}
    for name, number, edit in files:
        numbers.setdefault(groups.get(name, name), set()).add(number)
        planted[edit] += 1
        found[edit] += groups.get(name, name) == groups.get(f"{number}-original.jpg")
    drawn = [n for n, _, edit in files if edit == "original" and len(numbers[groups.get(n, n)]) > 1]
    shares = []
    for kind, edits in (("edits", EDITS), ("harder edits", HARDER_EDITS)):
        hits, total = (sum(tally[edit.__name__] for edit in edits) for tally in (found, planted))
        shares += [f"{hits} of {total} {kind} ({hits / total:.1%})"] if total else []
    share = len(drawn) / planted["original"]
    print(f"{title}: found {', '.join(shares)}; drew in {len(drawn)} ({share:.2%})", flush=True)
    if in_detail:
        print(
            "  "
            + ", ".join(f"{e} {found[e]}/{planted[e]}" for e in sorted(planted) if e != "original")
        )
        for name in sorted(drawn, key=groups.get)[:100]:
            print(f"  group {groups[name]}: {(folder / name).resolve()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", choices=KINDS)
    parser.add_argument("--images", nargs="+", type=int, default=[])
    parser.add_argument("--work", type=Path, help="keeps what was generated, for the next run")
    options = parser.parse_args()
    sources, rng = sorted(options.folder.rglob("*.jpg")), np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        work, firsts = options.work or Path(scratch), []
        work.mkdir(exist_ok=True)
        for count in options.images:
            if not (folder := work / str(count)).exists():
                make_collages(sources, folder, count, rng)
            groups, (first, second) = with_morelike(folder)
            report(f"{count:,} pictures", groups, folder)
            timing.compare("A second run", second, "the first", first)
            firsts.append(first)
        if len(firsts) > 1:
            timing.compare("The most pictures", firsts[-1], "the fewest", firsts[0])
        if not options.images:
            if not (folder := work / "planted").exists():
                if options.kind:
                    sources = make_look_alikes(options.kind, sources, work / options.kind, rng)
                plant(sources, folder, options.each, rng)
            report("morelike", with_morelike(folder)[0], folder, in_detail=True)
            for title, groups in with_imagehash(folder).items():
                report(title, groups, folder)


if __name__ == "__main__":
    main()
