"""A phrase on the command line, where there is no model yet."""

import os
import subprocess

import pytest

from tests.offering import default_model_hub
from tests.pictures import write_photos
from tests.server import COMMAND, environment, run


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_only_a_yes_at_a_terminal_downloads_the_model(tmp_path):
    photos = write_photos(tmp_path / "photos", each=2)
    search = ["search", str(photos), "--data-dir", str(tmp_path / "data"), "--text", "red"]

    def answered(answer):
        ours, theirs = os.openpty()
        os.write(ours, answer)
        env = environment(hub.env | {"TERM": "dumb"})
        ends = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
        done = subprocess.run([*COMMAND, *search], env=env, timeout=120, check=False, **ends)
        shown = os.read(ours, 10_000).decode()
        os.close(ours), os.close(theirs)
        assert "1.5 GB download from 127.0.0.1" in shown
        return done

    with default_model_hub(tmp_path) as hub:
        piped = run(*search, env=hub.env)
        assert piped.returncode == 1 and "--model google/siglip2" in piped.stderr
        assert (answered(b"\n").returncode, hub.requests) == (1, [])
        assert len(answered(b"y\n").stdout.splitlines()) == 6
        assert len(run(*search, env=hub.env).stdout.splitlines()) == 6
