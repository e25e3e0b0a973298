"""A tile's close-up and the viewer's full resolution, as ratios to making the file's thumbnail."""

import io
import tempfile
from pathlib import Path

import imagecodecs
import numpy as np
import pillow_heif
from PIL import Image

from morelike.assets import SAMPLE_IMAGES
from morelike.constants import MAX_CROP_SIDE
from tests.searching import ids
from tests.server import Server

from .timing import seconds

_SIZE = (6000, 4000)
_CLOSE_UP = "crop?x=0.4&y=0.4&width=0.3&height=0.3&side=720"


def write_files(folder: Path) -> None:
    """A mosaic of the sample images, so that it has detail throughout."""
    mosaic = Image.new("RGB", _SIZE)
    for n, path in enumerate(sorted(SAMPLE_IMAGES.rglob("*.jpg"))[:150]):
        mosaic.paste(Image.open(path).resize((400, 400)), (n % 15 * 400, n // 15 * 400))
    mosaic.save(folder / "a.jpg", quality=92)
    mosaic.save(folder / "b.tif", compression="tiff_lzw")
    pillow_heif.from_pillow(mosaic).save(folder / "c.heic", enc_params={"preset": "ultrafast"})
    (folder / "d.jxl").write_bytes(imagecodecs.jpegxl_encode(np.asarray(mosaic), 90, effort=3))


def measure(server: Server, path: str, image: str) -> None:
    def fetch(what: str) -> bytes:
        return server.http.get(f"/api/images/{image}/{what}").raise_for_status().content

    fetch("preview")  # loads the decoder
    full = f"crop?side={MAX_CROP_SIDE}"
    wanted = ("thumbnail", _CLOSE_UP, _CLOSE_UP, full)
    baseline, *taken = (seconds(lambda what=what: fetch(what)) for what in wanted)
    assert Image.open(io.BytesIO(fetch(full))).size == _SIZE
    cells = " | ".join(f"{each / baseline:.2f}" for each in taken)
    print(f"| {path} | {1000 * baseline:.0f} ms | {cells} |")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "photos")).mkdir()
        write_files(folder)
        with Server(folder, Path(scratch, "data"), "--workers", 1, quiet=True) as server:
            print("| 24 megapixels | Thumbnail | Close-up | The same again | Full resolution |")
            for path, image in ids(server).items():
                measure(server, path, image)


if __name__ == "__main__":
    main()
