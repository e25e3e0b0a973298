"""A phrase or a sorting on the command line, where there is no model yet."""

import os
import subprocess

import pytest

from tests.offering import default_model_hub
from tests.pictures import write_photos
from tests.server import COMMAND, environment, run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


def answered(answer, words, hub):
    ours, theirs = os.openpty()
    os.write(ours, answer)
    env = environment(hub.env | {"TERM": "dumb"})
    ends = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    done = subprocess.run([*COMMAND, *words], env=env, timeout=120, check=False, **ends)
    done.stderr = os.read(ours, 10_000).decode()
    os.close(ours), os.close(theirs)
    assert "1.5 GB download from 127.0.0.1" in done.stderr
    return done


def test_only_a_yes_at_a_terminal_downloads_the_model(tmp_path):
    photos = write_photos(tmp_path / "photos", each=2)
    search = ["search", str(photos), "--data-dir", str(tmp_path / "data"), "--text", "red"]
    with default_model_hub(tmp_path) as hub:
        piped = run(*search, env=hub.env)
        assert piped.returncode == 1 and "--model google/siglip2" in piped.stderr
        assert (answered(b"\n", search, hub).returncode, hub.requests) == (1, [])
        assert len(answered(b"y\n", search, hub).stdout.splitlines()) == 6
        assert len(run(*search, env=hub.env).stdout.splitlines()) == 6


def test_a_sorting_offers_the_model_and_says_when_it_goes_without(tmp_path):
    photos, without = write_photos(tmp_path / "photos", each=2), "goes by colour and texture"
    sort = ["sort", str(photos), "--data-dir", str(tmp_path / "data"), "--from-folders", ""]
    with default_model_hub(tmp_path) as hub:
        piped = run(*sort, env=hub.env)
        assert (piped.returncode, hub.requests) == (0, []) and without in piped.stderr
        accepted = answered(b"y\n", sort, hub)
        assert accepted.returncode == 0 and hub.requests and without not in accepted.stderr
        assert without not in run(*sort, env=hub.env).stderr
