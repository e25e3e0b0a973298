"""`morelike index` against transformers' plain float32 pipeline: speed, and agreement of vectors.

Usage: python -m benchmarks.model_indexing [FOLDER] [--images N] [--model NAME]

Each side runs as a fresh process on the same pictures, and is timed from its start to its end.
morelike's time includes colour and texture, hashing and its database, which the pipeline lacks.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, locate
from morelike.encoders.pretrained.devices import best_device
from morelike.indexing.collection import visit_collection
from morelike.settings import Settings

PLAIN_PIPELINE = """
import sys
from pathlib import Path
import numpy as np, torch, transformers
from PIL import Image, ImageOps

name, revision, device, folder, output = sys.argv[1:]
transformers.logging.disable_progress_bar()
model = transformers.AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
embed = getattr(model.to(device), "get_image_features", model)
processor = transformers.AutoImageProcessor.from_pretrained(name, revision=revision)
paths, vectors = sorted(Path(folder).iterdir()), []
for start in range(0, len(paths), 16):
    images = [ImageOps.exif_transpose(Image.open(p)).convert("RGB") for p in paths[start:][:16]]
    with torch.inference_mode():
        vectors.append(embed(**processor(images, return_tensors="pt").to(device)).pooler_output)
np.save(output, torch.cat(vectors).cpu().numpy())
"""


def timed(*arguments: object) -> tuple[float, float]:
    """Run Python, and return the seconds on the clock and on the CPU."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    ended, after = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    return ended - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def copy_sample(source: Path, count: int, folder: Path) -> list[str]:
    found = sorted(path for path in source.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    chosen = np.random.default_rng(0).permutation(len(found))[:count]
    folder.mkdir()
    return [Path(shutil.copy(found[at], folder / f"{at:08}.jpg")).name for at in sorted(chosen)]


def stored_vectors(settings: Settings, names: list[str]) -> np.ndarray:
    with visit_collection(settings) as collection:
        vectors, rows = collection.snapshots.current().vectors, collection.catalog.rows_at(names)
        return vectors.take(np.array([rows[name] for name in names]))[:, -vectors.blocks[-1].size :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SAMPLE_IMAGES, help="of JPEG files")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    source, device = locate(options.model, None), best_device()
    Model(source).fetch()

    with tempfile.TemporaryDirectory() as scratch:
        photos, data, output = (Path(scratch, name) for name in ("photos", "data", "plain.npy"))
        names = copy_sample(options.folder, options.images, photos)
        plain = timed(
            "-c", PLAIN_PIPELINE, source.name, source.revision, device.name, photos, output
        )
        ours = timed("-m", "morelike", "index", photos, "--data-dir", data, "--model", source.name)
        stored = stored_vectors(Settings(folder=photos, data_dir=data), names)
        reference = np.load(output)

    cosines = (stored * reference).sum(axis=1) / np.linalg.norm(reference, axis=1)
    print(f"{source.name}, {len(names)} images, {device.name}, {torch.get_num_threads()} threads")
    for side, (clock, cpu) in {
        "plain, torch.float32": plain,
        f"ours, {device.dtype}": ours,
    }.items():
        print(f"{side:22} {clock:7.1f} s {len(names) / clock:6.1f} images/s {cpu:7.1f} CPU s")
    print(f"speed ratio: {plain[0] / ours[0]:.2f} by the clock, {plain[1] / ours[1]:.2f} by CPU")
    print(f"cosine to the plain vectors: least {cosines.min():.4f}, mean {cosines.mean():.4f}")


if __name__ == "__main__":
    main()
