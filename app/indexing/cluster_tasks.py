"""What runs on a Dask worker. It decodes in child processes, so no file can kill the worker."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import version
from threading import Lock
from typing import Any, TypeVar

from ..decoding.workers import Workers
from ..encoders import pretrained
from ..encoders.extraction import Extract, Job, extract
from ..errors import ConflictError, ModelError, UnreadableError
from .embedded import Embedded, embed

_T = TypeVar("_T")
_RUNNING_VERSION = version("morelike")  # an upgrade on disk does not change a running worker
_SHARED = Lock()
_MODEL_IN_USE = Lock()  # one batch occupies all the worker's threads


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
) -> list[Embedded | None]:
    with _SHARED:
        model = _model(name, revision, decoders.count)
    outcomes = extract_all(decoders, jobs)
    images = [
        (each.content_hash, each.model_pixels, (each.width, each.height))
        for each in outcomes
        if isinstance(each, Extract) and each.model_pixels is not None
    ]
    with _MODEL_IN_USE:
        embedded = iter(embed(model, images))
    return [next(embedded) if isinstance(each, Extract) else None for each in outcomes]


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
def _model(name: str, revision: str, threads: int) -> pretrained.Model:
    source = pretrained.locate(name, revision)
    if source.revision != revision:
        raise ModelError(f"The model {name} has other contents than where the command runs.")
    return pretrained.Model(source, threads)
