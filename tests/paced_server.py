"""morelike with a model that takes only as many batches as the file named by BATCHES allows."""

import itertools
import os
import time
from pathlib import Path

from morelike.cli import main
from morelike.encoders.pretrained import Model
from morelike.encoders.pretrained.model import LEAST_BATCH

embed_with_regions, calls = Model.embed_with_regions, itertools.count(1)


def paced(model, *images):
    call = next(calls)
    while call > int(Path(os.environ["BATCHES"]).read_text() or 0):
        time.sleep(0.02)
    return embed_with_regions(model, *images)


if __name__ == "__main__":
    Model.embed_with_regions = paced
    Model.batch_size = LEAST_BATCH
    main()
