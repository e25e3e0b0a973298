"""The Makefile's own logic, with a stand-in for the environment that it installs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.needs import need

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def checkout(tmp_path):
    need(shutil.which("make"), "make is not installed")
    for name in ["Makefile", "pyproject.toml", "constraints.txt"]:
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def make(checkout, *arguments):
    # Not the inherited environment: under `make test` it holds that make's variables.
    env = {"PATH": os.environ["PATH"], "HOME": "/home/some one"}
    command = ["make", "--silent", *arguments]
    return subprocess.run(command, cwd=checkout, env=env, capture_output=True, text=True)


def arguments_of_morelike(checkout, *variables):
    program = checkout / ".venv" / "bin" / "morelike"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
    program.chmod(0o755)
    result = make(checkout, "--assume-old=.venv/has-base", "run", *variables)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split("\0")[:-1]


def test_make_run_opens_the_demo(checkout):
    assert arguments_of_morelike(checkout) == ["serve", "--open"]


@pytest.mark.parametrize(
    "folder",
    ["photos", "My  Photos", 'Ana\'s "best"', "a;b & `c` *", "$HOME $(x) #1 100%", "-x", "é\\写真"],
)
def test_make_run_passes_any_folder_name_on_unchanged(checkout, folder):
    arguments = arguments_of_morelike(checkout, f"FOLDER={folder}", "ARGS=--port 8001")

    assert arguments == ["serve", "--open", "--port", "8001", "--", folder]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("~", "/home/some one"), ("~/My Photos", "/home/some one/My Photos"), ("a/~/b", "a/~/b")],
)
def test_make_run_reads_a_tilde_that_the_shell_left(checkout, typed, meant):
    assert arguments_of_morelike(checkout, f"FOLDER={typed}")[-1] == meant


@pytest.mark.parametrize("python", ["false", "no-such-python"])
def test_an_unfit_python_gets_one_clear_line_and_no_environment(checkout, python):
    result = make(checkout, "run", f"PYTHON={python}")

    assert result.returncode != 0
    assert result.stderr.startswith("morelike needs Python 3.11 or newer")
    assert not (checkout / ".venv").exists()
