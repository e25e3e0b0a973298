"""Stopping on a signal as on Ctrl+C: unwinding closes the database and drops half files."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class _Terminated(SystemExit):
    pass


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    signal.signal(signal.SIGTERM, _unwind)
    # A closed terminal means the same, unless nohup has said otherwise.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    try:
        yield
    except _Terminated:
        # systemd counts death by this signal as a clean stop, but not its exit status.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        raise  # a container's first process cannot die that way


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # `timeout` sends it twice
    raise _Terminated(128 + signal.SIGTERM)
