"""The real `morelike` command, as a server or run to its end."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import httpx

from tests import forking

COMMAND = [sys.executable, "-m", "morelike"]


def environment(extra=None):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("MORELIKE_")}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def start(command, env, stdout, stderr, before_start=None):
    """Benchmarks get a new interpreter, and so do tests that change more than its settings."""
    changed = {name for name, _ in env.items() - os.environ.items()}
    is_plain = command[:3] == COMMAND and all(name.startswith("MORELIKE_") for name in changed)
    if forking.IS_POSSIBLE and "PYTEST_VERSION" in os.environ and is_plain and not before_start:
        return forking.Forked(command[3:], env, stdout, stderr)
    return subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
        preexec_fn=before_start,
    )


def kill(process):
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run(*arguments, env=None, text=True):
    command, mode = [*COMMAND, *map(str, arguments)], "r" if text else "rb"
    with tempfile.NamedTemporaryFile(mode) as out, tempfile.NamedTemporaryFile(mode) as err:
        process = start(command, environment(env), out, err)
        try:
            process.wait(600)
        finally:
            kill(process)
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, process.returncode, out.read(), err.read())


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class Server:
    """Ready on entry, and killed without warning on exit. Has no model unless one is named."""

    def __init__(
        self, folder, data_dir, *arguments, env=None, wait=True, before_start=None, quiet=False
    ):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*COMMAND, "serve", *([str(folder)] if folder else [])]
        self.command += ["--port", str(self.port), *map(str, arguments)]
        self.command += ["--data-dir", str(data_dir)] if data_dir else []
        self.env = environment({"MORELIKE_MODEL": "none"} | (env or {}))
        token = self.env.get("MORELIKE_TOKEN")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.wait, self.before_start, self.quiet = wait, before_start, quiet

    def __enter__(self):
        self.log = tempfile.NamedTemporaryFile()
        self.process = start(self.command, self.env, self.log, self.log, self.before_start)
        self.http = self.client()
        try:
            wait_for(self._answers)
            if self.wait:
                self.wait_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        if not self.quiet:
            print(self.output())
        self.http.close()
        self.log.close()

    def client(self):
        return httpx.Client(base_url=self.url, headers=self.headers, timeout=120, trust_env=False)

    def kill(self):
        kill(self.process)

    def output(self):
        with open(self.log.name, errors="replace") as log:
            return log.read()

    def get(self, path, /, **query):
        return parsed(self.http.get(path, params=query or None))

    def post(self, path, json=None):
        return parsed(self.http.post(path, json=json))

    def items(self, path, /, **query):
        found = []
        while True:
            page = self.get(path, limit=1000, offset=len(found), **query)
            found += page["items"]
            if not page["items"] or len(found) >= page["total"]:
                return found

    def wait_ready(self):
        wait_for(lambda: self.get("/api/status")["state"] != "indexing", 600)
        return self.get("/api/status")

    def _answers(self):
        assert self.process.poll() is None, self.output()
        with suppress(httpx.TransportError):
            return self.http.get("/healthz")
        return None


def parsed(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json() if response.content else None
