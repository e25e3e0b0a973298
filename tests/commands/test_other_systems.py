"""What Windows and Kubernetes do differently, imitated here."""

import errno
import os
import subprocess
import sys

import pytest

from morelike.commands.terminal import is_closed_pipe
from morelike.settings import Settings
from tests.pictures import write_photos
from tests.server import Server, environment, run


def morelike_after(statement):
    return [sys.executable, "-c", f"{statement}; import morelike.cli; morelike.cli.main()"]


@pytest.mark.parametrize(("value", "port"), [("tcp://10.96.0.7:80", 8000), ("8001", 8001)])
def test_a_kubernetes_service_link_is_no_port(monkeypatch, value, port):
    monkeypatch.setenv("MORELIKE_PORT", value)
    assert (Settings().port, Settings(port=9).port) == (port, 9)


def test_scripts_and_styles_keep_their_types_whatever_the_system_says(tmp_path):
    server = Server(tmp_path, tmp_path / "data", wait=False)
    server.command[:3] = morelike_after(
        "import mimetypes; [mimetypes.add_type('text/plain', e) for e in ('.js', '.css', '.svg')]"
    )
    with server:
        for path, expected in {
            "/static/js/api.js": "text/javascript",
            "/static/css/base.css": "text/css",
            "/static/icon.svg": "image/svg+xml",
            "/docs/assets/swagger-ui-bundle.js": "text/javascript",
        }.items():
            assert server.http.get(path).headers["content-type"].startswith(expected)


def test_a_code_page_without_a_letter_prints_its_escape(tmp_path):
    photos = write_photos(tmp_path / "photos", each=4)
    (photos / "red").rename(photos / "λ")
    options = ["--data-dir", tmp_path / "data", "--model", "none", "--output", tmp_path / "report"]
    options += ["--searches", 3, "--rounds", 1, "--batch-size", 2, "--strategy", "random"]
    env = {"PYTHONIOENCODING": "ascii"}
    outcome = run("evaluate", photos, *options, env=env)
    assert outcome.returncode == 0, outcome.stderr
    assert "\\xb1 is a 95%" in outcome.stdout


def test_a_closed_pipe_ends_quietly_without_sigpipe(tmp_path):
    photos = write_photos(tmp_path / "photos", each=1)
    command = morelike_after("import signal; del signal.SIGPIPE, signal.SIGHUP")
    command += ["search", photos, "--like", photos / "red/0.jpg", "--data-dir", tmp_path / "data"]
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        env = environment({"MORELIKE_MODEL": "none"})
        outcome = subprocess.run(command, env=env, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert outcome.returncode == 141 and b"Traceback" not in outcome.stderr


def test_windows_calls_a_closed_pipe_an_invalid_argument(monkeypatch):
    error = OSError(errno.EINVAL, "Invalid argument")
    assert not is_closed_pipe(error)
    monkeypatch.setattr(sys, "platform", "win32")
    assert is_closed_pipe(error) and not is_closed_pipe(OSError(errno.ENOSPC, "No space"))
