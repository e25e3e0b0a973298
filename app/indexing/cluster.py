"""Indexing on a Dask cluster whose workers see the folder at the same path as this machine."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeVar

from ..encoders.extraction import Extract, Job
from ..errors import ConflictError, MorelikeError, UnreadableError, first_line
from ..settings import Settings
from . import cluster_tasks
from .embedded import Embedded

_T = TypeVar("_T")
_FILES_IN_A_TASK = 16
_TASKS_AHEAD_PER_THREAD = 3
_POLL_SECONDS = 0.5


class ClusterError(ConflictError):
    """The cluster is at fault, and no file. What was indexed before is kept."""


class ClusterWorkers:
    """Results come in the order of their jobs, so the index is the one that local workers make.

    When a worker dies, the scheduler gives its tasks to the others.
    """

    def __init__(self, settings: Settings, check_stop: Callable[[], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ClusterError(
                "--cluster needs Dask. Run `pip install '.[cluster]'` in morelike's folder."
            ) from None
        self._address, self._patience = settings.cluster, settings.cluster_seconds
        self._decode_seconds, self._check_stop = settings.decode_seconds, check_stop
        self._threads, self._count_due = 0, 0.0
        try:
            self._client = Client(self._address, timeout=self._patience, set_as_default=False)
        except Exception as error:  # a bad address, a refusal and a stranger each raise another
            raise ClusterError(
                f"No Dask scheduler answers at {self._address} ({first_line(error)}). "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from error

    def extract(self, jobs: Iterable[Job]) -> Iterator[Extract | UnreadableError]:
        return self._map(jobs, cluster_tasks.extract_all)

    def embed(self, jobs: Iterable[Job], model: str, revision: str) -> Iterator[Embedded | None]:
        """Yield None for a file that cannot be read."""
        return self._map(jobs, cluster_tasks.embed_all, model, revision)

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()

    def _map(self, jobs: Iterable[Job], task: Callable[..., list[_T]], *more: Any) -> Iterator[_T]:
        remaining = iter(jobs)
        pending: deque[tuple[list[Job], list[int | None], Future[Any]]] = deque()
        with self._explained():
            self._count_threads()
            self._require_same_version()
            while True:
                while len(pending) < _TASKS_AHEAD_PER_THREAD * self._count_threads() and (
                    group := list(islice(remaining, _FILES_IN_A_TASK))
                ):
                    sizes = [cluster_tasks.readable_size(job) for job in group]
                    arguments = (version("morelike"), task, group, self._decode_seconds, *more)
                    future = self._client.submit(cluster_tasks.run, *arguments, pure=False)
                    pending.append((group, sizes, self._fetch(future)))
                if not pending:
                    return
                group, sizes, future = pending.popleft()
                worker, sizes_there, outcomes = self._result(future)
                for job, here, there in zip(group, sizes, sizes_there, strict=True):
                    if there != here == cluster_tasks.readable_size(job):
                        raise ClusterError(
                            f"The worker {worker} does not see {os.fsdecode(job.source)!r} as this "
                            "machine does. Mount the folder at the same path on every worker, "
                            "and let its user read it."
                        )
                yield from outcomes

    def _fetch(self, task: Any) -> Future[Any]:
        """Dask's own timeout abandons the transfer, which on a slow link would never end."""

        async def outcome() -> Any:
            return await task

        return asyncio.run_coroutine_threadsafe(outcome(), self._client.loop.asyncio_loop)

    def _result(self, future: Future[Any]) -> Any:
        while not future.done():
            with suppress(TimeoutError):
                future.exception(_POLL_SECONDS)
            self._count_threads()
        return future.result()

    def _count_threads(self) -> int:
        """Wait for a worker if there is none. They may come and go."""
        deadline = time.monotonic() + self._patience
        while time.monotonic() >= self._count_due:
            self._check_stop()
            self._threads = sum(self._client.nthreads().values())
            if self._threads:
                self._count_due = time.monotonic() + _POLL_SECONDS
            elif time.monotonic() > deadline:
                raise ClusterError(
                    f"The cluster has had no workers for {self._patience:g} seconds. "
                    f"Start some with `dask worker {self._address}`."
                )
            else:
                time.sleep(_POLL_SECONDS)
        return self._threads

    def _require_same_version(self) -> None:
        """Asked through the standard library, since our own code may not load there."""
        answers = self._client.run(version, "morelike", on_error="return")
        found = {f"The worker {address}": answer for address, answer in answers.items()}
        try:
            found["The scheduler"] = self._client.run_on_scheduler(version, "morelike")
        except ImportError as error:
            found["The scheduler"] = error
        for who, answer in found.items():
            if not isinstance(answer, OSError):  # it has just died, which is allowed
                theirs = answer if isinstance(answer, str) else None
                cluster_tasks.require_same_version(who, theirs, version("morelike"))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (MorelikeError, InterruptedError):
            raise
        except Exception as error:
            raise ClusterError(
                f"The cluster at {self._address} failed ({first_line(error)}). "
                "Run the command again to carry on."
            ) from error
