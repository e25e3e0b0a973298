"""A program that uses morelike, and prints what is different about its process afterwards."""

import json
import logging
import os
import signal
import sys
import threading
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile
from threadpoolctl import threadpool_info, threadpool_limits


def state():
    return {
        "BLAS threads": {each["filepath"]: each["num_threads"] for each in threadpool_info()},
        **{k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"},
        "Pillow": [Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES],
        "signals": [str(signal.getsignal(each)) for each in (signal.SIGINT, signal.SIGTERM)],
        "logging": [logging.root.level, len(logging.root.handlers)],
        "random": np.random.get_state()[1].tolist(),
        "folder": os.getcwd(),
    }


def differences(before):
    after = state()
    after["BLAS threads"] = {name: after["BLAS threads"][name] for name in before["BLAS threads"]}
    return [name for name in before | after if before.get(name) != after.get(name)]


if __name__ == "__main__":
    photos, work, model = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    del os.environ["KMP_DUPLICATE_LIB_OK"]  # threadpoolctl's, from the import above
    threadpool_limits(3)
    before, threads = state(), threading.active_count()

    import morelike

    # The low limit brings in the compressed index too.
    with morelike.open(photos, work / "data", model, workers=1, exact_limit=1) as images:
        text = None if model == "none" else "red"
        search = images.search(["red/0.jpg"], text=text, boxes=[("red/1.jpg", (0, 0, 0.5, 0.5))])
        search.label({image: image.path.startswith("red") for image in search.batch()})
        search.results()._repr_html_()
        search.progress()
        search.export(format="xmp", keyword="red", marked=True)
        found = differences(before)
    found += differences(before)
    deadline = time.monotonic() + 30  # those that listened to the decoding processes are ending
    while threading.active_count() > threads and time.monotonic() < deadline:
        time.sleep(0.01)
    print(json.dumps(found + [each.name for each in threading.enumerate()[threads:]]))
