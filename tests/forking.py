"""`morelike` in a process of its own, forked from one that has done the imports.

They take two seconds, and the tests start hundreds of processes.
"""

import multiprocessing
import os
import signal
import subprocess
import sys

IS_POSSIBLE = sys.platform == "linux"

if IS_POSSIBLE:
    CONTEXT = multiprocessing.get_context("forkserver")
    CONTEXT.set_forkserver_preload(["morelike.cli", "morelike.web.app", "sklearn.svm", "uvicorn"])


class Forked:
    """As much of a `subprocess.Popen` as the tests use. It leads a new session."""

    def __init__(self, arguments, env, stdout, stderr):
        waiting, leads = CONTEXT.Pipe(duplex=False)
        how = (arguments, env, stdout.name, stderr.name, leads)
        self._process = CONTEXT.Process(target=_become_morelike, args=how)
        self._process.start()
        leads.close()
        with waiting:
            self.pid = waiting.recv()

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired("morelike", timeout)
        return self.returncode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


def _become_morelike(arguments, env, stdout, stderr, leads):
    from morelike.cli import main

    os.setsid()
    with leads:
        leads.send(os.getpid())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream, path in ((1, stdout), (2, stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["morelike", *arguments]
    main()
