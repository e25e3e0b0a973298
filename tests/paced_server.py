"""morelike with a model that takes only as many batches as the file named by BATCHES allows."""

import itertools
import os
import time
from pathlib import Path

from morelike.cli import main
from morelike.encoders.pretrained import Model

embed_images, calls = Model.embed_images, itertools.count(1)


def paced(model, pixels):
    call = next(calls)
    while call > int(Path(os.environ["BATCHES"]).read_text() or 0):
        time.sleep(0.02)
    return embed_images(model, pixels)


if __name__ == "__main__":
    Model.embed_images = paced
    main()
