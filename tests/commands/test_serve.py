import socket

import pytest

from tests.searching import Search
from tests.server import Server, run


def the_one_line(outcome):
    [line] = outcome.stderr.splitlines()
    assert (outcome.returncode, outcome.stdout) == (1, "")
    return line


def test_without_a_folder_it_serves_the_sample_images(tmp_path):
    with Server(None, tmp_path) as server:
        status = server.get("/api/status")
        assert status["images"] > 300 and status["skipped"] == 0
        assert len(Search(server).batch()) == 20
        assert f"Open {server.url}/?token=" in server.output()


@pytest.mark.parametrize("command", [["serve", "--port", "0"], ["index"]])
def test_a_missing_folder_gets_one_line_and_no_data_folder(tmp_path, command):
    missing = tmp_path / "[red]no\nwhere"
    outcome = run(*command, missing, env={"MORELIKE_DATA_HOME": tmp_path / "home"})
    assert the_one_line(outcome) == f"morelike: There is no folder {tmp_path}/[red]no\\nwhere."
    assert list(tmp_path.iterdir()) == []


def test_a_busy_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = run("serve", tmp_path, env={"MORELIKE_PORT": port})
    assert f"Port {port} is in use" in the_one_line(outcome)


def test_a_bad_setting_gets_one_line(tmp_path):
    assert "workers" in the_one_line(run("index", tmp_path, env={"MORELIKE_WORKERS": "many"}))


def test_a_data_folder_that_cannot_be_made_gets_one_line(tmp_path):
    (tmp_path / "file").touch()
    outcome = run("index", tmp_path, "--data-dir", tmp_path / "file" / "data")
    assert "as the data folder" in the_one_line(outcome)
