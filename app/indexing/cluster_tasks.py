"""What runs on a Dask worker. It decodes in child processes, so no file can kill the worker."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib.metadata import version
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count

from ..arrays import Floats, Pixels
from ..decoding.workers import Workers
from ..encoders import pretrained
from ..encoders.extraction import Extract, Job, extract
from ..errors import ConflictError, ModelError, UnreadableError

_T = TypeVar("_T")
_RUNNING_VERSION = version("morelike")  # an upgrade on disk does not change a running worker
_SHARED = Lock()
# The model takes one batch at a time, and each thread that ran it would get its own OpenMP team.
_MODEL_THREAD = ThreadPoolExecutor(1, thread_name_prefix="model")


def run(
    expected_version: str, task: Callable[..., _T], jobs: list[Job], seconds: float, *more: Any
) -> tuple[str, list[int | None], _T]:
    """Return this worker's address, the size of each file as it sees it, and the task's result."""
    from distributed import get_worker

    worker = get_worker()
    require_same_version(f"The worker {worker.address}", _RUNNING_VERSION, expected_version)
    with _SHARED:
        decoders = _decoders(worker.state.nthreads, seconds)
    try:
        return worker.address, list(map(readable_size, jobs)), task(decoders, jobs, *more)
    except ModelError as error:
        raise ModelError(f"On the worker {worker.address}: {error}") from error


def extract_all(decoders: Workers, jobs: list[Job]) -> list[Extract | UnreadableError]:
    return [outcome for _, outcome in decoders.map(extract, jobs)]


def embed_all(
    decoders: Workers, jobs: list[Job], name: str, revision: str
) -> list[tuple[bytes, Floats] | None]:
    with _SHARED:
        model = _model(name, revision)
    outcomes = extract_all(decoders, jobs)
    pixels = [o.model_pixels for o in outcomes if isinstance(o, Extract)]
    embed = partial(_embed, model, np.array(pixels), decoders.count)
    vectors = iter(_MODEL_THREAD.submit(embed).result() if pixels else ())
    return [(o.content_hash, next(vectors)) if isinstance(o, Extract) else None for o in outcomes]


def _embed(model: pretrained.Model, pixels: Pixels, threads: int) -> Floats:
    with suppress(ImportError):  # the model says how to install it
        import torch

        # Dask sets OMP_NUM_THREADS=1, expecting its own threads to run side by side.
        torch.set_num_threads(min(threads, cpu_count()))
    return model.embed_images(pixels)


def readable_size(job: Job) -> int | None:
    with suppress(OSError):
        return os.stat(job.source).st_size if os.access(job.source, os.R_OK) else None
    return None


def require_same_version(who: str, theirs: str | None, ours: str) -> None:
    if theirs != ours:
        has = f"runs morelike {theirs}" if theirs else "has no morelike"
        raise ConflictError(f"{who} {has}. Install morelike {ours} there, and restart it.")


@cache
def _decoders(count: int, seconds: float) -> Workers:
    return Workers(count, seconds)


@lru_cache(maxsize=1)
def _model(name: str, revision: str) -> pretrained.Model:
    source = pretrained.locate(name, revision)
    if source.revision != revision:
        raise ModelError(f"The model {name} has other contents than where the command runs.")
    return pretrained.Model(source)
