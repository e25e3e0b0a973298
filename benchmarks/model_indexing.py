"""`morelike index` without PyTorch, against transformers' plain float32 pipeline on the CPU.

Usage: python -m benchmarks.model_indexing [FOLDER] [--images N] [--model NAME] [--other PYTHON]

Each side runs as a fresh process on the same pictures, and is timed from its start to its end.
morelike's time includes colour and texture, regions, hashing and its database.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

import morelike
from benchmarks.timing import compare
from morelike.assets import SAMPLE_IMAGES
from morelike.encoders.pretrained import DEFAULT_MODEL, Model, locate
from morelike.vectors import region_codes

WITHOUT_PYTORCH = """
import sys
class Refusal:
    def find_spec(self, name, *_):
        if name in ("torch", "transformers"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Refusal())
from morelike.cli import main
main()
"""

PLAIN_PIPELINE = """
import sys
from pathlib import Path
import numpy as np, torch, transformers
from PIL import Image, ImageOps

saved, folder, output = sys.argv[1:]
transformers.logging.disable_progress_bar()
model = transformers.AutoModel.from_pretrained(saved, dtype=torch.float32)
embed = getattr(model, "get_image_features", model)
processor = transformers.AutoImageProcessor.from_pretrained(saved)
paths, vectors = sorted(Path(folder).iterdir()), []
for start in range(0, len(paths), 16):
    images = [ImageOps.exif_transpose(Image.open(p)).convert("RGB") for p in paths[start:][:16]]
    with torch.inference_mode():
        vectors.append(embed(**processor(images, return_tensors="pt")).pooler_output)
np.save(output, torch.cat(vectors).numpy())
"""


def timed(*command: object) -> tuple[float, float]:
    """Run a command, and return the seconds on the clock and on the CPU."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(list(map(str, command)), check=True)
    ended, after = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    return ended - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def copy_sample(source: Path, count: int, folder: Path) -> list[str]:
    found = sorted(path for path in source.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    chosen = np.random.default_rng(0).permutation(len(found))[:count]
    folder.mkdir()
    return [Path(shutil.copy(found[at], folder / f"{at:08}.jpg")).name for at in sorted(chosen)]


def time_regions(model: Model, paths: list[Path]) -> None:
    images = [Image.open(path).convert("RGB") for path in paths]
    pixels = np.array([model.source.input.fit(image) for image in images])

    def with_regions() -> None:
        found = model.embed_with_regions(pixels, [image.size for image in images])
        region_codes.encode(found.regions, found.boxes)

    def cpu_seconds(work: Callable[[], object]) -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    both = (with_regions, lambda: model.embed_images(pixels))
    ours, without = np.median([[cpu_seconds(work) for work in both] for _ in range(3)], axis=0)
    compare(f"CPU time for {len(paths)} images with regions", ours, "without", without)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SAMPLE_IMAGES, help="of JPEG files")
    parser.add_argument("--images", type=int, default=1000)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--other", metavar="PYTHON", help="that of another release, to time too")
    options = parser.parse_args()
    model = Model(source := locate(options.model, None))
    saved = model.fetch()  # given a name instead, transformers would report to the hub
    print(f"{source.name} in {model.precision()}")

    with tempfile.TemporaryDirectory() as scratch:
        photos, data, output = (Path(scratch, name) for name in ("photos", "data", "plain.npy"))
        names = copy_sample(options.folder, options.images, photos)
        index = ("index", photos, "--model", source.name, "--data-dir")
        plain = (PLAIN_PIPELINE, saved, photos, output)
        times = {
            "ours": timed(sys.executable, "-c", WITHOUT_PYTORCH, *index, data),
            "plain": timed(sys.executable, "-c", *plain),
        }
        if options.other:
            times["other"] = timed(options.other, "-m", "morelike", *index, f"{data}-other")
        time_regions(model, [photos / name for name in names[: model.batch_size]])
        with morelike.open(photos, data) as images:
            stored = dict(zip(*images.vectors(), strict=True))
        reference = np.load(output)

    for side, (clock, cpu) in times.items():
        print(
            f"{side:6} {clock:6.1f} s {len(names) / clock:5.1f} images/s {cpu:6.1f} CPU s; ours is "
            f"{clock / times['ours'][0]:.2f} times as fast, or {cpu / times['ours'][1]:.2f} by CPU"
        )
    reference /= np.linalg.norm(reference, axis=1, keepdims=True)
    cosines = (np.array([stored[name] for name in names]) * reference).sum(axis=1)
    print(f"cosine to the plain vectors: least {cosines.min():.4f}, mean {cosines.mean():.4f}")


if __name__ == "__main__":
    main()
