"""One child process that runs jobs: the parent's handle on it, and the child's own loop.

It is a fresh interpreter spoken to over pipes. Forking a threaded server is unsafe, and
multiprocessing's spawn would import the whole program again in every child.
"""

import ctypes
import faulthandler
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import MorelikeError

_START_SECONDS = 120
_ORPHAN_GRACE_SECONDS = 5
_BACKGROUND_NICENESS = 10
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# glibc would hand each file's buffers back to the system, and fault them in again for the next.
_KEEP_BUFFERS = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(64 << 20)}
_SET_PARENT_DEATH_SIGNAL = 1


class ProcessDiedError(Exception):
    pass


class ProcessHungError(Exception):
    pass


class StartError(MorelikeError):
    """No job can run, through no fault of its own."""

    status = 503


class WorkerProcess:
    """For one thread at a time, except that any thread may kill it."""

    def __init__(self, background: bool, starter: ThreadPoolExecutor) -> None:
        """Linux ends the child with the thread that started it, so `starter` must last."""
        try:
            self._process = starter.submit(
                subprocess.Popen,
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({background})"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ
                | _ONE_THREAD
                | _KEEP_BUFFERS
                | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # out of reach of the terminal's Ctrl-C, even while starting
            ).result()
        except (OSError, RuntimeError) as error:  # the latter: out of threads, or exiting
            raise StartError(f"A decoding process could not be started: {error}.") from error
        self._modules: set[str] = set()
        self._replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, name="worker replies", daemon=True).start()

    def prepare(self, function: Callable[..., Any]) -> None:
        """Have the child import the function's module, so that no job's time is spent on it."""
        if function.__module__ not in self._modules:
            outcome = self.run(callable, function, _START_SECONDS)
            if isinstance(outcome, Exception):
                raise StartError(f"A decoding process could not be started: {outcome}.")
            self._modules.add(function.__module__)

    def run(self, function: Callable[[Any], Any], job: object, seconds: float) -> Any:
        """Return the result, or the exception that the function raised."""
        assert self._process.stdin
        request = pickle.dumps((function, job, seconds), pickle.HIGHEST_PROTOCOL)
        try:
            _send(self._process.stdin, request)
            reply = self._replies.get(timeout=seconds)
        except queue.Empty:
            raise ProcessHungError from None
        except (OSError, ValueError):  # the pipe is broken, or closed
            raise ProcessDiedError from None
        if reply is None:
            raise ProcessDiedError
        return pickle.loads(reply)

    def kill(self) -> None:
        """Does not wait: a process stuck on a dead network share may take any time to go."""
        self._process.kill()

    def _listen(self) -> None:
        assert self._process.stdout
        while reply := _receive(self._process.stdout):
            self._replies.put(reply)
        self._replies.put(None)
        with suppress(OSError), self._process:  # closes the pipes and reaps the child
            pass


def serve(background: bool) -> None:
    """The child's main loop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, ctypes.c_ulong(signal.SIGKILL))
        with suppress(OSError):  # when memory runs out, be killed in place of the server
            Path("/proc/self/oom_score_adj").write_text("1000")
    if background and hasattr(os, "nice"):
        os.nice(_BACKGROUND_NICENESS)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Decoders print warnings of their own, which belong neither in the pipe nor on the terminal.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    warnings.simplefilter("ignore")

    waiting: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        while request := _receive(requests):
            waiting.put(request)
        os._exit(0)  # the parent has gone, however that happened

    threading.Thread(target=listen, daemon=True).start()
    while True:
        _send(replies, _answer(waiting.get()))


def _answer(request: bytes) -> bytes:
    try:
        function, job, seconds = pickle.loads(request)
        # Off Linux, this ends an orphan whose decoder never lets the listening thread run.
        faulthandler.dump_traceback_later(seconds + _ORPHAN_GRACE_SECONDS, exit=True)
        return pickle.dumps(function(job), pickle.HIGHEST_PROTOCOL)
    except MorelikeError as error:
        return pickle.dumps(error)
    except MemoryError:
        return pickle.dumps(MemoryError())
    except Exception as error:
        return pickle.dumps(RuntimeError(f"{type(error).__name__}: {error}"))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes | None:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    return message if size and len(message) == size else None
